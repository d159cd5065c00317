import { allocate, type Indexes, indexesOf, scoped, type Vector, vectorOf } from "../../linalg/arena.ts";
import { orderOfCodes } from "../../linalg/codes.ts";
import { pick } from "../../linalg/elements.ts";
import { dayOf } from "../../panel/calendar.ts";
import { padded, type Series, valueAt, within } from "../../panel/panel.ts";

/** Cells of one column. */
export interface ColumnCells<Keys = Runs> {
  /** Whose they are, and when. Columns of a batch share them. */
  keys: Keys;
  /** The asset's code, in place of those in the keys, if the column has one asset. */
  asset?: number;
  /** `first` counts from the start of the keys. */
  cells: Series;
}

/** The codes of each record's date and, unless each column has one asset, of its asset. */
export interface RecordKeys {
  dates: Int32Array;
  assets?: Int32Array;
}

export interface Collector<Keys> {
  /** Whether its stretches of a long file stay in the memory that the columns came in. */
  keepsColumns?: boolean;
  /** The stretches of each column of a batch. `isAll` says that no other batch follows. */
  make(keys: RecordKeys, columns: Series[], isAll: boolean): ColumnCells<Keys>[][];
  /** Whether days have several times, and yet no asset has two in a day. `timeOf` and `names` are by code. */
  areDailyBars?(fields: ColumnCells<Keys>[][], timeOf: Float64Array, names: unknown[]): boolean;
}

/** Runs of one asset on consecutive codes of dates: the asset's code, the first date's code and the length of each. */
export type Runs = Int32Array;

/** Few enough to be put in order within the processor's cache. */
export const BLOCK_RECORDS = 2 ** 18;
/** Fewer values do not repay memory of their own. */
const OWN_MEMORY = 2 ** 13;

/** A copy. A large one can be given back to the system at once, so that a panel is never held twice. */
function releasable(values: Float64Array): Float64Array {
  if (values.length < OWN_MEMORY) return values.slice();
  const copy = new Float64Array(new ArrayBuffer(values.byteLength, { maxByteLength: values.byteLength }));
  copy.set(values);
  return copy;
}

/** The cells in the arena, or where they were if they are not `releasable`. The stretch is spent. */
export function takeCells({ cells: { first, values } }: ColumnCells): Series {
  const buffer = values.buffer as ArrayBuffer;
  if (!buffer.resizable) return { first, values };
  const taken = vectorOf(values);
  buffer.resize(0);
  return { first, values: taken };
}

/** The cells of a block of records, in another order. */
export function reordered(cells: Series, order: Indexes): Vector {
  return pick(padded(cells, allocate(order.length)), order);
}

/** Turns batches of records into stretches, which need no date and no asset for each value. */
export class SeriesCollector implements Collector<Runs> {
  /** For each asset's code, where its last run is in a table. Entries may be left from another table. */
  private readonly latest: number[] = [];

  make({ dates, assets }: RecordKeys, columns: Series[], isAll: boolean): ColumnCells[][] {
    return assets ? this.ofRecords(dates, assets, columns) : this.ofSeries(dates, columns, isAll);
  }

  areDailyBars(fields: ColumnCells[][], timeOf: Float64Array, names: unknown[]): boolean {
    const stamps = new Set(timeOf.filter(Number.isFinite));
    const days = new Map([...new Set(Array.from(stamps, dayOf))].map((day, place) => [day, place]));
    if (days.size === stamps.size || days.size < 2) return false;
    /** By asset, then by day: one more than the time of day of its value. */
    const seen = new Map<unknown, Uint32Array>();
    for (const { keys: runs, asset, cells } of fields.flat()) {
      for (let run = 0, start = 0; run < runs.length; start += runs[run + 2], run += 3) {
        const own = seen.getOrInsertComputed(names[asset ?? runs[run]], () => new Uint32Array(days.size));
        for (let at = 0; at < runs[run + 2]; at++) {
          const time = timeOf[runs[run + 1] + at];
          if (Number.isNaN(time + valueAt(cells, start + at))) continue;
          const [day, clock] = [days.get(dayOf(time)) as number, 1 + time - dayOf(time)];
          if (own[day] && own[day] !== clock) return false;
          own[day] = clock;
        }
      }
    }
    return true;
  }

  /** Where each column has one asset. */
  private ofSeries(dates: Int32Array, columns: Series[], isAll: boolean): ColumnCells[][] {
    const { runs } = this.findRuns(dates);
    return columns.map(({ first, values }) => {
      const cells = { first, values: isAll || values.length < OWN_MEMORY ? values : releasable(values) };
      return values.length > 0 ? [{ keys: runs, cells }] : [];
    });
  }

  /** Where each record names its asset. */
  private ofRecords(dates: Int32Array, assets: Int32Array, columns: Series[]): ColumnCells[][] {
    const stretches = columns.map((): ColumnCells[] => []);
    for (let from = 0; from < dates.length; from += BLOCK_RECORDS) {
      const to = Math.min(dates.length, from + BLOCK_RECORDS);
      const { runs, runOf } = this.findRuns(dates.subarray(from, to), assets.subarray(from, to));
      scoped(() => {
        const order = orderOfCodes(indexesOf(runOf));
        columns.forEach((cells, column) => {
          const block = within(cells, from, to);
          if (block.values.length === 0) return;
          const values = scoped(() => releasable(reordered(block, order)));
          stretches[column].push({ keys: runs, cells: { first: 0, values } });
        });
      });
    }
    return stretches;
  }

  private findRuns(dates: Int32Array, assets?: Int32Array): { runs: Int32Array; runOf: Int32Array } {
    const { latest } = this;
    const [table, runOf] = [new Int32Array(3 * dates.length), new Int32Array(dates.length)];
    let size = 0;
    for (let record = 0; record < dates.length; record++) {
      const asset = assets ? assets[record] : 0;
      while (latest.length <= asset) latest.push(0);
      let run = latest[asset];
      if (run >= size || table[run] !== asset || table[run + 1] + table[run + 2] !== dates[record]) {
        run = latest[asset] = size;
        table[run] = asset;
        table[run + 1] = dates[record];
        size += 3;
      }
      table[run + 2]++;
      runOf[record] = run;
    }
    return { runs: table.slice(0, size), runOf };
  }
}
