// Lets a reader point at a chart, tap it or step through it by keyboard, and see the values there.

import { hash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { extremes } from "../series.ts";
import type { Places } from "./axes.ts";
import { html, type Markup } from "./markup.ts";

/** What a chart carries for the script. A list of steps holds each number less the one before, which packs well. */
interface Readings {
  /** Of places, of which every `stride`th is given, counted from the last. */
  count: number;
  stride: number;
  /** Steps, in milliseconds. */
  times?: number[];
  labels?: string[];
  unit: string;
  /** `steps` are in units of the last of `digits` decimals, or index `states`. Null is no value. */
  series: { name: string; colour?: string; steps: (number | null)[]; digits: number }[];
  states?: string[];
}

/** Over 30 years of days. */
const MOST_PLACES = 8192;

function stepsOf(values: ArrayLike<number>, scale: number, stride: number): (number | null)[] {
  const steps: (number | null)[] = [];
  for (let place = (values.length - 1) % stride, last = 0; place < values.length; place += stride) {
    const value = Math.round(values[place] * scale);
    steps.push(Number.isFinite(value) ? value - last : null);
    if (Number.isFinite(value)) last = value;
  }
  return steps;
}

/** Four significant digits of the largest value, unless all are whole. */
function digitsFor(values: ArrayLike<number>, times: number): number {
  const largest = times * Math.max(...extremes([values]).map(Math.abs));
  const isWhole = times === 1 && Array.prototype.every.call(values, (value) => !(value % 1));
  return isWhole ? 0 : Math.min(20, Math.max(0, 4 - Math.ceil(Math.log10(largest || 1))));
}

/** The value of a chart's `data-readings`. `times` multiplies the values. */
export function readingsOf(
  x: Places,
  unit: string,
  lines: { name: string; colour?: string; values: ArrayLike<number> }[],
  { times = 1, states }: { times?: number; states?: string[] },
): string {
  const stride = x.times ? Math.ceil(x.count / MOST_PLACES) : 1;
  const series = lines.map(({ name, colour, values }) => {
    const digits = digitsFor(values, times);
    return { name, colour, digits, steps: stepsOf(values, times * 10 ** digits, stride) };
  });
  const dates = x.times && (stepsOf(x.times, 1, stride) as number[]);
  const readings: Readings = { count: x.count, stride, times: dates, labels: x.labels, unit, series, states };
  return deflateSync(JSON.stringify(readings), { level: 3 }).toString("base64");
}

/** Runs in the browser, so it may use nothing outside itself. It writes text only as text. */
function enableReadouts(): void {
  const summed = (steps: (number | null)[]): number[] => {
    let total = 0;
    return steps.map((step) => {
      total += step ?? 0;
      return step === null ? NaN : total;
    });
  };
  const add = (parent: Element, tag: string, text = ""): HTMLElement =>
    parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));

  async function load(plot: HTMLElement) {
    const bytes = Uint8Array.from(atob(`${plot.dataset.readings}`), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const readings: Readings = await new Response(stream).json();
    const times = summed(readings.times ?? []);
    const length = times.every((time) => time % 86_400_000 === 0) ? 10 : 19;
    const labels =
      readings.labels ?? times.map((time) => new Date(time).toISOString().slice(0, length).replace("T", " "));
    return { ...readings, labels, values: readings.series.map(({ steps }) => summed(steps)) };
  }

  for (const plot of document.querySelectorAll<HTMLElement>("[data-readings]")) {
    let loading: ReturnType<typeof load> | undefined;
    let at = Infinity;
    const cursor = add(plot, "div");
    const box = add(plot, "output");
    cursor.className = "cursor";
    plot.tabIndex = 0;

    /** `move` gives the new index from the present one and their number. */
    const show = async (move: (at: number, count: number) => number): Promise<void> => {
      loading ??= load(plot);
      const { count, stride, labels, unit, series, values, states } = await loading;
      const last = labels.length - 1;
      at = Math.max(0, Math.min(last, move(Math.min(at, last), labels.length)));
      const share = (count - (last - at) * stride - 0.5) / count;
      cursor.style.left = `${100 * share}%`;
      box.className = share > 0.5 ? "left" : "right";
      box.replaceChildren();
      add(box, "b", labels[at]);
      add(box, "small", states ? "" : unit);
      for (const [index, { name, colour, digits }] of series.entries()) {
        const [line, value] = [add(box, "p"), values[index][at]];
        add(line, "i").style.color = colour ?? "transparent";
        add(line, "span", name);
        add(
          line,
          "b",
          states?.[value] ?? (Number.isNaN(value) ? "–" : (value / 10 ** digits).toFixed(digits).replace("-", "−")),
        );
      }
    };
    const point = ({ clientX }: PointerEvent): Promise<void> => {
      const { left, width } = plot.getBoundingClientRect();
      return show((_, count) => Math.floor(((clientX - left) / width) * count));
    };
    plot.onpointermove = point;
    plot.onpointerdown = point;
    plot.onfocus = () => show((at) => at);
    plot.onkeydown = (event) => {
      const steps: Record<string, number> = {
        ArrowLeft: -1,
        ArrowRight: 1,
        PageUp: -21,
        PageDown: 21,
        Home: -Infinity,
        End: Infinity,
      };
      if (event.key === "Escape") plot.blur();
      if (!(event.key in steps)) return;
      event.preventDefault();
      show((at) => at + steps[event.key]);
    };
  }
}

const SOURCE = `(${enableReadouts})()`;

export const SCRIPT: Markup = html(Object.assign([`<script>${SOURCE}</script>`], { raw: [] }));

/** For the page's content security policy, which lets this script run and no other. */
export const scriptDigest = (): string => `sha256-${hash("sha256", SOURCE, "base64")}`;
