import { allocate, clear, indexesOf, part, type Vector } from "./arena.ts";
import { Dense } from "./dense.ts";
import { support } from "./elements.ts";
import { Float32Packed } from "./float32-packed.ts";
import { kernels } from "./kernels.ts";
import type { Product } from "./product.ts";

const lengthOf = (order: number): number => (order * (order + 4)) / 2;

/** The lower triangle of a square matrix whose order is a multiple of 4, in the layout of `kernels/packed.ts`. */
export class Packed {
  private order = 0;
  private readonly values: Vector;
  private readonly float32: Float32Packed;

  constructor(maxOrder: number) {
    this.values = allocate(lengthOf(maxOrder));
    this.float32 = new Float32Packed(lengthOf(maxOrder), maxOrder);
  }

  /** Becomes the zero matrix of this order. */
  reset(order: number): void {
    this.order = order;
    this.float32.discard();
    clear(part(this.values, 0, lengthOf(order)));
  }

  /** With A taken as symmetric. */
  product(): Product {
    return (x, y) => kernels.symmetricProduct(y, this.values, x, this.order);
  }

  /** A x for each row x of `vectors`, in less time if they are mostly 0. */
  multiplySparse(vectors: Dense): Dense {
    const { order } = this;
    const out = new Dense(vectors.rows, order);
    const held = Array.from({ length: vectors.rows }, (_, k) => support(vectors.row(k)));
    if (held.some(({ length }) => 4 * length > order)) {
      for (let k = 0; k < vectors.rows; k++) this.product()(vectors.row(k), out.row(k));
      return out;
    }
    const spans = indexesOf(held.flatMap(({ byteOffset, byteLength }) => [byteOffset, byteOffset + byteLength]));
    kernels.sparseSymmetricProducts(out.values, this.values, vectors.values, spans, vectors.rows, order);
    return out;
  }

  /** `product` in single precision, given a way to make an L of `LEADING_ROWS` rows such that L'L is most of A. */
  float32Product(leading: () => Dense): Product {
    return this.float32.product(this.values, this.order, leading);
  }

  /** A += L'R, for an even number of rows. */
  addOuterProducts(left: Dense, right: Dense): void {
    this.float32.follow(left, right);
    kernels.addOuterProducts(this.values, left.values, right.values, left.rows, this.order);
  }

  /** The row becomes keep * itself + alpha x. */
  updateRow(index: number, keep: number, alpha: number, x: Vector): void {
    this.float32.discard();
    kernels.updateRow(this.values, index, keep, alpha, x);
  }

  updateColumn(index: number, keep: number, alpha: number, x: Vector): void {
    this.float32.discard();
    kernels.updateColumn(this.values, index, keep, alpha, x, this.order);
  }

  /** Becomes A + D B + C D + D E D, where D is the diagonal matrix of d. */
  setBilinear(a: Packed, b: Packed, c: Packed, e: Packed, d: Vector): void {
    this.order = a.order;
    this.float32.discard();
    kernels.addBilinear(this.values, a.values, b.values, c.values, e.values, d, this.order);
  }
}
