// Exposures of assets with a short or broken history: a regression on the factors' returns over the rows that they
// have, with their peers' exposures as the prior.

import { part, scoped, type Vector, vectorOf } from "../linalg/arena.ts";
import { gramSolver } from "../linalg/cholesky.ts";
import { Dense } from "../linalg/dense.ts";
import { average, pick, support } from "../linalg/elements.ts";
import { addScaled, dot, multiply, scale } from "../linalg/vector.ts";
import type { Factors } from "./factor-analysis.ts";

export interface Posterior {
  /** By factor: the exposure, and its variance. */
  exposures: number[];
  doubt: number[];
  /** How many of the asset's rows the regression used up. */
  fitted: number;
}

/** Returns a function of an asset's standardized returns, and of 1 on the rows that have one. */
export function shortHistoryFitter({ returns, exposures }: Factors): (z: Vector, present: Vector) => Posterior {
  const count = returns.rows;
  const rows = Array.from({ length: count }, (_, k) => exposures.row(k));
  const means = vectorOf(rows.map(average));
  const spreads = rows.map((row, k) => Math.max(1e-6, dot(row, row) / row.length - means[k] ** 2));
  // The usual specific variance of a standardized return.
  const noise = Math.max(0.01, 1 - dot(exposures.values, exposures.values) / exposures.columns);
  return (z, present) =>
    scoped(() => {
      const seen = support(present);
      // The prior enters as one more observation for each factor.
      const design = Dense.zeros(count, seen.length + count);
      const information = spreads.map((spread, k) => {
        const own = pick(returns.row(k), seen, 0, part(design.row(k), 0, seen.length));
        design.row(k)[seen.length + k] = Math.sqrt(noise / spread);
        return (dot(own, own) * spread) / noise;
      });
      const surprise = multiply(returns.combine(means, -1, scale(1, z)), present);
      return {
        exposures: Array.from(addScaled(gramSolver(design)(returns.project(surprise)), 1, means)),
        doubt: spreads.map((spread, k) => spread / (1 + information[k])),
        fitted: information.reduce((total, gained) => total + gained / (1 + gained), 0),
      };
    });
}
