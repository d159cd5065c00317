import { allocate, clear, part, type Vector } from "./arena.ts";
import type { Dense } from "./dense.ts";
import { support } from "./elements.ts";
import { kernels } from "./kernels.ts";
import type { Product } from "./product.ts";
import { RoughPacked } from "./rough-packed.ts";

const lengthOf = (order: number): number => (order * (order + 4)) / 2;

/** The lower triangle of a square matrix whose order is a multiple of 4, in the layout of `assembly/packed.ts`. */
export class Packed {
  private order = 0;
  private readonly values: Vector;
  private readonly rough: RoughPacked;

  constructor(maxOrder: number) {
    this.values = allocate(lengthOf(maxOrder));
    this.rough = new RoughPacked(lengthOf(maxOrder), maxOrder);
  }

  /** Becomes the zero matrix of this order. */
  reset(order: number): void {
    this.order = order;
    this.rough.discard();
    clear(part(this.values, 0, lengthOf(order)));
  }

  /** With A taken as symmetric. */
  product(): Product {
    const { order } = this;
    const matrix = this.values.byteOffset;
    return (x, y) => kernels.symmetricProduct(y, matrix, x, order);
  }

  /** y = A x, in less time if most of x is 0. */
  multiplySparse(x: Vector, y: Vector): void {
    const held = support(x);
    if (4 * held.length > this.order) this.product()(x.byteOffset, y.byteOffset);
    else
      kernels.sparseSymmetricProduct(
        y.byteOffset,
        this.values.byteOffset,
        x.byteOffset,
        held.byteOffset,
        held.length,
        this.order,
      );
  }

  /** `product` in single precision, given a way to make an L of `LEADING_ROWS` rows such that L'L is most of A. */
  roughProduct(leading: () => Dense): Product {
    return this.rough.product(this.values.byteOffset, this.order, leading);
  }

  /** A += L'R, for an even number of rows. */
  addOuterProducts(left: Dense, right: Dense): void {
    this.rough.follow(left, right);
    kernels.addOuterProducts(
      this.values.byteOffset,
      left.values.byteOffset,
      right.values.byteOffset,
      left.rows,
      this.order,
    );
  }

  /** The row becomes keep * itself + alpha x. */
  updateRow(index: number, keep: number, alpha: number, x: Vector): void {
    this.rough.discard();
    kernels.updateRow(this.values.byteOffset, index, keep, alpha, x.byteOffset);
  }

  updateColumn(index: number, keep: number, alpha: number, x: Vector): void {
    this.rough.discard();
    kernels.updateColumn(this.values.byteOffset, index, keep, alpha, x.byteOffset, this.order);
  }

  /** Becomes A + D B + C D + D E D, where D is the diagonal matrix of d. */
  setBilinear(a: Packed, b: Packed, c: Packed, e: Packed, d: Vector): void {
    this.order = a.order;
    this.rough.discard();
    const [out, pa, pb, pc, pe] = [this, a, b, c, e].map(({ values }) => values.byteOffset);
    kernels.addBilinear(out, pa, pb, pc, pe, d.byteOffset, this.order);
  }
}
