import { allocate, type Indexes, type Vector, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import type { Eigenpairs } from "../linalg/eigen.ts";
import { filled, place, reciprocal, sum } from "../linalg/elements.ts";
import { LEADING_ROWS } from "../linalg/float32-packed.ts";
import type { GappedRows } from "../linalg/gapped-rows.ts";
import { kernels } from "../linalg/kernels.ts";
import type { Packed } from "../linalg/packed.ts";
import { normalProduct, type Product, plusOuterProducts, restricted } from "../linalg/product.ts";
import { addScaled, dot, multiply, scale } from "../linalg/vector.ts";
import type { WindowRows } from "./window-rows.ts";

/**
 * A fold's Z, `rows × assets`: training returns, centred, times each asset's multiplier, and 0 in gaps. It is never
 * formed; centring and scaling are applied to the vectors. Series over the window hold row r at r % rows.
 */
export class ScaledWindow {
  readonly rows: number;
  private readonly filledRows: () => WindowRows;
  private readonly gapped: GappedRows;
  private readonly gram: Packed | undefined;
  private readonly slots: Indexes;
  private readonly means: Vector;
  private readonly multiplier: Vector;

  /** `means` is by slot; `slots` and `multiplier` are by asset of the universe. */
  constructor(
    rows: number,
    filledRows: () => WindowRows,
    gapped: GappedRows,
    gram: Packed | undefined,
    slots: Indexes,
    means: Vector,
    multiplier: Vector,
  ) {
    this.rows = rows;
    this.filledRows = filledRows;
    this.gapped = gapped;
    this.gram = gram;
    this.slots = slots;
    this.means = means;
    this.multiplier = multiplier;
  }

  /** Z'Z x */
  product(): Product {
    return this.centredAndScaled(this.gram?.product() ?? normalProduct(this.filledRows().matrix));
  }

  /** The same in single precision, given nearly its top eigenpairs. */
  float32Product(pairs: Eigenpairs): Product {
    return this.centredAndScaled(
      this.gram?.float32Product(() => this.leading(pairs)) ?? this.filledRows().float32Product(),
    );
  }

  /** Z'Z x for each row x of `vectors`, which are mostly 0. */
  images(vectors: Dense): Dense {
    const { gram, means, rows } = this;
    const spread = this.spread(vectors);
    const raw = gram?.multiplySparse(spread) ?? this.filledRows().matrix.normalProducts(spread);
    const out = new Dense(vectors.rows, vectors.columns);
    for (let k = 0; k < vectors.rows; k++) {
      this.fromSlots(addScaled(raw.row(k), -rows * dot(means, spread.row(k)), means), out.row(k));
    }
    return out;
  }

  /** Z x for each row x of `vectors`: one series in each row. */
  scores(vectors: Dense): Dense {
    const spread = this.spread(vectors);
    const scores = this.filledRows().matrix.dots(spread).transpose();
    const [centres, ones] = [spread.project(this.means), filled(this.rows, 1)];
    for (let k = 0; k < scores.rows; k++) addScaled(scores.row(k), -centres[k], ones);
    return scores;
  }

  /** The sum of squares of each row of Z. */
  rowSquares(): Vector {
    const { matrix } = this.filledRows();
    const [weights, z] = [this.bySlot(this.multiplier), allocate(matrix.columns)];
    const squares = allocate(this.rows);
    for (let row = 0; row < this.rows; row++) {
      multiply(addScaled(scale(-1, this.means, z), 1, matrix.row(row)), weights, z);
      squares[row] = dot(z, z);
    }
    return squares;
  }

  /** `scores` and `rowSquares` in single precision, which takes a quarter of the time. */
  float32ScoresAndSquares(vectors: Dense): { scores: Dense; squares: Vector } {
    const spread = Dense.zeros(vectors.rows, this.means.length);
    for (let k = 0; k < vectors.rows; k++) place(vectors.row(k), this.slots, spread.row(k));
    return this.gapped.scoresAndSquares(this.rows, this.means, this.bySlot(this.multiplier), spread);
  }

  /** Z's for each row s of `series`. */
  covariances(series: Dense): Dense {
    const [raw, out] = [series.times(this.filledRows().matrix), new Dense(series.rows, this.slots.length)];
    for (let k = 0; k < series.rows; k++)
      this.fromSlots(addScaled(raw.row(k), -sum(series.row(k)), this.means), out.row(k));
    return out;
  }

  /** The series of one asset of the universe. */
  column(index: number, out: Vector): Vector {
    const slot = this.slots[index];
    addScaled(this.filledRows().column(slot, out), -this.means[slot], filled(this.rows, 1));
    return scale(this.multiplier[index], out, out);
  }

  /** By slot, an L such that L'L is the part of the cross products that lies along the first eigenvectors. */
  private leading({ values, vectors }: Eigenpairs): Dense {
    const leading = Dense.zeros(LEADING_ROWS, this.means.length);
    const inverse = reciprocal(this.multiplier);
    for (let k = 0; k < Math.min(LEADING_ROWS, values.length); k++) {
      const row = multiply(inverse, vectors.row(k));
      place(scale(Math.sqrt(Math.abs(values[k])), row, row), this.slots, leading.row(k));
    }
    return leading;
  }

  private bySlot(values: Vector): Vector {
    return place(values, this.slots, zeros(this.means.length));
  }

  private spread(vectors: Dense): Dense {
    const spread = Dense.zeros(vectors.rows, this.means.length);
    for (let k = 0; k < vectors.rows; k++) this.toSlots(vectors.row(k), spread.row(k));
    return spread;
  }

  /** From a product with the cross products of the slots. */
  private centredAndScaled(product: Product): Product {
    const { means } = this;
    const centred = plusOuterProducts(product, -this.rows, new Dense(1, means.length, means));
    return restricted(centred, means.length, this.slots, this.multiplier);
  }

  private toSlots(x: Vector, out: Vector): void {
    kernels.scatter(out, this.slots, this.multiplier, x, x.length);
  }

  private fromSlots(x: Vector, out: Vector): void {
    kernels.gather(out, this.slots, this.multiplier, x, out.length);
  }
}
