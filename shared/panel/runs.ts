import { indexesOf } from "../linalg/arena.js";
import { filled, pick } from "../linalg/elements.js";
import type { Axes } from "./axes.js";
import type { Series } from "./panel.js";

/** Few enough to be put in order within the processor's cache. */
const BLOCK_RECORDS = 2 ** 18;

/** A block of a batch's records, as runs of one asset on consecutive rows. All of its columns share these. */
export interface Runs {
  /** The first record. */
  from: number;
  length: number;
  /** The records run after run, counted from `from`. Undefined if that is how they lie. */
  order?: Int32Array;
  /** The asset, the first row and the length of each run. A run that is `LATE` or `BLANK` is so throughout. */
  table: Int32Array;
}

/** Finds the runs of each batch, once. Without codes of assets, all records count as those of asset 0. */
export class RunFinder {
  private readonly known = new WeakMap<Int32Array, Runs[]>();
  /** For each asset, where its last run is in the table. Entries may be left from another block. */
  private readonly latest: Int32Array;

  constructor(private readonly axes: Axes) {
    this.latest = new Int32Array(axes.assets.length + 1);
  }

  of(dates: Int32Array, assets?: Int32Array): Runs[] {
    const blocks =
      this.known.get(dates) ??
      Array.from({ length: Math.ceil(dates.length / BLOCK_RECORDS) }, (_, block) => {
        const [from, to] = [block * BLOCK_RECORDS, (block + 1) * BLOCK_RECORDS];
        return this.find(from, dates.subarray(from, to), assets?.subarray(from, to));
      });
    this.known.set(dates, blocks);
    return blocks;
  }

  private find(from: number, dates: Int32Array, assets?: Int32Array): Runs {
    const { latest } = this;
    const { rowOf, assetOf } = this.axes;
    const { length } = dates;
    const [table, runOf] = [new Int32Array(3 * length), new Int32Array(length)];
    let size = 0;
    let isInOrder = true;
    for (let record = 0; record < length; record++) {
      const row = rowOf[dates[record]];
      const asset = assets ? assetOf[assets[record]] : 0;
      const slot = Math.max(0, asset + 1);
      let run = latest[slot];
      const first = table[run + 1];
      if (run >= size || table[run] !== asset || row !== (first < 0 ? first : first + table[run + 2])) {
        run = latest[slot] = size;
        table[size++] = asset;
        table[size++] = row;
        size++;
      } else if (run + 3 < size) isInOrder = false;
      table[run + 2]++;
      runOf[record] = run;
    }
    return { from, length, table: table.slice(0, size), order: isInOrder ? undefined : orderOf(runOf, table, size) };
  }
}

/** Spends the table. */
function orderOf(runOf: Int32Array, table: Int32Array, size: number): Int32Array {
  for (let run = 0, start = 0; run < size; start += table[run + 2], run += 3) table[run] = start;
  const order = new Int32Array(runOf.length);
  for (let record = 0; record < runOf.length; record++) order[table[runOf[record]]++] = record;
  return order;
}

/** A column's cells in the order of the runs, with `first` counted from the start of the first. May use the arena. */
export function inOrder({ from, length, order }: Runs, { first, values }: Series): Series {
  if (!order) return { first: first - from, values };
  const block = filled(length, NaN);
  const held = values.subarray(Math.max(0, from - first), Math.max(0, from + length - first));
  if (held.length > 0) block.set(held, Math.max(0, first - from));
  return { first: 0, values: pick(block, indexesOf(order)) };
}
