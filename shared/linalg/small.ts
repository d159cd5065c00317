// Algebra on matrices of a few rows, such as one for each component.
import { allocate, type Vector, vectorOf } from "./arena.ts";
import { Dense } from "./dense.ts";
import { filled, placeOfLargest } from "./elements.ts";
import { kernels } from "./kernels.ts";
import { scale } from "./vector.ts";

/** A direction with under this share of the largest one's sum of squares is a linear dependence. */
const DEPENDENT = 1e-12;

/** One for each row, in no order. The rows become right singular vectors, each times its value. */
function decompose({ rows, columns, values }: Dense): Vector {
  const lengths = allocate(rows);
  kernels.orthogonalizeRows(values, lengths, rows, columns);
  return lengths;
}

/** Largest first. The matrix is overwritten. */
export function singularValues(matrix: Dense): number[] {
  return Array.from(decompose(matrix).sort().reverse().subarray(0, matrix.columns));
}

/** The eigenvectors, in rows, of a Gram matrix, and its eigenvalues. They descend, and dependent directions are left out. */
export function principalAxes(gram: Dense): { axes: Dense; values: Vector } {
  const root = whitener(gram);
  const sizes = root.squared().project(filled(root.columns, 1));
  const order = [...sizes.keys()].sort((a, b) => sizes[a] - sizes[b]);
  const axes = new Dense(root.rows, root.columns);
  for (const [at, k] of order.entries()) scale(sizes[k] ** -0.5, root.row(k), axes.row(at));
  return { axes, values: vectorOf(order.map((k) => 1 / sizes[k])) };
}

/** The shortest x that best solves G x = b, given the `whitener` of G. */
export const solveWith = (root: Dense, b: Vector): Vector => root.combine(root.project(b));

/**
 * For the Gram matrix G of some vectors, a matrix T with one row for each independent direction, such that T combines
 * them into orthonormal ones. T'T is the pseudo-inverse of G.
 */
export function whitener(gram: Dense): Dense {
  const out = new Dense(gram.rows, gram.rows, scale(1, gram.values));
  const values = decompose(out);
  const least = DEPENDENT * values[placeOfLargest(values)];
  let rank = 0;
  for (let k = 0; k < gram.rows; k++) if (values[k] > least) scale(values[k] ** -1.5, out.row(k), out.row(rank++));
  return out.slice(0, rank);
}
