import { allocate, allocateIndexes, firstIndexes, type Indexes, part, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { pick } from "../linalg/elements.ts";
import { Float32Rows } from "../linalg/float32-rows.ts";
import { GappedRows } from "../linalg/gapped-rows.ts";
import { kernels } from "../linalg/kernels.ts";
import type { Product } from "../linalg/product.ts";
import type { Block } from "./block.ts";

/** A slot that holds no asset. */
export const FREE = -1;

/**
 * The window's rows, each less its asset's shift, as a ring: row r is at r % window. An asset keeps its column, or
 * slot, for as long as it is in the universe, so a change of universe rewrites one column and not the matrix.
 */
export class WindowRows {
  /** Rows by slots, which are a multiple of 4. An expanding window gains rows. What a gap holds is set by `fillGaps`. */
  matrix: Dense;
  /** The asset in each slot. */
  assets: Indexes;
  /** For each slot, the rows of the window that it lacks, ascending. */
  gaps: number[][] = [];
  gapCount = 0;
  end = -Infinity;
  /** The same rows in single precision, with their gaps left open. */
  readonly gapped: GappedRows;
  private readonly float32: Float32Rows;
  private readonly storage: { matrix: Vector; assets: Indexes };
  private readonly shifts: Vector;
  private readonly missing: Indexes;
  private readonly block: Block;
  readonly window: number;

  constructor(block: Block, window: number, maxSlots: number) {
    this.block = block;
    this.window = window;
    this.float32 = new Float32Rows(window, maxSlots);
    this.gapped = new GappedRows(window, maxSlots);
    this.storage = { matrix: allocate(window * maxSlots), assets: allocateIndexes(maxSlots) };
    this.matrix = new Dense(window, 0, this.storage.matrix);
    this.assets = firstIndexes(this.storage.assets, 0);
    this.shifts = allocate(maxSlots);
    this.missing = allocateIndexes(maxSlots);
  }

  get start(): number {
    return Math.max(0, this.end - this.window + 1);
  }

  row(row: number): Vector {
    return this.matrix.row(row % this.window);
  }

  /** Starts again with these assets in the first slots. `shift` is by asset. */
  reset(end: number, assets: Indexes, slots: number, shift: Vector): void {
    this.end = end;
    this.resize(slots);
    this.gapped.columns = slots;
    this.assets = firstIndexes(this.storage.assets, slots).fill(FREE);
    this.assets.set(assets);
    pick(shift, assets, 0, this.shifts);
    this.gaps = Array.from({ length: slots }, () => []);
    this.gapCount = 0;
    for (let row = this.start; row <= end; row++) this.write(row);
  }

  /** Moves on by one row. */
  roll(): void {
    if (this.matrix.rows < this.window) {
      this.end++;
      this.resize(this.matrix.columns);
      this.write(this.end);
      return;
    }
    for (const slot of this.read(this.start, this.row(this.start))) {
      this.gaps[slot].shift();
      this.gapCount--;
    }
    this.write(++this.end);
  }

  /** Gives a free slot to an asset. */
  admit(slot: number, asset: number, shift: number): void {
    const { returns, assets } = this.block;
    this.assets[slot] = asset;
    this.shifts[slot] = shift;
    for (let row = this.start; row <= this.end; row++) {
      const value = returns[row * assets.length + asset];
      if (Number.isNaN(value)) this.gaps[slot].push(row);
      this.set(row, slot, Number.isNaN(value) ? 0 : value - shift);
      this.gapped.set(row % this.window, slot, value - shift);
    }
    this.gapCount += this.gaps[slot].length;
  }

  evict(slot: number): void {
    this.assets[slot] = FREE;
    this.gapCount -= this.gaps[slot].splice(0).length;
  }

  /** Sets each slot's gaps to its entry of `fill`, or to 0. */
  fillGaps(fill?: Vector): void {
    for (let slot = 0; this.gapCount > 0 && slot < this.gaps.length; slot++) {
      for (const row of this.gaps[slot]) this.set(row, slot, fill ? fill[slot] : 0);
    }
  }

  /** Any row of the block by slot, with 0 in gaps and free slots. Returns the slots with a gap, valid until the next call. */
  read(row: number, out: Vector): Indexes {
    const { assets, shifts, missing, block } = this;
    const values = block.returns.byteOffset + 8 * row * block.assets.length;
    const count = kernels.pickShifted(out, missing, assets, values, shifts, assets.length);
    return firstIndexes(missing, count);
  }

  /** A slot's values in the order of the ring. */
  column(slot: number, out = allocate(this.matrix.rows)): Vector {
    const { values, rows, columns } = this.matrix;
    for (let i = 0; i < rows; i++) out[i] = values[i * columns + slot];
    return out;
  }

  /** A'A x in single precision, for the matrix as it is now. */
  float32Product(): Product {
    return this.float32.product(this.matrix);
  }

  private resize(slots: number): void {
    const rows = this.end + 1 - this.start;
    this.matrix = new Dense(rows, slots, part(this.storage.matrix, 0, rows * slots));
  }

  private set(row: number, slot: number, value: number): void {
    const { matrix, window } = this;
    matrix.values[(row % window) * matrix.columns + slot] = value;
    this.float32.entryChanged(matrix, row % window, slot);
  }

  private write(row: number): void {
    const missing = this.read(row, this.row(row));
    this.gapped.setRow(row % this.window, this.row(row));
    for (const slot of missing) {
      this.gapped.set(row % this.window, slot, NaN);
      this.gaps[slot].push(row);
      this.gapCount++;
    }
    this.float32.rowChanged(this.matrix, row % this.window);
  }
}
