import { scoped } from "../../linalg/arena.ts";
import type { InputLog } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import { type Panel, type Series, trimmed } from "../../panel/panel.ts";
import { type Axes, BLANK, LATE } from "./axes.ts";
import { CellChecks } from "./cell-checks.ts";
import { type ColumnCells, takeCells } from "./column-cells.ts";

/** A shorter stretch is copied faster value by value than by a call. */
const LONG_STRETCH = 12;

/** `count` cells of a stretch, from `at` on, that belong to one asset on consecutive rows. */
type Visit = (asset: number, row: number, at: number, count: number) => void;

/** One series an asset, made in two passes over the stretches: the first finds each one's rows, and the second fills them. */
class SeriesBuilder {
  private readonly firsts: Int32Array;
  private readonly ends: Int32Array;
  /** For each asset, how many of its first rows have been written. */
  private readonly written: Int32Array;
  private readonly columns: Float64Array[];
  private readonly checks: CellChecks;
  private readonly axes: Axes;

  constructor(stretches: ColumnCells[], axes: Axes, log: InputLog) {
    this.axes = axes;
    this.checks = new CellChecks(axes, log);
    const count = axes.assets.length;
    this.firsts = new Int32Array(count).fill(axes.times.length);
    this.ends = new Int32Array(count);
    this.written = new Int32Array(count);
    for (const stretch of stretches) this.eachStretch(stretch, this.cover);
    const lengths = Array.from(this.ends, (end, asset) => Math.max(0, end - this.firsts[asset]));
    const cells = lengths.reduce((total, length) => total + length, 0);
    checkLimit(log.location, "cells", cells);
    // In one piece, which takes memory only as it is written.
    const all = new Float64Array(cells);
    let end = 0;
    this.columns = lengths.map((length) => {
      end += length;
      return all.subarray(end - length, end);
    });
  }

  seriesOf(asset: number): Series {
    const series = trimmed(this.columns[asset], this.firsts[asset]);
    const infinite = Math.max(series.values.indexOf(Infinity), series.values.indexOf(-Infinity));
    return infinite < 0 ? series : this.checks.meetInfinite(asset, series.first + infinite);
  }

  place(stretch: ColumnCells): void {
    const { columns, written } = this;
    const cells = takeCells(stretch);
    const { values } = cells;
    const isInPlace = values === stretch.cells.values;
    this.eachStretch({ ...stretch, cells }, (asset, row, at, count) => {
      if (asset === BLANK || row === BLANK) this.checks.meetBlank(asset, values.subarray(at, at + count));
      else if (isInPlace && written[asset] === 0 && count === values.length && count === columns[asset].length) {
        // A stretch that is already a whole series is not copied.
        columns[asset] = values;
        written[asset] = count;
      } else this.copy(asset, row, values, at, count);
    });
  }

  private readonly cover: Visit = (asset, row, _, count) => {
    if (asset === BLANK || row === BLANK) return;
    this.firsts[asset] = Math.min(this.firsts[asset], row);
    this.ends[asset] = Math.max(this.ends[asset], row + count);
  };

  private eachStretch({ keys: runs, asset: only, cells: { first, values } }: ColumnCells, visit: Visit): void {
    const { rowOf, rowsFrom, assetOf } = this.axes;
    for (let run = 0, start = -first; run < runs.length; start += runs[run + 2], run += 3) {
      const asset = assetOf[only ?? runs[run]];
      const end = Math.min(values.length, start + runs[run + 2]);
      for (let at = Math.max(0, start); at < end;) {
        const date = runs[run + 1] + at - start;
        const count = Math.min(end - at, rowsFrom[date]);
        if (rowOf[date] !== LATE) visit(asset, rowOf[date], at, count);
        at += count;
      }
    }
  }

  private copy(asset: number, row: number, values: Float64Array, at: number, count: number): void {
    const column = this.columns[asset];
    const to = row - this.firsts[asset];
    const written = this.written[asset];
    const isNew = to >= written;
    if (to + count > written) {
      for (let gap = written; gap < (isNew ? to : to + count); gap++) column[gap] = NaN;
      this.written[asset] = to + count;
    }
    if (isNew && count >= LONG_STRETCH) column.set(values.subarray(at, at + count), to);
    else {
      for (let i = 0; i < count; i++) {
        const held = column[to + i];
        if (isNew || Number.isNaN(held)) column[to + i] = values[at + i];
        else if (!Number.isNaN(values[at + i])) this.checks.meetAgain(asset, row + i, held, values[at + i]);
      }
    }
  }
}

/** Puts stretches in any order into one series an asset. They are spent. */
export function assemble(stretches: ColumnCells[], axes: Axes, log: InputLog): Panel {
  const { times, intraday, assets } = axes;
  const builder = new SeriesBuilder(stretches, axes, log);
  for (const stretch of stretches) scoped(() => builder.place(stretch));
  const series = assets.map((_, asset) => builder.seriesOf(asset));
  return { times, intraday, assets, series };
}
