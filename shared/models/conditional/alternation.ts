// Instrumented PCA (Kelly, Pruitt and Su, 2019). G is held transposed, a component in each row.

import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { type Vector, vectorOf } from "../../linalg/arena.ts";
import { gramSolver, type Regressions } from "../../linalg/cholesky.ts";
import { Dense } from "../../linalg/dense.ts";
import { topEigenpairs } from "../../linalg/eigen.ts";
import { kernels } from "../../linalg/kernels.ts";
import type { Product } from "../../linalg/product.ts";
import { whitener } from "../../linalg/small.ts";
import { addScaled, dot, norm, normalize, scale } from "../../linalg/vector.ts";

export interface Solution {
  /** Orthonormal rows, each with its largest entry positive. Fewer than were asked for if Z'r spans fewer. */
  loadings: Dense;
  /** `components × rows`: orthogonal, and descending in their sums of squares. */
  factors: Dense;
  converged: boolean;
}

/** The size of the G step, over that of G, at which it has settled. */
const TOLERANCE = 1e-9;
const MAX_ALTERNATIONS = 1000;
/** How many past steps the acceleration learns from. */
const MEMORY = 12;
/** Under this share of the largest, an eigenvalue or a loss of fit is rounding. */
const NEGLIGIBLE = 1e-12;

/** The eigenvectors, one in each row and largest first, whose values are not rounding. */
function significant(values: number[], vectors: Dense): Dense {
  return vectors.slice(0, values.filter((value) => value > NEGLIGIBLE * values[0]).length);
}

/** At most `count` of the `significant` eigenvectors of a Gram matrix. */
function leadingDirections(gram: Dense, count: number): Dense {
  const { rows: size, values: matrix } = gram;
  const apply: Product = (x, y) => kernels.project(y, matrix, x, size, size);
  const { values, vectors } = topEigenpairs({ size, apply }, Math.min(count, size));
  return significant(values, vectors);
}

/** The rotation, in rows, that makes these factors orthogonal and descending. */
function principalAxes(factors: Dense): Dense {
  const { rows, values } = factors.dots(factors);
  const eigen = new EigenvalueDecomposition(Matrix.from1DArray(rows, rows, [...values]), { assumeSymmetric: true });
  const vectors = vectorOf(eigen.eigenvectorMatrix.transpose().flipColumns().to1DArray());
  return significant(eigen.realEigenvalues.reverse(), new Dense(rows, rows, vectors));
}

/** Gram-Schmidt on the rows, in place. */
function orthonormalize(vectors: Dense): Dense {
  for (let k = 0; k < vectors.rows; k++) {
    const [row, earlier] = [vectors.row(k), vectors.slice(0, k)];
    normalize(earlier.combine(earlier.project(row), -1, row));
  }
  return vectors;
}

/** A past move of G, and the fall in the gradient that came with it. */
interface Secant {
  move: Vector;
  fall: Vector;
  curvature: number;
}

/** The two loops of L-BFGS (Nocedal, 1980): the `plain` step for a gradient, corrected by what past steps showed. */
function accelerated(gradient: Vector, secants: Secant[], plain: (gradient: Vector) => Vector): Vector {
  if (secants.length === 0) return plain(gradient);
  const [{ move, fall, curvature }, ...older] = secants;
  const along = dot(move, gradient) / curvature;
  const step = accelerated(addScaled(vectorOf(gradient), -along, fall), older, plain);
  return addScaled(step, along - dot(fall, step) / curvature, move);
}

/**
 * Alternates, with G in place. The factor step is exact. The G step solves its normal equations with the window's mean
 * Z'Z for each row's own, which makes them F'F ⊗ Z'Z and spares building them. Their right side is exact, so the steps
 * end where plain alternating least squares does. A step that would fit worse is halved.
 */
function iterate(regressions: Regressions, loadings: Dense, inverse: Dense, limit: number): Omit<Solution, "loadings"> {
  const { rows, columns, values } = loadings;
  const secants: Secant[] = [];
  let now = regressions.solveInSpan(loadings);
  for (let left = limit; left > 0;) {
    const solve = gramSolver(now.solutions);
    const plain = (gradient: Vector): Vector => {
      const step = inverse.dots(new Dense(rows, columns, gradient));
      for (let i = 0; i < columns; i++) solve(step.row(i));
      return scale(regressions.length, step.transpose().values);
    };
    if (norm(plain(now.gradient.values)) <= TOLERANCE * norm(values))
      return { factors: now.solutions, converged: true };
    const move = accelerated(now.gradient.values, secants, plain);
    // Only the span of G matters, and a longer move would barely turn it further.
    scale(Math.min(1, norm(values) / norm(move) / Math.sqrt(rows)), move, move);
    addScaled(values, 1, move);
    let next = regressions.solveInSpan(loadings);
    while (--left > 0 && !(next.explained >= (1 - NEGLIGIBLE) * now.explained)) {
      addScaled(values, -1, scale(0.5, move, move));
      next = regressions.solveInSpan(loadings);
    }
    const fall = addScaled(now.gradient.values, -1, next.gradient.values);
    const curvature = dot(move, fall);
    if (curvature > 0) secants.unshift({ move, fall, curvature });
    secants.length = curvature > 0 ? Math.min(secants.length, MEMORY) : 0;
    now = next;
  }
  return { factors: now.solutions, converged: false };
}

/** The G and factors that minimize the sum over rows of |r - Z G f|^2. */
export function alternate(regressions: Regressions, count: number, limit = MAX_ALTERNATIONS): Solution {
  const { length, order } = regressions;
  const { w, xx } = regressions.pooled();
  // Collinear characteristics leave G free in some directions. This has none of them, so G never gains any.
  const whiteRows = whitener(w);
  const white = whiteRows.transpose();
  if (norm(xx.values) === 0) return { loadings: new Dense(0, order), factors: new Dense(0, length), converged: true };
  // The answer if Z'Z were the same on every row.
  const found = orthonormalize(leadingDirections(whiteRows.dots(xx).dots(whiteRows), count).dots(white));
  const { factors: skewed, converged } = iterate(regressions, found, white.dots(white), limit);
  const basis = orthonormalize(new Dense(found.rows, order, vectorOf(found.values)));
  const solutions = basis.dots(found).times(skewed);
  const rotation = principalAxes(solutions);
  const [loadings, factors] = [rotation.times(basis), rotation.times(solutions)];
  for (let k = 0; k < loadings.rows; k++) {
    const row = loadings.row(k);
    // Of entries that are equal but for rounding, the first decides.
    const largest = row.reduce((best, value) => (Math.abs(value) > Math.abs(best) + 1e-6 ? value : best));
    if (largest < 0) for (const values of [row, factors.row(k)]) scale(-1, values, values);
  }
  return { loadings, factors, converged };
}
