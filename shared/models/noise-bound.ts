import { ConvergenceError } from "../errors.ts";
import { scoped, type Vector, zeros } from "../linalg/arena.ts";
import { average, filled, placeOfLargest, sum } from "../linalg/elements.ts";
import { kernels } from "../linalg/kernels.ts";
import { scale } from "../linalg/vector.ts";

/** The inverse of f(x) = sum(d / (x - d)) / count beyond the largest d, where f falls from infinity to 0. */
class Resolvent {
  /** Set by `solve`: the root, and the first and second derivatives of its logarithm by that of the level. */
  x = 0;
  readonly derivatives = zeros(2);
  private logLevel = 0;
  private readonly largest: number;
  private readonly d: Vector;
  private readonly count: number;

  constructor(d: Vector, count: number) {
    this.d = d;
    this.count = count;
    this.largest = d[placeOfLargest(d)];
  }

  solve(logLevel: number): void {
    const { d, derivatives, largest } = this;
    const level = this.count * Math.exp(logLevel);
    // From the last root or, by Jensen's inequality, from the left of this one.
    const guess = this.x * Math.exp(derivatives[0] * (logLevel - this.logLevel)) || sum(d) * (1 / level + 1 / d.length);
    this.x = kernels.invertResolvent(derivatives, d, d.length, largest, level, guess);
    this.logLevel = logLevel;
  }
}

/**
 * The upper edge of the spectrum of Z'Z / rows when entry (t, i) is independent noise of variance r[t] d[i]. It is the
 * least value of t x y over t > 0, where x and y solve sum(d / (x - d)) / rows = t = mean(r / (y - r)).
 */
function edge(assetVariances: Vector, rowVariances: Vector, rows: number, enough = 0): number {
  const assets = new Resolvent(assetVariances, rows);
  const times = new Resolvent(rowVariances, rowVariances.length);
  // Newton's method on log t, never past the middle of its bracket. The start is the answer for equal variances.
  let logLevel = 0.5 * Math.log(assetVariances.length / rows);
  let low = -Infinity;
  let high = Infinity;
  for (let tries = 0; tries < 200; tries++) {
    assets.solve(logLevel);
    times.solve(logLevel);
    const value = Math.exp(logLevel) * assets.x * times.x;
    if (value < enough) return value;
    const slope = 1 + assets.derivatives[0] + times.derivatives[0];
    const curvature = assets.derivatives[1] + times.derivatives[1];
    // This near the bottom, the rest of the way down is that of a parabola.
    const rest = Math.abs(slope) < 3e-4 * curvature ? slope ** 2 / curvature / 2 : 0;
    if (rest > 0 || slope === 0 || high - low < 1e-9) return value * Math.exp(-rest);
    if (slope > 0) high = logLevel;
    else low = logLevel;
    const step = curvature > 0 ? Math.abs(slope) / curvature : Infinity;
    logLevel -= Math.sign(slope) * Math.min(step, 1.5, (high - low) / 2);
  }
  throw new ConvergenceError("its noise bound did not converge.");
}

/** The Marchenko-Pastur edge for noise with these variances by asset: (1 + sqrt(N / rows))^2 if all are 1. */
export function noiseEdge(assetVariances: Vector, rows: number): number {
  return scoped(() => edge(assetVariances, filled(1, 1), rows));
}

/**
 * The edge when some rows are wilder than others. Only the proportions of `rowVariances` matter. The search comes from
 * above, and stops early at any value under `enough`.
 */
export function robustNoiseEdge(assetVariances: Vector, rowVariances: Vector, enough = 0): number {
  const rows = rowVariances.length;
  return scoped(() => edge(assetVariances, scale(1 / average(rowVariances), rowVariances), rows, enough));
}

/**
 * Never under `robustNoiseEdge`, and far cheaper: the norm of A G B, for a matrix G of standard normal noise, is at most
 * |A| |B|_F + |A|_F |B| (Chevet's inequality).
 */
export function robustNoiseCeiling(assetVariances: Vector, rowVariances: Vector): number {
  const wildest = rowVariances[placeOfLargest(rowVariances)] / sum(rowVariances);
  return (Math.sqrt(assetVariances[placeOfLargest(assetVariances)]) + Math.sqrt(wildest * sum(assetVariances))) ** 2;
}
