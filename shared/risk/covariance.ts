import type { Vector } from "../linalg/arena.ts";
import type { Dense } from "../linalg/dense.ts";
import { reciprocal } from "../linalg/elements.ts";
import { solveWith, whitener } from "../linalg/small.ts";
import { dot, multiply } from "../linalg/vector.ts";

/** B'B + diag(specific), where B is `exposures`: factors by assets. */
export interface Covariance {
  exposures: Dense;
  specific: Vector;
}

export function varianceOf({ exposures, specific }: Covariance, weights: Vector): number {
  const exposure = exposures.project(weights);
  return dot(exposure, exposure) + dot(multiply(weights, weights), specific);
}

/** The inverse of the covariance times x, by Woodbury's identity. For x all 1, these are minimum-variance weights. */
export function solveCovariance({ exposures, specific }: Covariance, x: Vector): Vector {
  const precision = reciprocal(specific);
  const weighted = exposures.timesDiagonal(precision);
  const inner = weighted.dots(exposures);
  for (let k = 0; k < inner.rows; k++) inner.values[k * (inner.rows + 1)] += 1;
  return weighted.combine(solveWith(whitener(inner), weighted.project(x)), -1, multiply(x, precision));
}
