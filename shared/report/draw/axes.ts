import { bisectLeft } from "d3-array";
import { scaleLinear, scaleLog, scaleUtc } from "d3-scale";
import { DAY } from "../../panel/panel.ts";

/** `count` evenly spaced places across a chart, some of them labelled. */
export interface Places {
  count: number;
  ticks: [place: number, label: string][];
  title?: string;
  /** What each place is: a time, or else a label. */
  times?: Float64Array;
  labels?: string[];
}

/** Dates or times, a place each, so that nights and weekends take no room. */
export interface Timeline extends Places {
  times: Float64Array;
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** Labels a share of the width apart do not touch on a phone. */
const LABEL_SHARE = 0.13;

export function categories(labels: (string | number)[], title: string): Places {
  // A phone has room for about 40 characters.
  const every = Math.ceil((labels.length * (Math.max(...labels.map((label) => String(label).length)) + 2)) / 40);
  const ticks = labels.map((label, place): [number, string] => [place, String(label)]);
  return {
    count: labels.length,
    ticks: ticks.filter(([place]) => place % every === 0),
    title,
    labels: ticks.map(([, label]) => (title ? `${title.split(/[,(]/)[0].trim()}: ${label}` : label)),
  };
}

/** As coarse as the tick allows: `2021`, `Mar 2021`, `8 Mar` or `09:30`. */
function timeLabel(tick: Date, span: number): string {
  const [year, month] = [tick.getUTCFullYear(), MONTHS[tick.getUTCMonth()]];
  if (span < 2 * DAY && tick.getTime() % DAY !== 0) return tick.toISOString().slice(11, span < 600_000 ? 19 : 16);
  if (span < 90 * DAY) return `${tick.getUTCDate()} ${month}`;
  return month === "Jan" ? `${year}` : month;
}

export function timeline(times: Float64Array): Timeline {
  const [first, last] = [times[0], times[times.length - 1]];
  const scale = scaleUtc().domain([first, last]);
  const placed = (about: number): Places["ticks"] =>
    scale
      .ticks(about)
      .map((tick): [number, string] => [bisectLeft(times, tick.getTime()), timeLabel(tick, last - first)])
      // Of the ticks in one gap between rows, the last is the nearest to the row that they all point at.
      .filter(([place], i, all) => place !== all[i + 1]?.[0]);
  const isSpaced = (ticks: Places["ticks"]): boolean =>
    ticks.every(([place], i) => i === 0 || place - ticks[i - 1][0] >= LABEL_SHARE * times.length);
  return { times, count: times.length, ticks: [6, 4, 3, 2, 1].map(placed).find(isSpaced) ?? [] };
}

/** `at` is the share of the height above a value. */
export interface ValueAxis {
  at(value: number): number;
  ticks: number[];
}

export function linearAxis(low: number, high: number, about: number): ValueAxis {
  const scale = scaleLinear([low, high > low ? high : low + 1], [1, 0]).nice(about);
  return { at: scale, ticks: scale.ticks(about) };
}

/** For positive values. The ticks are at 1, 2 and 5 times a power of ten, or at the powers alone. */
export function logAxis(low: number, high: number): ValueAxis {
  if (!(high > 5 * low && low > 0)) return linearAxis(0, high, 4);
  const scale = scaleLog([low / 1.25, high * 1.25], [1, 0]);
  const leading = high > 300 * low ? /^1e/ : /^[125]e/;
  return {
    at: scale,
    ticks: scale
      .ticks(high > 1e8 * low ? 6 : 20)
      .filter((tick) => leading.test(Number(tick.toPrecision(6)).toExponential())),
  };
}
