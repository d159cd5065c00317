import { allocate, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { addScaled, dot, multiply, norm, scale } from "../linalg/vector.ts";
import type { Block } from "../models/block.ts";

/** The reference factors over a fold's window. Series hold row r at r % rows, as those of `ScaledWindow` do. */
export class ReferenceWindow {
  /** The share of the window on which every reference factor has a value. Only those rows count. */
  readonly coverage: number;
  readonly means: Vector;
  /** One series for each factor, less its mean; 0 on the other rows. */
  readonly centred: Dense;
  /** 1 on the rows that count. */
  private readonly known: Vector;

  constructor(block: Block, end: number, rows: number) {
    const { reference = [] } = block;
    const count = reference.length / block.times.length;
    const series = new Dense(count, rows);
    this.known = allocate(rows);
    for (let row = end - rows + 1; row <= end; row++) {
      let total = 0;
      for (let k = 0; k < count; k++) total += reference[row * count + k];
      const known = !Number.isNaN(total);
      this.known[row % rows] = Number(known);
      for (let k = 0; k < count; k++) series.values[k * rows + (row % rows)] = known ? reference[row * count + k] : 0;
    }
    this.coverage = dot(this.known, this.known) / rows;
    this.means = this.centre(series);
    this.centred = series;
  }

  /** Centres each series on the rows that count and zeroes the others, in place. Returns the means. */
  centre(series: Dense): Vector {
    const { known } = this;
    const [first, count] = [known.indexOf(1), dot(known, known)];
    const means = allocate(series.rows);
    for (let k = 0; k < series.rows; k++) {
      // Measured from one of its values, a constant series becomes exactly 0.
      const values = series.row(k);
      const origin = values[first];
      const offset = dot(addScaled(values, -origin, known), known) / count;
      multiply(addScaled(values, -offset, known), known, values);
      means[k] = origin + offset;
    }
    return means;
  }
}

/** A copy with each row at unit length; a zero row stays so. */
export function unitRows(series: Dense): Dense {
  const out = new Dense(series.rows, series.columns);
  for (let k = 0; k < series.rows; k++) scale(1 / (norm(series.row(k)) || 1), series.row(k), out.row(k));
  return out;
}

/** The reference window, if the block has a reference that covers enough of it. */
export function referenceWindow(
  block: Block,
  end: number,
  rows: number,
  minCoverage: number,
): ReferenceWindow | undefined {
  const window = block.reference && new ReferenceWindow(block, end, rows);
  return window && window.coverage >= minCoverage ? window : undefined;
}
