import type { Vector } from "../linalg/arena.ts";
import { gramSolver } from "../linalg/cholesky.ts";
import type { Dense } from "../linalg/dense.ts";
import { filled, presence, zeroGaps } from "../linalg/elements.ts";
import { whitener } from "../linalg/small.ts";

/** Least squares across the assets that have a value. */
export interface CrossSectionFit {
  /** Combinations of the exposures, one in each row, that are orthonormal over those assets and 0 on the others. */
  basis: Dense;
  /** For each row of the basis, its coefficients on the exposures. */
  mix: Dense;
}

/** `exposures` has one kind in each row. `values` says, by its gaps, which assets take no part. */
export function fitCrossSection(exposures: Dense, values: Vector): CrossSectionFit {
  const seen = withoutGaps(exposures, values);
  const mix = whitener(seen.dots(seen));
  return { basis: mix.times(seen), mix };
}

const withoutGaps = (exposures: Dense, values: Vector): Dense => exposures.timesDiagonal(presence(values));

/** The slopes of returns on exposures, one kind in each row, across the assets that have a return. */
export function regress(exposures: Dense, returns: Vector): Vector {
  const x = withoutGaps(exposures, returns);
  return gramSolver(x)(x.project(zeroGaps(returns)));
}

/** The weight of each asset's own value in its fitted value, given an orthonormal basis. */
export function leverageOf(basis: Dense): Vector {
  return basis.squared().combine(filled(basis.rows, 1));
}

/** The part of the values that lies along an orthonormal basis. */
export const along = (basis: Dense, values: Vector): Vector => basis.combine(basis.project(zeroGaps(values)));
