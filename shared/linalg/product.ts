import { allocate, type Indexes, type Vector, zeros } from "./arena.ts";
import type { Dense } from "./dense.ts";
import { type At, kernels } from "./kernels.ts";

/**
 * y = A x, for a symmetric matrix with no negative eigenvalue. It takes addresses, since making a view takes about as
 * long as a small product does.
 */
export type Product = (x: At, y: At) => void;

/** The product with A'A, for an even number of columns. */
export function normalProduct({ rows, columns, values }: Dense): Product {
  const matrix = values.byteOffset;
  const scratch = allocate(8).byteOffset;
  return (x, y) => {
    kernels.setBytes(y, 0, 8 * columns);
    kernels.normalProduct(y, matrix, x, rows, columns, scratch);
  };
}

/** From the product with A, that with A + weight L'R. */
export function plusOuterProducts(product: Product, weight: number, left: Dense, right = left.values): Product {
  const { rows, columns } = left;
  const l = left.values.byteOffset;
  const r = right.byteOffset;
  const along = allocate(rows).byteOffset;
  return (x, y) => {
    product(x, y);
    kernels.project(along, r, x, rows, columns);
    kernels.combine(y, weight, l, along, rows, columns);
  };
}

/** From the product with A, of this order, that with some of its rows and columns, each times a weight. */
export function restricted(product: Product, order: number, indexes: Indexes, weights: Vector): Product {
  const spread = zeros(order).byteOffset;
  const image = allocate(order).byteOffset;
  const index = indexes.byteOffset;
  const weight = weights.byteOffset;
  const count = indexes.length;
  return (x, y) => {
    kernels.scatter(spread, index, weight, x, count);
    product(spread, image);
    kernels.gather(y, index, weight, image, count);
  };
}
