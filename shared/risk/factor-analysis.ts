// Factor analysis by a fixed number of subspace iterations. Each round weighs an asset by the inverse of the specific
// variance that the round before left it, so that a bond counts as much as a stock. The start is seeded and nothing is
// carried from fold to fold, so a forecast depends on its window alone.

import { allocate, type Vector, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, reciprocal, sum } from "../linalg/elements.ts";
import { principalAxes, whitener } from "../linalg/small.ts";
import { addScaled, dot, multiply, noise, scale } from "../linalg/vector.ts";
import { recentWeights } from "./variances.ts";

export interface Factors {
  /** Of the rows. They add up to 1. */
  weights: Vector;
  /** Factors by rows: uncorrelated, and of variance 1, under those weights. The strongest is first. */
  returns: Dense;
  /** Factors by assets: the portfolios that have those returns, and each asset's slopes on them. */
  portfolios: Dense;
  exposures: Dense;
  /** By asset: what its residual variance is multiplied by, since it helped to fit itself. */
  inflation: Vector;
  /** By factor: the share of its variance that is not its portfolio's specific risk, and how much of that will last. */
  common: number[];
  lasting: number[];
}

const ROUNDS = 5;
/** No asset weighs more than one with this share of its variance specific, or it would become a factor by itself. */
const LEAST_SPECIFIC = 0.002;
const LEAST_FREEDOM = 0.05;

/** Recent rows count more, and wild ones less. */
function rowWeights(squares: Dense, halfLife: number): Vector {
  const sizes = squares.project(filled(squares.columns, 1));
  const weights = multiply(
    recentWeights(squares.rows, halfLife),
    reciprocal(addScaled(filled(sizes.length, sum(sizes) / sizes.length), 1, sizes)),
  );
  return scale(1 / sum(weights), weights);
}

/**
 * A sample eigenvector is partly noise. Given its eigenvalue over the noise's, this is the share of its excess
 * variance that it will have out of sample (Donoho, Gavish and Johnstone, 2018). `ratio` is assets over rows.
 */
function lastingShare(eigenvalue: number, ratio: number): number {
  if (!(eigenvalue > (1 + Math.sqrt(ratio)) ** 2)) return 0;
  const middle = eigenvalue + 1 - ratio;
  const spike = (middle + Math.sqrt(middle ** 2 - 4 * eigenvalue)) / 2 - 1;
  return (spike - ratio / spike) / (1 + ratio / spike) / (eigenvalue - 1);
}

/** `z` is rows by assets, and `present` is 1 where it has a value. There may be fewer factors than `count`. */
export function findFactors(z: Dense, present: Dense, count: number, halfLife: number): Factors {
  const squares = z.squared();
  const weights = rowWeights(squares, halfLife);
  // A gap counts 0, so sums over rows are scaled up to the whole window.
  const toWhole = reciprocal(present.combine(weights));
  const total = multiply(squares.combine(weights), toWhole);
  let specific = total;
  let next = new Dense(count, z.columns, noise(0, allocate(count * z.columns)));
  for (let round = 1; ; round++) {
    const scores = z.dots(next).transpose();
    const weighted = scores.timesDiagonal(weights);
    const unit = whitener(weighted.dots(scores));
    const slopes = unit.times(weighted).times(z).timesDiagonal(toWhole);
    const precision = reciprocal(specific);
    const { axes, values } = principalAxes(slopes.timesDiagonal(precision).dots(slopes));
    const exposures = axes.times(slopes);

    const explained = exposures.squared();
    const leverage = multiply(explained.combine(reciprocal(values)), precision);
    const rowsLeft = 1 - axes.rows / z.rows;
    const inflation = vectorOf(leverage.map((own) => 1 / (Math.max(LEAST_FREEDOM, 1 - own) * rowsLeft)));
    const left = multiply(explained.combine(filled(axes.rows, 1), -1, scale(1, total)), inflation);
    specific = vectorOf(left.map((own, i) => Math.max(own, LEAST_SPECIFIC * total[i])));
    if (round < ROUNDS) {
      next = exposures.timesDiagonal(reciprocal(specific));
      for (let k = 0; k < next.rows; k++) scale(1 / values[k], next.row(k), next.row(k));
      continue;
    }
    const mix = axes.times(unit);
    const portfolios = mix.times(next);
    const noiseShares = Array.from(portfolios.squared().project(specific));
    const ratio = z.columns * dot(weights, weights);
    return {
      weights,
      returns: mix.times(scores),
      portfolios,
      exposures,
      inflation,
      common: noiseShares.map((share) => Math.max(0, 1 - share)),
      lasting: noiseShares.map((share) => lastingShare(1 / share, ratio)),
    };
  }
}
