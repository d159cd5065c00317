// Variances that follow recent rows, and that borrow from their peers where they rest on few.

import { allocate, type Vector, vectorOf } from "../linalg/arena.ts";
import type { Dense } from "../linalg/dense.ts";
import { filled, reciprocal } from "../linalg/elements.ts";
import { addScaled, multiply, scale } from "../linalg/vector.ts";

export const decayOf = (halfLife: number): number => 0.5 ** (1 / halfLife);

/** The weight of each row in an exponential average that ends on the last. They add up to less than 1. */
export function recentWeights(rows: number, halfLife: number): Vector {
  const decay = decayOf(halfLife);
  return vectorOf(Array.from({ length: rows }, (_, row) => (1 - decay) * decay ** (rows - 1 - row)));
}

/**
 * For each column of `squares`, its mean over the window and a forecast: `share` of the way from that mean to the
 * exponential average. `present` is 1 where there is a value. Without it, there is one everywhere.
 */
export function forecastVariances(
  squares: Dense,
  halfLife: number,
  share: number,
  present?: Dense,
): { mean: Vector; next: Vector } {
  const [ones, weights] = [filled(squares.rows, 1), recentWeights(squares.rows, halfLife)];
  const totalOf = (x: Vector): Vector =>
    present?.combine(x) ??
    filled(
      squares.columns,
      x.reduce((a, b) => a + b),
    );
  const mean = multiply(squares.combine(ones), reciprocal(totalOf(ones)));
  const excess = addScaled(squares.combine(weights), -1, multiply(totalOf(weights), mean));
  return { mean, next: addScaled(scale(1, mean), share, excess) };
}

/** The variance of the logarithm of a mean of n squared returns is about this over n, given their fat tails. */
const LOG_NOISE = 4;

/** Each variance, given how many rows it rests on, pulled toward those of `peers` as far as their spread allows. */
export function shrunkVariances(variances: Vector, counts: ArrayLike<number>, peers: number[]): Vector {
  const logs = peers.map((asset) => Math.log(variances[asset]));
  const centre = logs.reduce((a, b) => a + b, 0) / logs.length;
  // One imagined peer keeps the spread from vanishing where there are few.
  const spread = logs.reduce((total, log) => total + (log - centre) ** 2, 1) / logs.length;
  const [shrunk, typical] = [allocate(variances.length), Math.exp(centre)];
  for (let asset = 0; asset < shrunk.length; asset++) {
    const count = counts[asset];
    const trust = spread / (spread + LOG_NOISE / count);
    // The logarithm of a mean of few squares is too low by about 1 / n, and without a bound if they are all 0.
    const own = Math.log(variances[asset] + (0.05 * typical) / count ** 3) + 1 / count;
    shrunk[asset] = Math.exp(centre + trust * (own - centre) + ((1 - trust) * spread) / 2);
  }
  return shrunk;
}
