import { dayOf } from "../../panel/calendar.ts";
import { DAY, type Panel } from "../../panel/panel.ts";
import { calendarsOf } from "./mixed-calendars.ts";

/** A row is measured against the fullest of this many, itself included. */
const COVERAGE_ROWS = 252;
/** The returns of at most this many days are merged into a later row. */
const MAX_MERGED_DAYS = 5;

/** `stray` rows are too thin, and on `unshared` ones some of the assets do not trade. Both merge into the next kept row. */
export type RowFate = "kept" | "empty" | "stray" | "unshared";

/** The most values in any of the last rows. */
class Fullest {
  /** The recent rows that no later one has matched, so that the first is the fullest. */
  private readonly peaks: { place: number; count: number }[] = [];
  private place = 0;

  /** Adds a row, and returns the fullest. */
  with(count: number): number {
    const { peaks } = this;
    while (peaks.length > 0 && peaks[peaks.length - 1].count <= count) peaks.pop();
    peaks.push({ place: ++this.place, count });
    if (peaks[0].place <= this.place - COVERAGE_ROWS) peaks.shift();
    return peaks[0].count;
  }

  forgetEarlierRows(): void {
    this.peaks.splice(0, this.peaks.length - 1);
  }
}

/**
 * Whether to stop merging at this row. In a weekly or slower panel, thin rows between two periods are odd dates, such
 * as a delisting's, and one that ends a period is the period. `kept` has the times of the rows kept so far.
 */
function hasMergedEnough(time: number, share: number, kept: number[], mergedDays: Set<number>): boolean {
  const recent = kept.slice(-4);
  const period = Math.min(...recent.slice(1).map((later, at) => later - recent[at]));
  if (period > MAX_MERGED_DAYS * DAY && period < Infinity)
    return time - recent[recent.length - 1] >= (share >= 0.05 ? 0.9 : 1.5) * period;
  return mergedDays.size >= MAX_MERGED_DAYS && !mergedDays.has(dayOf(time));
}

/**
 * The fate of each row, from it and the rows before it alone. `written` counts a row's values before codes became gaps:
 * rows that the file left empty take no place among the last 252.
 */
export function fatesOfRows(panel: Panel, written: Int32Array, counts: Int32Array, minRowCoverage: number): RowFate[] {
  const fullest = new Fullest();
  const calendars = minRowCoverage > 0 ? calendarsOf(panel) : undefined;
  const kept: number[] = [];
  const mergedDays = new Set<number>();
  return Array.from(panel.times, (time, row): RowFate => {
    const most = written[row] > 0 ? fullest.with(counts[row]) : 0;
    if (counts[row] === 0) return "empty";
    const isThin = counts[row] < minRowCoverage * most;
    const isUnshared = !isThin && calendars?.isClosedForSome(row);
    if ((isThin || isUnshared) && !hasMergedEnough(time, counts[row] / most, kept, mergedDays)) {
      mergedDays.add(dayOf(time));
      return isThin ? "stray" : "unshared";
    }
    if (isThin) fullest.forgetEarlierRows();
    calendars?.keep(row);
    kept.push(time);
    mergedDays.clear();
    return "kept";
  });
}
