import { indexesOf, scoped } from "../linalg/arena.js";
import { type Series, within } from "./panel.js";
import { BLOCK_RECORDS, type Maker, type RecordKeys, reordered, type Strip } from "./strips.js";

/** Records in runs that share a date. */
export interface DateRuns {
  /** The code of each run's date. */
  dates: Int32Array;
  /** Where each run starts, and last where they all end. */
  starts: Int32Array;
  /** The code of each record's asset, unless each column has one. */
  assets?: Int32Array;
}

/** Records that are already in runs of this length, on average, are left as they are. */
const LONG_ENOUGH = 32;

/** Where the date changes, with both ends. It gives up after `most` runs. */
function boundsOf(dates: Int32Array, most = Infinity): number[] {
  const bounds = [0];
  for (let at = 1; at < dates.length && bounds.length <= most; at++) if (dates[at] !== dates[at - 1]) bounds.push(at);
  bounds.push(dates.length);
  return bounds;
}

function runsOf(dates: Int32Array, bounds: number[], assets?: Int32Array): DateRuns {
  const starts = Int32Array.from(bounds);
  return { dates: picked(dates, starts.subarray(0, -1)), starts, assets };
}

/** The records in order of their codes, by counting. */
function orderOf(codes: Int32Array): Int32Array {
  let most = 0;
  for (let at = 0; at < codes.length; at++) most = Math.max(most, codes[at]);
  const [next, order] = [new Int32Array(most + 2), new Int32Array(codes.length)];
  for (let at = 0; at < codes.length; at++) next[codes[at] + 1]++;
  for (let code = 1; code <= most; code++) next[code] += next[code - 1];
  for (let at = 0; at < codes.length; at++) order[next[codes[at]]++] = at;
  return order;
}

function picked(codes: Int32Array, order: Int32Array): Int32Array {
  const out = new Int32Array(order.length);
  for (let at = 0; at < order.length; at++) out[at] = codes[order[at]];
  return out;
}

/** Brings together the records of each date, in the memory that they came in unless a column is cut short. */
function grouped(dates: Int32Array, assets: Int32Array, columns: Series[]): [DateRuns, Series[]] {
  const order = indexesOf(orderOf(dates));
  const moved = columns.map((cells): Series => {
    if (cells.values.length === 0) return cells;
    const values = cells.values.length === order.length ? cells.values : new Float64Array(order.length);
    scoped(() => values.set(reordered(cells, order)));
    return { first: 0, values };
  });
  const sorted = picked(dates, order);
  return [runsOf(sorted, boundsOf(sorted), picked(assets, order)), moved];
}

function inRuns(dates: Int32Array, assets: Int32Array | undefined, columns: Series[]): [DateRuns, Series[]] {
  const most = assets ? dates.length / LONG_ENOUGH : Infinity;
  const bounds = boundsOf(dates, most);
  if (assets && bounds.length - 1 > most) return scoped(() => grouped(dates, assets, columns));
  return [runsOf(dates, bounds, assets), columns];
}

function make({ dates, assets }: RecordKeys, columns: Series[]): Strip<DateRuns>[][] {
  const strips = columns.map((): Strip<DateRuns>[] => []);
  for (let from = 0; from < dates.length; from += BLOCK_RECORDS) {
    const to = from + BLOCK_RECORDS;
    const block = columns.map((cells) => within(cells, from, to));
    const [keys, moved] = inRuns(dates.subarray(from, to), assets?.subarray(from, to), block);
    for (const [column, cells] of moved.entries()) if (cells.values.length > 0) strips[column].push({ keys, cells });
  }
  return strips;
}

/** The strips that `Records` takes. */
export const inDateRuns: Maker<DateRuns> = { keepsColumns: true, make };
