import { DAY } from "./panel.ts";

export const dayOf = (time: number): number => Math.floor(time / DAY) * DAY;

/** The last day of the month. */
export function monthOf(time: number): number {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0);
}

/**
 * The usual time between rows, which weekends and gaps do not lengthen; Infinity for a lone row.
 * Only the first rows count, so that later ones cannot change how earlier ones line up.
 */
export function spacingOf(times: Float64Array): number {
  const gaps = times.slice(1, 21).map((time, row) => time - times[row]);
  return gaps.sort()[gaps.length >> 2] ?? Infinity;
}

/** Or slower. */
export const isMonthly = (spacing: number): boolean => spacing >= 25 * DAY;

/** Or slower; a close is not at the same time every day. */
export const isDaily = (spacing: number): boolean => spacing >= DAY * 0.75;

export function describeSpacing(spacing: number): string {
  const [unit, length] = isDaily(spacing) ? ["day", DAY] : ["minute", 60_000];
  const count = Math.round(spacing / length);
  return count === 1 ? `a row each ${unit}` : `a row every ${count} ${unit}s`;
}
