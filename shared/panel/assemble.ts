import { scoped } from "../linalg/arena.js";
import { type Axes, BLANK, LATE } from "./axes.js";
import { type Ledger, quoted } from "./ledger.js";
import { checkLimit } from "./limits.js";
import { formatTime, type Panel, type Series, trimmed } from "./panel.js";
import { inOrder, RunFinder, type Runs } from "./runs.js";

/** The values of one column of a batch. Dates and assets are codes, with one for each record or one for all. */
export interface Strip {
  dates: Int32Array;
  assets: Int32Array | number;
  cells: Series;
}

/** A strip with its codes resolved. `asset` is set if it has only one. */
interface Resolved {
  blocks: Runs[];
  asset?: number;
  cells: Series;
}

/** A shorter run is copied faster value by value than by a call. */
const LONG_RUN = 12;

/** Visits what each run has of the cells from `first` up to `end`. `at` is counted from `first`. */
function eachRun(
  { table }: Runs,
  only: number | undefined,
  first: number,
  end: number,
  visit: (asset: number, row: number, at: number, count: number) => void,
): void {
  for (let run = 0, start = 0; run < table.length; start += table[run + 2], run += 3) {
    const row = table[run + 1];
    const skipped = Math.max(0, first - start);
    const count = Math.min(table[run + 2], end - start) - skipped;
    if (count > 0 && row !== LATE)
      visit(only ?? table[run], row < 0 ? row : row + skipped, start + skipped - first, count);
  }
}

/** One series an asset, made in two passes over the strips: the first finds each one's rows, and the second fills them. */
class Assembler {
  private readonly firsts: Int32Array;
  private readonly ends: Int32Array;
  /** For each asset, the row after the last that has been filled. */
  private readonly filled: Int32Array;
  private readonly columns: (Float64Array | undefined)[];

  constructor(
    private readonly axes: Axes,
    private readonly ledger: Ledger,
  ) {
    const count = axes.assets.length;
    this.firsts = new Int32Array(count).fill(axes.times.length);
    this.ends = new Int32Array(count);
    this.filled = new Int32Array(count);
    this.columns = new Array(count).fill(undefined);
  }

  lengthOf(asset: number): number {
    return Math.max(0, this.ends[asset] - this.firsts[asset]);
  }

  seriesOf(asset: number): Series {
    return trimmed(this.columnOf(asset), this.firsts[asset]);
  }

  measure({ blocks, asset: only, cells }: Resolved): void {
    const { firsts, ends } = this;
    for (const runs of blocks) {
      const first = runs.order ? 0 : cells.first - runs.from;
      eachRun(runs, only, first, runs.order ? runs.length : first + cells.values.length, (asset, row, _, count) => {
        if (asset === BLANK || row === BLANK) return;
        firsts[asset] = Math.min(firsts[asset], row);
        ends[asset] = Math.max(ends[asset], row + count);
      });
    }
  }

  place({ blocks, asset: only, cells }: Resolved): void {
    for (const runs of blocks) {
      scoped(() => {
        const { first, values } = inOrder(runs, cells);
        eachRun(runs, only, first, first + values.length, (asset, row, at, count) => {
          if (asset === BLANK || row === BLANK) this.meetBlank(asset, values.subarray(at, at + count));
          // A run that is a whole series, and not in the arena, need not be copied.
          else if (!runs.order && !this.columns[asset] && count === this.lengthOf(asset))
            this.columns[asset] = values.subarray(at, at + count);
          else this.copy(asset, row, values, at, count);
          if (row >= 0 && asset >= 0) this.filled[asset] = Math.max(this.filled[asset], row + count);
        });
      });
    }
  }

  private columnOf(asset: number): Float64Array {
    this.columns[asset] ??= new Float64Array(this.lengthOf(asset)).fill(NaN);
    return this.columns[asset];
  }

  private copy(asset: number, row: number, values: Float64Array, at: number, count: number): void {
    const column = this.columnOf(asset);
    const to = row - this.firsts[asset];
    if (count >= LONG_RUN && row >= this.filled[asset]) column.set(values.subarray(at, at + count), to);
    else {
      for (let i = 0; i < count; i++) {
        const held = column[to + i];
        if (Number.isNaN(held)) column[to + i] = values[at + i];
        else if (!Number.isNaN(values[at + i])) this.meetAgain(asset, row + i, held, values[at + i]);
      }
    }
  }

  private meetBlank(asset: number, values: Float64Array): void {
    const count = values.filter((value) => !Number.isNaN(value)).length;
    if (asset === BLANK) this.ledger.omit("unnamed_values", undefined, count);
    else if (count > 0)
      this.ledger.refuse(
        `has a value for ${quoted(this.axes.assets[asset])} without a date. Give it one, or delete it.`,
      );
  }

  private meetAgain(asset: number, row: number, held: number, value: number): void {
    const { assets, times, intraday } = this.axes;
    if (held === value) this.ledger.omit("repeated_values", assets[asset]);
    else {
      this.ledger.refuse(
        `has two values for ${quoted(assets[asset])} on ${formatTime(times[row], intraday)}: ${held} and ${value}. ` +
          "Keep one or, if the columns were misread, name them with --date-column, --asset-column and --value-column.",
      );
    }
  }
}

function assembleField(strips: Resolved[], axes: Axes, ledger: Ledger): Panel {
  const { times, intraday, assets } = axes;
  const assembler = new Assembler(axes, ledger);
  for (const strip of strips) assembler.measure(strip);
  const cells = assets.reduce((total, _, asset) => total + assembler.lengthOf(asset), 0);
  checkLimit(ledger.location, "cells", cells);
  // Each is let go once it is placed, so that the series can take its memory.
  strips.reverse();
  for (let strip = strips.pop(); strip; strip = strips.pop()) assembler.place(strip);

  const series = assets.map((name, asset): Series => {
    const { first, values } = assembler.seriesOf(asset);
    const infinite = Math.max(values.indexOf(Infinity), values.indexOf(-Infinity));
    if (infinite < 0) return { first, values };
    return ledger.refuse(
      `has an infinite value for ${quoted(name)} on ${formatTime(times[first + infinite], intraday)}, ` +
        "as a division by a zero price gives. Correct it, or leave the cell empty.",
    );
  });
  return { times, intraday, assets, series };
}

/** Puts each field's strips, in any order, into one series an asset. It empties the lists. */
export function assemble(fields: [string, Strip[]][], axes: Axes, ledger: Ledger): Map<string, Panel> {
  const finder = new RunFinder(axes);
  const resolve = ({ dates, assets, cells }: Strip): Resolved =>
    typeof assets === "number"
      ? { blocks: finder.of(dates), asset: axes.assetOf[assets], cells }
      : { blocks: finder.of(dates, assets), cells };
  return new Map(fields.map(([field, strips]) => [field, assembleField(strips.splice(0).map(resolve), axes, ledger)]));
}
