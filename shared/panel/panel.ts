/** One asset's values on consecutive rows, starting at row `first`. NaN is a gap. */
export interface Series {
  first: number;
  values: Float64Array;
}

/** Rows by assets, held so that an asset costs nothing before it lists or after it leaves. */
export interface Panel {
  /** Ascending wall-clock times of the data's own zone, in milliseconds since 1970. A date is its midnight. */
  times: Float64Array;
  /** Whether rows are times of day rather than dates. */
  intraday: boolean;
  /** Distinct ids in ascending order of `<`. */
  assets: string[];
  /** One for each asset. */
  series: Series[];
  /** Whether its values are changes of levels, which are summed where returns would be compounded. */
  hasChanges?: boolean;
}

export const DAY = 86_400_000;

/** NaN outside the series. */
export function valueAt({ first, values }: Series, row: number): number {
  return row >= first && row < first + values.length ? values[row - first] : NaN;
}

/** Whether it has a value from row `start` up to `end`. */
export function hasValue({ first, values }: Series, start: number, end: number): boolean {
  for (let i = Math.max(0, start - first); i < Math.min(values.length, end - first); i++) {
    if (!Number.isNaN(values[i])) return true;
  }
  return false;
}

/** A view of what the series has from row `start` up to `end`, with `first` counted from `start`. */
export function within({ first, values }: Series, start: number, end: number): Series {
  const held = values.subarray(Math.max(0, start - first), Math.max(0, end - first));
  return { first: Math.max(0, first - start), values: held };
}

/** Writes the series to its rows of `out`, and NaN to the others. */
export function padded<Out extends Float64Array>({ first, values }: Series, out: Out): Out {
  if (values.length < out.length) out.fill(NaN);
  out.set(values, first);
  return out;
}

/** `2021-03-01`, or `2021-03-01T09:35:00` for an intraday panel. */
export function formatTime(time: number, intraday: boolean): string {
  return new Date(time).toISOString().slice(0, intraday ? (time % 1000 === 0 ? 19 : 23) : 10);
}

/** `values`, which start at row `first`, without the gaps at both ends. Copies only when that frees most of them. */
export function trimmed(values: Float64Array, first = 0): Series {
  let [start, end] = [0, values.length];
  while (start < end && Number.isNaN(values[start])) start++;
  while (start < end && Number.isNaN(values[end - 1])) end--;
  const kept = values.subarray(start, end);
  return { first: start < end ? first + start : 0, values: 2 * kept.length < values.length ? kept.slice() : kept };
}
