import { range } from "d3-array";
import { extremes, spans, thin } from "../series.ts";
import { linearAxis, logAxis, type Places } from "./axes.ts";
import { decimals } from "./format.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { readingsOf } from "./readout.ts";
import { PALETTE } from "./style.ts";

// A chart's outer SVG has no view box: its text and dots are placed in percent and keep their size on any screen.
// Only the paths, in an inner SVG, stretch.

export interface LegendKey {
  name: string;
  /** Default: the palette's, in order. */
  colour?: string;
  dashed?: boolean;
}

/** A value for each place; NaN breaks the line. */
export interface Line extends LegendKey {
  values: ArrayLike<number>;
  /** The ends of each value's interval. */
  intervals?: [low: number, high: number][];
}

export interface Chart {
  x: Places;
  unit: string;
  lines: Line[];
  /** Values that the axis holds whatever the lines do. Default: zero. */
  holds?: number[];
  log?: boolean;
  /** Multiplies the axis's labels, such as 100 for percent. */
  times?: number;
  /** One of several panels, which share a legend. */
  small?: boolean;
}

/** With no more places than this, each value gets a dot. */
const DOTTED = 40;

const share = (value: number): string => `${(100 * value).toFixed(1)}%`;
const paint = ({ colour, dashed }: LegendKey, index: number): Markup =>
  html`style="color:${colour ?? PALETTE[index % PALETTE.length]}" class="${dashed && "dashed"}"`;

export function legend(keys: LegendKey[]): Markup {
  return html`<div class="legend">${keys.map((key, i) => html`<span><i ${paint(key, i)}></i>${key.name}</span>`)}</div>`;
}

const stretched = (width: number, height: number, paths: Content): Markup =>
  html`<svg viewBox="0 0 ${width} ${height}" preserveAspectRatio="none">${paths}</svg>`;

const leftLabel = (at: number, text: string): Markup =>
  html`<text x="-7" y="${share(at)}" dy=".35em" text-anchor="end">${text}</text>`;

function frame(
  { count, ticks, title }: Places,
  unit: string,
  height: number,
  marks: Content,
  readings: string,
): Markup {
  const axis = ticks.map(([place, text]) => {
    const at = (place + 0.5) / count;
    // A label at the right edge would stick out of the page.
    return html`<line x1="${share(at)}" x2="${share(at)}" y1="${height}" y2="${height + 4}" class="zero"/>
<text x="${share(at)}" y="${height + 17}" text-anchor="${at > 0.97 ? "end" : "middle"}" class="along">${text}</text>`;
  });
  return html`<div class="chart"><div class="unit">${unit}</div><div class="plot" data-readings="${readings}">
<svg width="100%" height="${height}" role="img" aria-label="${unit}">${axis}${marks}</svg>
</div>${title && html`<div class="unit">${title}</div>`}</div>`;
}

/** Nothing, if no line has a value. */
export function lineChart({ x, unit, lines, holds = [0], log, times = 1, small }: Chart): Content {
  const drawn = lines.filter(({ values }) => Number.isFinite(extremes([values])[0]));
  if (drawn.length === 0) return false;
  const all = drawn.flatMap(({ values, intervals = [] }) => [values, ...intervals]);
  const y = log ? logAxis(...extremes(all)) : linearAxis(...extremes([holds, ...all]), small ? 3 : 5);
  const labels = y.ticks.map((tick) => Number((times * tick).toPrecision(6)));
  const digits = range(12).find((count) => labels.every((label) => Number(label.toFixed(count)) === label)) ?? 12;
  const rules = y.ticks.map((tick, i) => {
    const at = share(y.at(tick));
    const rule = html`<line x2="100%" y1="${at}" y2="${at}" class="${tick === 0 && "zero"}"/>`;
    const text = decimals(digits)(labels[i]);
    // The margin holds six characters.
    return [
      rule,
      leftLabel(
        y.at(tick),
        text.length > 6
          ? labels[i].toExponential().replace("e+", "e").replaceAll("-", "−").replace(/^0e0$/, "0")
          : text,
      ),
    ];
  });
  const marks = drawn.map((line, index) => {
    const { values, intervals } = line;
    // Intervals stand side by side within their place.
    const shift = 0.5 + (intervals ? (0.4 * (index - (drawn.length - 1) / 2)) / drawn.length : 0);
    const across = (place: number): number => (place + shift) / x.count;
    const point = (place: number): string =>
      `${Math.round(1e3 * across(place))} ${Math.round(1e3 * y.at(values[place]))}`;
    const pieces = thin(values, small ? 150 : 400);
    const path = pieces.map((piece) => `M${piece.map(point).join(" ")}h0`).join("");
    const dots = (x.count <= DOTTED && (!line.dashed || x.count === 1) ? pieces.flat() : []).map((place) => {
      const at = share(across(place));
      const [low, high] = intervals?.[place].map((end) => share(y.at(end))) ?? [];
      const interval = low && html`<line x1="${at}" x2="${at}" y1="${low}" y2="${high}"/>`;
      return html`${interval}<circle cx="${at}" cy="${share(y.at(values[place]))}" r="3"/>`;
    });
    const curve = stretched(1e3, 1e3, html`<path d="${path}"/>`);
    return html`<g ${paint(line, lines.indexOf(line))}>${curve}<g class="marks">${dots}</g></g>`;
  });
  const keys = drawn.map((line) => ({ colour: PALETTE[lines.indexOf(line) % PALETTE.length], ...line }));
  const readings = readingsOf(x, unit, keys, { times });
  return [
    !small && lines.length > 1 && legend(keys),
    frame(x, unit, small ? 104 : 190, [rules, marks.reverse()], readings),
  ];
}

/** A numbered strip for each array of `states`, which holds an index into `keys` for each place. */
export function stripChart(x: Places, unit: string, keys: LegendKey[], states: Float64Array[]): Content {
  const count = states.length;
  const runs = states.flatMap((row, strip) => spans(row, 500).map((span) => ({ ...span, strip })));
  const layers = keys.map((key, index) => {
    const path = runs.map(({ from, to, state, strip }) => state === index && `M${from} ${strip + 0.5}H${to}`);
    return html`<g ${paint(key, index)}><path d="${path}"/></g>`;
  });
  const every = Math.ceil(count / 15);
  const labels = states.map((_, at) => at % every === 0 && leftLabel((at + 0.5) / count, `${at + 1}`));
  const height = Math.max(Math.min(38 * count, 190), Math.min(14 * count, 300));
  const strips = states.map((values, at) => ({ name: `${unit} ${at + 1}`, values }));
  const readings = readingsOf(x, unit, strips, { states: keys.map(({ name }) => name) });
  return [
    legend(keys),
    frame(x, unit, height, [labels, html`<g class="strip">${stretched(x.count, count, layers)}</g>`], readings),
  ];
}
