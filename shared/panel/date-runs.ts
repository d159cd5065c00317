import { scoped } from "../linalg/arena.js";
import { lookUp, orderOfCodes, runBounds } from "../linalg/codes.js";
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

function picked(codes: Int32Array, places: Int32Array): Int32Array {
  const out = new Int32Array(places.length);
  lookUp(codes, places, out);
  return out;
}

function runsOf(dates: Int32Array, assets?: Int32Array): DateRuns {
  const starts = runBounds(dates).slice();
  return { dates: picked(dates, starts.subarray(0, -1)), starts, assets };
}

/** Brings together the records of each date, in the memory that they came in unless a column is cut short. */
function inRuns(dates: Int32Array, assets: Int32Array | undefined, columns: Series[]): [DateRuns, Series[]] {
  if (!assets || LONG_ENOUGH * (runBounds(dates).length - 1) <= dates.length) return [runsOf(dates, assets), columns];
  const order = orderOfCodes(dates);
  const moved = columns.map((cells): Series => {
    if (cells.values.length === 0) return cells;
    const values = cells.values.length === order.length ? cells.values : new Float64Array(order.length);
    scoped(() => values.set(reordered(cells, order)));
    return { first: 0, values };
  });
  return [runsOf(picked(dates, order), picked(assets, order)), moved];
}

function make({ dates, assets }: RecordKeys, columns: Series[]): Strip<DateRuns>[][] {
  const strips = columns.map((): Strip<DateRuns>[] => []);
  for (let from = 0; from < dates.length; from += BLOCK_RECORDS) {
    const to = from + BLOCK_RECORDS;
    const block = columns.map((cells) => within(cells, from, to));
    const [keys, moved] = scoped(() => inRuns(dates.subarray(from, to), assets?.subarray(from, to), block));
    for (const [column, cells] of moved.entries()) if (cells.values.length > 0) strips[column].push({ keys, cells });
  }
  return strips;
}

/** The strips that `Records` takes. */
export const inDateRuns: Maker<DateRuns> = { keepsColumns: true, make };
