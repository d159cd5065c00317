import { allocate, indexesOf, scoped } from "../linalg/arena.js";
import { lookUp } from "../linalg/codes.js";
import type { Dense } from "../linalg/dense.js";
import { placeFinite } from "../linalg/elements.js";
import { type Axes, BLANK, LATE } from "./axes.js";
import { CellChecks } from "./cell-checks.js";
import type { DateRuns } from "./date-runs.js";
import type { Ledger } from "./ledger.js";
import { checkLimit } from "./limits.js";
import { type Series, valueAt, within } from "./panel.js";
import type { Strip } from "./strips.js";

/** A shorter run is copied faster value by value than by a kernel. */
const LONG_RUN = 16;

/** Columns with the same keys. Its assets are those of the axes, and `only` stands for them if it has none. */
interface Batch extends DateRuns {
  only: number;
  columns: (Series & { field: number })[];
}

function batchesOf(fields: Strip<DateRuns>[][], { assetOf }: Axes): Batch[] {
  const byKeys = new Map<DateRuns, Map<number, Batch>>();
  fields.forEach((strips, field) => {
    for (const { keys, asset = -1, cells } of strips) {
      const byAsset = byKeys.get(keys) ?? new Map<number, Batch>();
      const { dates, starts, assets } = keys;
      const batch = byAsset.get(asset) ?? { dates, starts, assets, only: assetOf[asset] ?? 0, columns: [] };
      batch.columns.push({ first: cells.first, values: cells.values, field });
      byKeys.set(keys, byAsset.set(asset, batch));
    }
  });
  for (const { assets } of byKeys.keys()) if (assets) lookUp(assetOf, assets, assets);
  return [...byKeys.values()].flatMap((byAsset) => [...byAsset.values()]);
}

const assetAt = ({ assets, only }: Batch, record: number): number => (assets ? assets[record] : only);

/** A batch's records from one place up to another, which share a date. */
type Visit = (batch: Batch, from: number, to: number) => void;

/**
 * Many fields, to be read a row at a time. Values stay where they were decoded, with one index of them for all fields.
 * An asset costs nothing on the rows where it has no record.
 */
export class Records {
  readonly times: Float64Array;
  readonly intraday: boolean;
  readonly assets: string[];
  /** What the values take. */
  readonly bytes: number;
  private readonly checks: CellChecks;
  private readonly batches: Batch[];
  /** The batch and the number of each run, row after row; and where those of each row start. */
  private readonly runs: Int32Array;
  private readonly starts: Int32Array;

  constructor(fields: Strip<DateRuns>[][], axes: Axes, ledger: Ledger) {
    ({ times: this.times, intraday: this.intraday, assets: this.assets } = axes);
    checkLimit(ledger.location, "cells", fields.length * this.assets.length);
    this.bytes = fields.flat().reduce((total, { cells }) => total + cells.values.byteLength, 0);
    this.checks = new CellChecks(axes, ledger);
    this.batches = batchesOf(fields, axes);
    for (const batch of this.batches) this.clearBlanks(batch, axes);
    const starts = new Int32Array(this.times.length + 2);
    this.listRuns(axes, (row) => {
      starts[row + 2] += 2;
    });
    for (let row = 1; row < starts.length; row++) starts[row] += starts[row - 1];
    const runs = new Int32Array(starts[starts.length - 1]);
    this.listRuns(axes, (row, batch, run) => {
      runs[starts[row + 1]++] = batch;
      runs[starts[row + 1]++] = run;
    });
    [this.runs, this.starts] = [runs, starts];
    this.checkRepeats(fields.length);
  }

  /**
   * Writes a row's values over `latest`, which is fields by assets or wider. A gap leaves what was there. An infinite
   * value is refused only now, which spares a pass over them all.
   */
  update(row: number, latest: Dense): void {
    this.eachRun(row, (batch, from, to) => {
      if (batch.assets && to - from >= LONG_RUN) scoped(() => this.copyRun(batch, from, to, row, latest));
      else for (let record = from; record < to; record++) this.copyRecord(batch, record, row, latest);
    });
  }

