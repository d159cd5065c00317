import { scoped, type Vector, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { Packed } from "../linalg/packed.ts";
import { addScaled, scale } from "../linalg/vector.ts";
import type { WindowRows } from "./window-rows.ts";

/** Rows added in one pass over the matrix; together they fit the second-level cache. */
const BATCH = 32;

/**
 * The cross products of a window whose gaps are filled with each column's mean, kept up to date a row at a time.
 *
 * The means move with every row, so the filled values do. With Y zero in its gaps, H the indicator of the gaps and D
 * the diagonal matrix of the means, the product is Y'Y + D H'Y + Y'H D + D H'H D. Each of those four matrices rolls,
 * the last three only where a row has gaps. The rows given to `rebuild` and `admit` must have 0 in their gaps.
 */
export class RollingGram {
  private readonly yy: Packed;
  private readonly hy: Packed;
  private readonly yh: Packed;
  private readonly hh: Packed;
  private readonly filled: Packed;
  /** Whether the three matrices about gaps are being kept. */
  private tracksGaps = false;
  private readonly rows: WindowRows;

  constructor(rows: WindowRows, maxSlots: number) {
    this.rows = rows;
    [this.yy, this.hy, this.yh, this.hh, this.filled] = [0, 1, 2, 3, 4].map(() => new Packed(maxSlots));
  }

  private get slots(): number {
    return this.rows.matrix.columns;
  }

  rebuild(): void {
    const { matrix } = this.rows;
    this.yy.reset(this.slots);
    this.tracksGaps = false;
    const even = matrix.rows - (matrix.rows % 2);
    for (let start = 0; start < even; start += BATCH) {
      const batch = matrix.slice(start, Math.min(BATCH, even - start));
      this.yy.addOuterProducts(batch, batch);
    }
    if (even === matrix.rows) return;
    scoped(() => {
      const last = Dense.zeros(2, this.slots);
      scale(1, matrix.row(even), last.row(0));
      this.yy.addOuterProducts(last, last);
    });
  }

  /** Follows the rows from an earlier end to their present one. */
  rollFrom(previousEnd: number): void {
    const { end, window } = this.rows;
    for (let first = previousEnd + 1; first <= end; first += BATCH / 2) {
      scoped(() => {
        const count = 2 * Math.min(BATCH / 2, end + 1 - first);
        const [signed, plain] = [new Dense(count, this.slots), Dense.zeros(count, this.slots)];
        for (let i = 0; i < count; i++) {
          const sign = i % 2 === 0 ? 1 : -1;
          const values = plain.row(i);
          const row = first + (i >> 1) - (sign > 0 ? 0 : window);
          // No row leaves an expanding window.
          const missing = row < 0 ? [] : this.rows.read(row, values);
          scale(sign, values, signed.row(i));
          if (!this.tracksGaps || missing.length === 0) continue;
          const indicator = zeros(this.slots);
          for (const slot of missing) indicator[slot] = 1;
          for (const slot of missing) {
            this.hy.updateRow(slot, 1, sign, values);
            this.yh.updateColumn(slot, 1, sign, values);
            this.hh.updateRow(slot, 1, sign, indicator);
          }
        }
        this.yy.addOuterProducts(signed, plain);
      });
    }
  }

  /** Computes afresh all that involves a slot. */
  admit(slot: number): void {
    const { matrix, gaps, window } = this.rows;
    scoped(() => {
      const column = this.rows.column(slot);
      const products = matrix.combine(column);
      this.yy.updateRow(slot, 0, 1, products);
      this.yy.updateColumn(slot, 0, 1, products);
      if (!this.tracksGaps) return;
      for (let other = 0; other < this.slots; other++) {
        products[other] = 0;
        for (const row of gaps[other]) products[other] += column[row % window];
      }
      this.hy.updateColumn(slot, 0, 1, products);
      this.yh.updateRow(slot, 0, 1, products);
      this.countGaps(slot, this.missingByRow());
    });
  }

  /** The product with the gaps filled by `means`. Calls `emptyGaps` first if it has to read the rows. */
  product(means: Vector, emptyGaps: () => void): Packed {
    const { gaps, gapCount } = this.rows;
    if (gapCount === 0) return this.yy;
    if (!this.tracksGaps) {
      emptyGaps();
      this.tracksGaps = true;
      for (const matrix of [this.hy, this.yh, this.hh]) matrix.reset(this.slots);
      const missing = this.missingByRow();
      for (let slot = 0; slot < this.slots; slot++)
        if (gaps[slot].length > 0) scoped(() => this.countGaps(slot, missing));
    }
    this.filled.setBilinear(this.yy, this.hy, this.yh, this.hh, means);
    return this.filled;
  }

  /** The slots with a gap, for each row of the window from its start. */
  private missingByRow(): number[][] {
    const { gaps, start, window } = this.rows;
    const missing = Array.from({ length: window }, (): number[] => []);
    for (let slot = 0; slot < gaps.length; slot++) for (const row of gaps[slot]) missing[row - start].push(slot);
    return missing;
  }

  /** Sets the sums over one slot's gaps. */
  private countGaps(slot: number, missingByRow: number[][]): void {
    const [values, together] = [zeros(this.slots), zeros(this.slots)];
    for (const row of this.rows.gaps[slot]) {
      addScaled(values, 1, this.rows.row(row));
      for (const other of missingByRow[row - this.rows.start]) together[other]++;
    }
    this.hy.updateRow(slot, 0, 1, values);
    this.yh.updateColumn(slot, 0, 1, values);
    this.hh.updateRow(slot, 0, 1, together);
    this.hh.updateColumn(slot, 0, 1, together);
  }
}
