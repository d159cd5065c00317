import { allocate, type Indexes, type Vector, zeros } from "./arena.ts";
import type { Dense } from "./dense.ts";
import { type At, kernels } from "./kernels.ts";

/**
 * y = A x, for a symmetric matrix with no negative eigenvalue. One that wraps another looks up its arrays' addresses
 * once, since that takes about as long as a small product does.
 */
export type Product = (x: At, y: At) => void;

/** The product with A'A, for an even number of columns. */
export function normalProduct({ rows, columns, values }: Dense): Product {
  const scratch = allocate(8);
  return (x, y) => {
    kernels.setBytes(y, 0, 8 * columns);
    kernels.normalProduct(y, values, x, rows, columns, scratch);
  };
}

/** From the product with A, that with A + weight L'R. */
export function plusOuterProducts(product: Product, weight: number, left: Dense, right = left.values): Product {
  const [l, r, along] = [left.values.byteOffset, right.byteOffset, allocate(left.rows).byteOffset];
  return (x, y) => {
    product(x, y);
    kernels.project(along, r, x, left.rows, left.columns);
    kernels.combine(y, weight, l, along, left.rows, left.columns);
  };
}

/** From the product with A, of this order, that with some of its rows and columns, each times a weight. */
export function restricted(product: Product, order: number, indexes: Indexes, weights: Vector): Product {
  const [spread, image] = [zeros(order).byteOffset, allocate(order).byteOffset];
  const [index, weight, count] = [indexes.byteOffset, weights.byteOffset, indexes.length];
  return (x, y) => {
    kernels.scatter(spread, index, weight, x, count);
    product(spread, image);
    kernels.gather(y, index, weight, image, count);
  };
}
