import { allocate, allocateSingles, clear, type Vector } from "./arena.ts";
import { Dense } from "./dense.ts";
import { kernels } from "./kernels.ts";
import { multiply, scale } from "./vector.ts";

/** How many vectors one pass of the kernel takes. */
const AT_ONCE = 4;

/** A single-precision matrix that keeps its gaps, as NaN. Its columns are a multiple of 4. */
export class GappedRows {
  private readonly values: Float32Array;
  columns = 0;

  constructor(rows: number, maxColumns: number) {
    this.values = allocateSingles(rows * maxColumns);
  }

  setRow(row: number, values: Vector): void {
    kernels.demote(this.values.byteOffset + 4 * row * this.columns, 16, values, this.columns);
  }

  set(row: number, column: number, value: number): void {
    this.values[row * this.columns + column] = value;
  }

  /** For Z = (A - centre) weight on the first `rows` rows, with 0 in the gaps: each row's sum of squares, and Z x for each row x of `vectors`. */
  scoresAndSquares(rows: number, centre: Vector, weight: Vector, vectors: Dense): { scores: Dense; squares: Vector } {
    const { columns } = this;
    const passes = Math.max(1, Math.ceil(vectors.rows / AT_ONCE));
    const [scores, squares] = [new Dense(passes * AT_ONCE, rows), allocate(rows)];
    const terms = clear(allocateSingles((2 + AT_ONCE) * columns)).byteOffset;
    const setTerm = (place: number, values: Vector): void =>
      kernels.demote(terms + 16 * place, 16 * (2 + AT_ONCE), values, columns);
    setTerm(0, weight);
    setTerm(1, scale(-1, multiply(centre, weight)));
    for (let first = 0; first < scores.rows; first += AT_ONCE) {
      for (let k = first; k < Math.min(first + AT_ONCE, vectors.rows); k++) setTerm(2 + k - first, vectors.row(k));
      kernels.rowSquares(squares, scores.row(first), this.values, terms, rows, columns);
    }
    return { scores: scores.slice(0, vectors.rows), squares };
  }
}
