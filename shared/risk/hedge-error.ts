// An optimizer hedges the market with betas that will not last. This measures how much risk that hides, by holding out
// rows of the window, and moves as much from the market's factor to one that no fully invested portfolio can hedge.
// It pulls betas toward one: far for stocks, and hardly at all where the safest portfolio is bills.

import { scoped, type Vector, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, reciprocal, sum } from "../linalg/elements.ts";
import { whitener } from "../linalg/small.ts";
import { addScaled, dot, multiply, scale } from "../linalg/vector.ts";
import { type Covariance, solveCovariance, varianceOf } from "./covariance.ts";
import type { Factors } from "./factor-analysis.ts";

const BLOCKS = 4;
const LEAST_BLOCK_ROWS = 3;
/** Held-out rows come with their volatilities known. An optimizer also seeks out the errors in a forecast of those. */
const VOLATILITY_ERROR = 1.1;
/** The shared factor takes at most this share of the equal-weighted portfolio's variance. */
const MOST_SHARED = 0.5;

/** Sums over rows: of products of factors, of factors with assets, and of the assets' squares. */
type Sums = [gram: Dense, cross: Dense, squares: Dense];

/** The model as it would be from some rows alone, with the factors as they are. */
function refitted([gram, cross, squares]: Sums, rows: number, { inflation, common, lasting }: Factors): Covariance {
  const unit = whitener(gram);
  const whitened = unit.times(cross);
  const slopes = unit.transpose().times(whitened);
  const left = whitened.squared().combine(filled(unit.rows, 1), -1, scale(1, squares.values));
  const specific = scale(1 / rows, multiply(left, inflation));
  const variances = common.map((share, k) => (share * gram.values[k * (gram.rows + 1)]) / rows);
  slopes.squared().combine(vectorOf(variances.map((variance, k) => variance * (1 - lasting[k]))), 1, specific);
  for (let k = 0; k < slopes.rows; k++) scale(Math.sqrt(variances[k] * lasting[k]), slopes.row(k), slopes.row(k));
  return { exposures: slopes, specific: vectorOf(specific.map((variance) => Math.max(variance, 1e-5))) };
}

/**
 * The variance of the minimum-variance portfolio on rows that it was not fitted on, over its forecast. `z` is the
 * returns that the factors were found from, and `volatility` what they were divided by.
 */
export function heldOutRatio(z: Dense, volatility: Vector, factors: Factors): number {
  const size = Math.floor(z.rows / BLOCKS);
  if (size < LEAST_BLOCK_ROWS) return 1;
  const byRow = factors.returns.transpose();
  const blocks = Array.from({ length: BLOCKS }, (_, block) => {
    const start = z.rows - (block + 1) * size;
    const [rows, own] = [z.slice(start, size), byRow.slice(start, size).transpose()];
    const sums: Sums = [
      own.dots(own),
      own.times(rows),
      new Dense(1, z.columns, rows.squared().combine(filled(size, 1))),
    ];
    return { rows, sums };
  });
  const budget = reciprocal(volatility);
  const ratios = blocks.map(({ rows, sums }) =>
    scoped(() => {
      const others = sums.map((own, kind) => {
        const total = Dense.zeros(own.rows, own.columns);
        for (const block of blocks) if (block.sums !== sums) addScaled(total.values, 1, block.sums[kind].values);
        return total;
      });
      const weights = solveCovariance(refitted(others as Sums, (BLOCKS - 1) * size, factors), budget);
      const earned = rows.project(weights);
      return dot(earned, earned) / size / dot(weights, budget);
    }),
  );
  return (VOLATILITY_ERROR * ratios.reduce((a, b) => a + b)) / BLOCKS;
}

/**
 * Multiplies the least variance of a fully invested portfolio of the model's assets by about `ratio`, and leaves that
 * of the equal-weighted one as it is. `measured` is the model of the assets that the ratio is for. The last row of
 * `exposures` is to be the shared factor.
 */
export function addSharedFactor(exposures: Dense, measured: Covariance, ratio: number, sharers: Vector): void {
  const count = measured.specific.length;
  const equal = filled(count, 1 / count);
  const least = 1 / sum(solveCovariance(measured, filled(count, 1)));
  const variance = Math.min(Math.max(0, ratio - 1) * least, MOST_SHARED * varianceOf(measured, equal));
  const [factors, market] = [exposures.slice(0, exposures.rows - 1), measured.exposures.project(equal)];
  const ofMarket = dot(market, market);
  if (ofMarket > 0) {
    const betas = factors.combine(market, 1 / ofMarket);
    const cut = 1 - Math.sqrt(Math.max(0, 1 - variance / ofMarket));
    for (let k = 0; k < factors.rows; k++) addScaled(factors.row(k), -cut * market[k], betas);
  }
  scale(Math.sqrt(variance), sharers, exposures.row(factors.rows));
}
