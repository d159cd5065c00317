import { bisectLeft, mode } from "d3-array";

// Series derived from the tables. Nothing here draws, and nothing that draws computes. NaN is a gap throughout.
import { meanOf } from "../columns.ts";
import { growthOf } from "../evaluate/performance.ts";
import { isMonthly, spacingOf } from "../panel/calendar.ts";

/** The lowest and highest finite values; infinite if there are none. */
export function extremes(arrays: ArrayLike<number>[]): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  for (const values of arrays) {
    for (let i = 0; i < values.length; i++) {
      if (values[i] < low && values[i] > -Infinity) low = values[i];
      if (values[i] > high && values[i] < Infinity) high = values[i];
    }
  }
  return [low, high];
}

/** The running sum, from the first value on. A gap adds nothing. */
export function cumulative(values: Float64Array): Float64Array {
  let total = NaN;
  return values.map((value) => {
    if (!Number.isNaN(value)) total = (total || 0) + value;
    return total;
  });
}

/** The mean of the `window` places up to each, where the window is whole and at least half of it has a value. */
export function rollingMean(values: Float64Array, window: number): Float64Array {
  let [count, total] = [0, 0];
  return values.map((value, i) => {
    const leaving = i < window ? NaN : values[i - window];
    count += Number(!Number.isNaN(value)) - Number(!Number.isNaN(leaving));
    total += (value || 0) - (leaving || 0);
    return i >= window - 1 && 2 * count >= window ? total / count : NaN;
  });
}

/** A usual number of dates to roll a mean over, at most an eighth of these. */
export function rollingWindow(times: Float64Array): number {
  const windows = isMonthly(spacingOf(times)) ? [6, 12, 36] : [5, 21, 63, 252];
  return windows.findLast((rows) => 8 * rows <= times.length) ?? windows[0];
}

/** For each year that has a value, the means of its twelve months. `times` ascend. */
export function monthlyMeans(times: Float64Array, values: Float64Array): Map<number, number[]> {
  const years = new Map<number, number[]>();
  for (let start = 0, end = 0; start < times.length; start = end) {
    const date = new Date(times[start]);
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    const next = Date.UTC(year, month + 1);
    while (times[end] < next) end++;
    const mean = meanOf(values.subarray(start, end));
    if (!Number.isNaN(mean)) years.set(year, (years.get(year) ?? new Array<number>(12).fill(NaN)).with(month, mean));
  }
  return years;
}

/** The compounded return of each calendar year. `times` ascend. */
export function yearlyReturns(times: Float64Array, returns: Float64Array): Map<number, number> {
  const years = new Map<number, number>();
  for (let start = 0, end = 0; start < times.length; start = end) {
    const year = new Date(times[start]).getUTCFullYear();
    end = bisectLeft(times, Date.UTC(year + 1, 0));
    years.set(year, (growthOf(returns.subarray(start, end)).at(-1) ?? 1) - 1);
  }
  return years;
}

/**
 * The places to draw a line through, in unbroken pieces. Each of about `buckets` stretches gives its lowest and
 * highest value, so no spike is lost, and each piece keeps its ends. Only a stretch without a value breaks the line.
 */
export function thin(values: ArrayLike<number>, buckets: number): number[][] {
  const size = Math.ceil(values.length / buckets);
  const pieces: number[][] = [];
  let piece: number[] = [];
  let last = -1;
  for (let start = 0; start < values.length + size; start += size) {
    let [low, high] = [-1, -1];
    for (let i = start; i < start + size && i < values.length; i++) {
      if (!Number.isFinite(values[i])) continue;
      if (piece.length === 0) piece.push(i);
      if (low < 0 || values[i] < values[low]) low = i;
      if (high < 0 || values[i] > values[high]) high = i;
      last = i;
    }
    if (low >= 0) piece.push(Math.min(low, high), Math.max(low, high));
    else if (piece.length > 0) {
      pieces.push([...new Set([...piece, last])]);
      piece = [];
    }
  }
  return pieces;
}

/** The runs of places `[from, to)` that are in one state. Each of about `buckets` stretches takes its commonest. */
export function spans(states: Float64Array, buckets: number): { from: number; to: number; state: number }[] {
  const size = Math.ceil(states.length / buckets);
  const runs: ReturnType<typeof spans> = [];
  for (let from = 0; from < states.length; from += size) {
    const to = Math.min(states.length, from + size);
    const state = size > 1 ? mode(states.subarray(from, to)) : states[from];
    const run = runs.at(-1);
    if (run?.state === state) run.to = to;
    else runs.push({ from, to, state });
  }
  return runs;
}
