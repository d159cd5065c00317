import { allocate, indexesOf, scoped } from "../../linalg/arena.ts";
import { lookUp } from "../../linalg/codes.ts";
import type { Dense } from "../../linalg/dense.ts";
import { placeFinite } from "../../linalg/elements.ts";
import type { InputLog } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import { padded, valueAt, within } from "../../panel/panel.ts";
import { type Axes, BLANK, LATE } from "./axes.ts";
import { CellChecks } from "./cell-checks.ts";
import type { ColumnCells } from "./column-cells.ts";
import { batchesOf, type DatedRecords, type DateKeys } from "./date-runs.ts";

/** A batch's records from one place up to another, which share a date. */
type Visit = (batch: DatedRecords, from: number, to: number) => void;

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
  /** With the assets of the axes in place of their codes. */
  private readonly batches: DatedRecords[];
  /** The batch and the number of each run, row after row; and where those of each row start. */
  private readonly runs: Int32Array;
  private readonly starts: Int32Array;

  constructor(fields: ColumnCells<DateKeys>[][], axes: Axes, log: InputLog) {
    ({ times: this.times, intraday: this.intraday, assets: this.assets } = axes);
    checkLimit(log.location, "cells", fields.length * this.assets.length);
    this.bytes = fields.flat().reduce((total, { cells }) => total + cells.values.byteLength, 0);
    this.checks = new CellChecks(axes, log);
    this.batches = batchesOf(fields);
    scoped(() => {
      const assetOf = indexesOf(axes.assetOf);
      for (const { assets } of this.batches) scoped(() => assets.set(lookUp(assetOf, indexesOf(assets))));
    });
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
    this.eachRun(row, (batch, from, to) => scoped(() => this.copyRun(batch, from, to, row, latest)));
  }

  private copyRun({ assets, columns }: DatedRecords, from: number, to: number, row: number, latest: Dense): void {
    const [indexes, room] = [indexesOf(assets.subarray(from, to)), allocate(to - from)];
    for (const column of columns) {
      const cells = within(column, from, to);
      if (cells.values.length === 0) continue;
      const infinite = placeFinite(padded(cells, room), indexes, latest.values, column.field * latest.columns);
      if (infinite >= 0) this.checks.meetInfinite(indexes[infinite], row);
    }
  }

  private eachRun(row: number, visit: Visit): void {
    const { runs, starts } = this;
    for (let at = starts[row]; at < starts[row + 1]; at += 2) {
      const batch = this.batches[runs[at]];
      visit(batch, batch.starts[runs[at + 1]], batch.starts[runs[at + 1] + 1]);
    }
  }

  /** Those that are on a row. */
  private listRuns({ rowOf }: Axes, visit: (row: number, batch: number, run: number) => void): void {
    this.batches.forEach(({ dates }, batch) => {
      for (let run = 0; run < dates.length; run++) if (rowOf[dates[run]] >= 0) visit(rowOf[dates[run]], batch, run);
    });
  }

  /** Values without a date or an asset are accounted for, and become gaps. */
  private clearBlanks(batch: DatedRecords, { rowOf }: Axes): void {
    const { dates, starts, assets, columns } = batch;
    const hasBlank = assets.includes(BLANK);
    for (let run = 0; run < dates.length; run++) {
      const row = rowOf[dates[run]];
      if (row === LATE || (row !== BLANK && !hasBlank)) continue;
      for (let record = starts[run]; record < starts[run + 1]; record++) {
        if (row !== BLANK && batch.assets[record] !== BLANK) continue;
        for (const column of columns) {
          const { values } = within(column, record, record + 1);
          this.checks.meetBlank(batch.assets[record], values);
          values.fill(NaN);
        }
      }
    }
  }

  /** Values are compared only on rows that have two records of an asset, or if two columns have one name. */
  private checkRepeats(fields: number): void {
    const width = this.assets.length;
    /** One more than the last row on which each asset, and each field of it, was seen. */
    const [assetSeen, cellSeen] = [new Int32Array(width), new Int32Array(fields * width)];
    const held = new Float64Array(fields * width);
    let [row, repeats] = [0, false];
    const hasTwins = this.batches.some(
      ({ columns }) => new Set(columns.map(({ field }) => field)).size < columns.length,
    );
    const mark: Visit = (batch, from, to) => {
      for (let record = from; record < to; record++) {
        const asset = batch.assets[record];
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
          const cell = column.field * width + batch.assets[record];
          if (cellSeen[cell] > row) this.checks.meetAgain(cell % width, row, held[cell], value);
          cellSeen[cell] = row + 1;
          held[cell] = value;
        }
      }
    };
    for (; row < this.times.length; row++, repeats = false) {
      this.eachRun(row, mark);
      if (repeats || hasTwins) this.eachRun(row, compare);
    }
  }
}
