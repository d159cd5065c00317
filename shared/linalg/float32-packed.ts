import { allocate, allocateSingles, part, type Vector } from "./arena.ts";
import { Dense } from "./dense.ts";
import { type At, kernels } from "./kernels.ts";
import { type Product, plusOuterProducts } from "./product.ts";
import { scale } from "./vector.ts";

export const LEADING_ROWS = 4;
/** Each slows every product a little. With more, a new copy is cheaper. */
const MAX_ROWS = LEADING_ROWS + 6;

/**
 * A packed matrix A as a single-precision copy plus L'R. Rounding is in proportion to the entries, so the first
 * `LEADING_ROWS` of L and R hold most of A. The others are outer products that were added after the copy was made.
 */
export class Float32Packed {
  private readonly copy: At;
  private readonly left: Vector;
  private readonly right: Vector;
  /** Of L and R; 0 while there is no copy. */
  private rows = 0;

  constructor(maxLength: number, maxOrder: number) {
    this.copy = allocateSingles(maxLength);
    [this.left, this.right] = [allocate(MAX_ROWS * maxOrder), allocate(MAX_ROWS * maxOrder)];
  }

  /** Call on any change to A but those given to `follow`. */
  discard(): void {
    this.rows = 0;
  }

  /** A has had L'R added. */
  follow(left: Dense, right: Dense): void {
    if (this.rows > 0 && this.rows + left.rows <= MAX_ROWS) this.append(left, right);
    else this.discard();
  }

  /** A x. `leading` gives an L such that L'L is most of A. */
  product(matrix: At, order: number, leading: () => Dense): Product {
    const { copy } = this;
    const scratch = allocate(2 * order);
    if (this.rows === 0) {
      const rows = leading();
      kernels.demote(scratch, 16, rows.values, LEADING_ROWS * order);
      kernels.demotePacked(copy, matrix, rows.values, scratch, order);
      this.append(rows, rows);
    }
    const single: Product = (x, y) => kernels.singleSymmetricProduct(y, copy, x, order, scratch);
    return plusOuterProducts(single, 1, new Dense(this.rows, order, this.left), this.right);
  }

  private append({ rows, columns, values }: Dense, right: Dense): void {
    scale(1, values, part(this.left, this.rows * columns, values.length));
    scale(1, right.values, part(this.right, this.rows * columns, values.length));
    this.rows += rows;
  }
}
