import { allocate, allocateSingles, clear } from "./arena.ts";
import type { Dense } from "./dense.ts";
import { kernels } from "./kernels.ts";
import type { Product } from "./product.ts";

/** The product takes rows a band at a time, and reads one more band on each side. */
const BAND = 4;
const inBands = (rows: number): number => BAND * Math.ceil(rows / BAND);

/** A single-precision copy of a matrix whose columns are a multiple of 4, in the layout of `kernels/single.ts`. */
export class Float32Rows {
  private readonly values: Float32Array;
  /** Undefined until the first product, so that no copy is kept up for nothing. */
  private source?: Dense;

  constructor(rows: number, maxColumns: number) {
    this.values = allocateSingles((inBands(rows) + 2 * BAND) * maxColumns);
  }

  /** A'A x. The matrix is copied if it is not the last one given; report any later change to it. */
  product(source: Dense): Product {
    const { rows, columns } = source;
    if (source !== this.source) {
      this.source = source;
      clear(this.values);
      for (let row = 0; row < rows; row++) this.rowChanged(source, row);
    }
    const matrix = this.values.byteOffset + 4 * BAND * columns;
    const scratch = allocate(columns + 4);
    return (x, y) => kernels.singleNormalProduct(y, matrix, x, inBands(rows), columns, scratch);
  }

  rowChanged(source: Dense, row: number): void {
    if (source !== this.source) return;
    const start = this.values.byteOffset + 4 * placeOf(source, row, 0);
    kernels.demote(start, 16 * BAND, source.row(row), source.columns);
  }

  entryChanged(source: Dense, row: number, column: number): void {
    if (source === this.source)
      this.values[placeOf(source, row, column)] = source.values[row * source.columns + column];
  }
}

function placeOf({ columns }: Dense, row: number, column: number): number {
  return ((row & ~3) + BAND) * columns + BAND * (column & ~3) + 4 * (row & 3) + (column & 3);
}
