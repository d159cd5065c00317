import { DAY } from "./panel.ts";

export const dayOf = (time: number): number => Math.floor(time / DAY) * DAY;

/** The last day of the month. */
export function monthOf(time: number): number {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0);
}

export const PERIODS_A_YEAR = { week: 365.25 / 7, month: 12, quarter: 4, year: 1 };

export type Period = keyof typeof PERIODS_A_YEAR;

/** Numbers the periods of the calendar in order. A week runs from Monday to Sunday. */
export function periodOf(time: number, period: Period): number {
  // The first day of 1970 was a Thursday.
  if (period === "week") return Math.floor((time / DAY + 3) / 7);
  const date = new Date(time);
  return Math.floor(((12 * date.getUTCFullYear() + date.getUTCMonth()) * PERIODS_A_YEAR[period]) / 12);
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

/** As the dates show it; NaN for a lone row. */
export const rowsPerYear = (times: Float64Array): number =>
  ((times.length - 1) * 365.25 * DAY) / (times[times.length - 1] - times[0]);

/** The least and most days from one row to the next. Days allow for a weekend with a holiday on each side. */
const GAPS = { day: [0.75, 5], week: [5, 9], month: [25, 35], quarter: [85, 96], year: [358, 372] };

export type RowName = keyof typeof GAPS | "row";

/** What one row is, if nine gaps in ten prove it. */
export function rowNameOf(times: Float64Array): RowName {
  const days = times.slice(1).map((time, row) => (time - times[row]) / DAY);
  const fits = ([least, most]: number[]): boolean =>
    days.filter((gap) => gap >= least && gap <= most).length > 0.9 * days.length;
  const name = (Object.entries(GAPS).find(([, range]) => fits(range))?.[0] ?? "row") as RowName;
  return name === "day" && spacingOf(times) > 1.25 * DAY ? "row" : name;
}
