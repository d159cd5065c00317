// Lays out the records of a file so that those of one date lie together, whatever order they came in.
import { firstIndexes, type Indexes, indexesOf, scoped } from "../../linalg/arena.ts";
import { lookUp, orderOfCodes, runBounds } from "../../linalg/codes.ts";
import { padded, type Series, within } from "../../panel/panel.ts";
import { BLOCK_RECORDS, type Collector, type ColumnCells, type RecordKeys, reordered } from "./column-cells.ts";

export type FieldCells = Series & { field: number };

/** Records in runs that share a date. */
export interface DatedRecords {
  /** The code of each run's date. */
  dates: Int32Array;
  /** Where each run starts, and last where they all end. */
  starts: Int32Array;
  /** The code of each record's asset. */
  assets: Int32Array;
  columns: FieldCells[];
}

/** The records of one asset, from a wide file or a file of its own. */
interface AssetRecords {
  dates: Int32Array;
  asset: number;
  columns: FieldCells[];
}

export type DateKeys = Omit<DatedRecords, "columns"> | Pick<RecordKeys, "dates">;

/** Records that are already in runs of this length, on average, are left as they are. */
const LONG_ENOUGH = 32;

function runsOf(dates: Indexes, assets: Int32Array, bounds = runBounds(dates)): Omit<DatedRecords, "columns"> {
  return { dates: lookUp(dates, firstIndexes(bounds, bounds.length - 1)).slice(), starts: bounds.slice(), assets };
}

/** Changes the columns. Their values stay in the same memory, unless they were cut short. */
function groupByDate(codes: Int32Array, assets: Int32Array, columns: Series[]): Omit<DatedRecords, "columns"> {
  return scoped(() => {
    const dates = indexesOf(codes);
    const bounds = runBounds(dates);
    if (LONG_ENOUGH * (bounds.length - 1) <= dates.length) return runsOf(dates, assets, bounds);
    const order = orderOfCodes(dates);
    for (const cells of columns.filter(({ values }) => values.length > 0)) {
      const values = cells.values.length === order.length ? cells.values : new Float64Array(order.length);
      scoped(() => values.set(reordered(cells, order)));
      Object.assign(cells, { first: 0, values });
    }
    return runsOf(lookUp(dates, order), lookUp(indexesOf(assets), order).slice());
  });
}

/** A long file is grouped as it is read, while it is in the processor's cache. Any other waits for `batchesOf`. */
export const inDateRuns: Collector<DateKeys> = {
  keepsColumns: true,
  make({ dates, assets }, columns) {
    const stretches = columns.map((): ColumnCells<DateKeys>[] => []);
    for (let from = 0, to = BLOCK_RECORDS; from < dates.length; from = to, to += BLOCK_RECORDS) {
      const [when, block] = [dates.subarray(from, to), columns.map((cells) => within(cells, from, to))];
      const keys = assets ? groupByDate(when, assets.subarray(from, to), block) : { dates: when };
      for (const [column, cells] of block.entries())
        if (cells.values.length > 0) stretches[column].push({ keys, cells });
    }
    return stretches;
  },
};

/** From the first value of any of its columns to the last. */
function assetRecordsOf(dates: Int32Array, asset: number, columns: FieldCells[]): AssetRecords {
  const from = columns.reduce((least, { first }) => Math.min(least, first), Infinity);
  const to = columns.reduce((most, { first, values }) => Math.max(most, first + values.length), 0);
  for (const column of columns) column.first -= from;
  return { dates: dates.subarray(from, to), asset, columns };
}

/** Takes about a block's worth from the end of pieces that have the same fields. */
function takeBatch(pieces: AssetRecords[]): DatedRecords {
  let [next, length] = [pieces.length, 0];
  while (next > 0 && length < BLOCK_RECORDS) length += pieces[--next].dates.length;
  const [dates, assets] = [new Int32Array(length), new Int32Array(length)];
  const columns = pieces[next].columns.map(({ field }) => ({ first: 0, values: new Float64Array(length), field }));
  let start = 0;
  for (const piece of pieces.splice(next)) {
    const end = start + piece.dates.length;
    dates.set(piece.dates, start);
    assets.fill(piece.asset, start, end);
    for (const [at, cells] of piece.columns.entries()) padded(cells, columns[at].values.subarray(start, end));
    start = end;
  }
  return { ...groupByDate(dates, assets, columns), columns };
}

/** From the stretches of each field, which are spent. */
export function batchesOf(fields: ColumnCells<DateKeys>[][]): DatedRecords[] {
  const byKeys = new Map<DateKeys, Map<number, FieldCells[]>>();
  fields.forEach((stretches, field) => {
    for (const { keys, asset = -1, cells } of stretches.splice(0)) {
      const byAsset = byKeys.get(keys) ?? new Map<number, FieldCells[]>();
      const columns = byAsset.get(asset) ?? [];
      columns.push({ first: cells.first, values: cells.values, field });
      byKeys.set(keys, byAsset.set(asset, columns));
    }
  });
  const [batches, byFields] = [[] as DatedRecords[], new Map<string, AssetRecords[]>()];
  for (const [keys, byAsset] of byKeys) {
    for (const [asset, columns] of byAsset) {
      if ("starts" in keys) batches.push({ ...keys, columns });
      else {
        const name = columns.map(({ field }) => field).join();
        if (!byFields.has(name)) byFields.set(name, []);
        byFields.get(name)?.push(assetRecordsOf(keys.dates, asset, columns));
      }
    }
    byAsset.clear();
  }
  for (const pieces of byFields.values()) while (pieces.length > 0) batches.push(takeBatch(pieces));
  return batches;
}