  private copyRun({ assets, columns }: Batch, from: number, to: number, row: number, latest: Dense): void {
    const [indexes, room] = [indexesOf(assets?.subarray(from, to) ?? []), allocate(to - from)];
    for (const column of columns) {
      const { first, values } = within(column, from, to);
      if (values.length === 0) continue;
      if (values.length < room.length) room.fill(NaN);
      room.set(values, first);
      const infinite = placeFinite(room, indexes, latest.values, column.field * latest.columns);
      if (infinite >= 0) this.checks.meetInfinite(indexes[infinite], row);
    }
  }

  private copyRecord(batch: Batch, record: number, row: number, { values, columns }: Dense): void {
    const asset = assetAt(batch, record);
    for (const column of batch.columns) {
      const value = valueAt(column, record);
      if (Number.isFinite(value)) values[column.field * columns + asset] = value;
      else if (!Number.isNaN(value)) this.checks.meetInfinite(asset, row);
    }
  }

  private eachRun(row: number, visit: Visit): void {
    const { runs, starts } = this;
    for (let at = starts[row]; at < starts[row + 1]; at += 2) {
      const batch = this.batches[runs[at]];
      visit(batch, batch.starts[runs[at + 1]], batch.starts[runs[at + 1] + 1]);
    }
  }

  /** Those that are on a row and within a column. */
  private listRuns({ rowOf }: Axes, visit: (row: number, batch: number, run: number) => void): void {
    this.batches.forEach(({ dates, starts, columns }, batch) => {
      const from = columns.reduce((least, { first }) => Math.min(least, first), Infinity);
      const to = columns.reduce((most, { first, values }) => Math.max(most, first + values.length), 0);
      for (let run = 0; run < dates.length && starts[run] < to; run++)
        if (starts[run + 1] > from && rowOf[dates[run]] >= 0) visit(rowOf[dates[run]], batch, run);
    });
  }

  /** Values without a date or an asset are accounted for, and become gaps. */
  private clearBlanks(batch: Batch, { rowOf }: Axes): void {
    const { dates, starts, assets, only, columns } = batch;
    const hasBlank = only === BLANK || assets?.includes(BLANK);
    for (let run = 0; run < dates.length; run++) {
      const row = rowOf[dates[run]];
      if (row === LATE || (row !== BLANK && !hasBlank)) continue;
      for (let record = starts[run]; record < starts[run + 1]; record++) {
        if (row !== BLANK && assetAt(batch, record) !== BLANK) continue;
        for (const column of columns) {
          const { values } = within(column, record, record + 1);
          this.checks.meetBlank(assetAt(batch, record), values);
          values.fill(NaN);
        }
      }
    }
  }

  /** Values are compared only on rows that have two records of an asset. */
  private checkRepeats(fields: number): void {
    const width = this.assets.length;
    /** One more than the last row on which each asset, and each field of it, was seen. */
    const [assetSeen, cellSeen] = [new Int32Array(width), new Int32Array(fields * width)];
    const held = new Float64Array(fields * width);
    let [row, repeats] = [0, false];
    const mark: Visit = (batch, from, to) => {
      for (let record = from; record < to; record++) {
        const asset = assetAt(batch, record);
        if (asset === BLANK) continue;
        if (assetSeen[asset] > row) repeats = true;
        assetSeen[asset] = row + 1;
      }
    };
    const compare: Visit = (batch, from, to) => {
      for (const column of batch.columns) {
        for (let record = from; record < to; record++) {
          const value = valueAt(column, record);
          if (Number.isNaN(value)) continue;
          const cell = column.field * width + assetAt(batch, record);
          if (cellSeen[cell] > row) this.checks.meetAgain(cell % width, row, held[cell], value);
          cellSeen[cell] = row + 1;
          held[cell] = value;
        }
      }
    };
    for (; row < this.times.length; row++, repeats = false) {
      this.eachRun(row, mark);
      if (repeats) this.eachRun(row, compare);
    }
  }
}
