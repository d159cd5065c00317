import { allocate, lazy, type Vector, zeros } from "../linalg/arena.ts";
import type { Dense } from "../linalg/dense.ts";
import { average, filled, placeOfLargest, sum } from "../linalg/elements.ts";
import { kernels } from "../linalg/kernels.ts";
import { addScaled, dot, multiply, scale } from "../linalg/vector.ts";
import type { Decomposition } from "./decomposition.ts";
import { noiseEdge, robustNoiseCeiling, robustNoiseEdge } from "./noise-bound.ts";

/** Under this share of the total, a variance is rounding. */
export const NEGLIGIBLE = 1e-12;
/** One minus a leverage counts as at least this. */
const MIN_FREE_SHARE = 0.05;
/** Row variances are shrunk as if this many average assets had been added. */
const PRIOR_ASSETS = 4;
/** A component with more of its variance in one row is that row, and not a factor. */
const WILD_SHARE = 0.5;

/** Single precision is trusted while no row starts at so many times what an average one has left, */
const FLOAT32_CANCELLATION = 100;
/** and while a variance is this far from its bound. */
const FLOAT32_MARGIN = 1e-5;

/** The test of one component against the noise that the components before it leave. */
export interface RobustTest {
  passes: boolean;
  bound(): number;
  /** If it fails: a level over its variance, and at most its bound. */
  level?: number;
  /** Whether rounding to single precision could matter. */
  isDelicate: boolean;
  /** If it failed because it is one wild row: that row's place in the window's ring. */
  wildRow?: number;
}

/** `squares / (1 - leverage)`, which undoes the share of the noise that the fit absorbed. */
function inflated(squares: Vector, leverage: Vector, weight: number): Vector {
  const out = allocate(squares.length);
  kernels.inflate(out, squares, leverage, MIN_FREE_SHARE, weight, out.length);
  return out;
}

/** What is left of the squares of Z along one of its axes, as components are taken off. */
class Leftover {
  readonly squares: Vector;
  readonly leverage: Vector;

  constructor(squares: Vector) {
    this.squares = squares;
    this.leverage = zeros(squares.length);
  }

  /** `shares` sum to 1: how the component's sum of squares is spread along the axis. */
  remove(shares: Vector, sumOfSquares: number): void {
    addScaled(this.squares, -sumOfSquares, shares);
    addScaled(this.leverage, 1, shares);
  }
}

/** Most components are well over or under their bound, and cheap limits on either side then spare finding it. */
function compare(variance: number, assetVariances: Vector, rowVariances: Vector): RobustTest {
  const bound = lazy(() => robustNoiseEdge(assetVariances, rowVariances));
  if (variance > (1 + FLOAT32_MARGIN) * robustNoiseCeiling(assetVariances, rowVariances))
    return { passes: true, bound, isDelicate: false };
  // Rows that are all alike give the lowest edge.
  const lowest = noiseEdge(assetVariances, rowVariances.length);
  const level =
    variance < lowest ? lowest : robustNoiseEdge(assetVariances, rowVariances, (1 - 2 * FLOAT32_MARGIN) * variance);
  return { passes: variance > level, bound, level, isDelicate: Math.abs(variance / level - 1) < FLOAT32_MARGIN };
}

/**
 * Tests the components in order, and ends after the first failure that is not a wild row. No residual matrix is formed:
 * its squares by asset follow from the eigenvalues, and those by row from the scores. `scores` has the scores of the
 * first components, and any more take a pass over the window each.
 */
function testInOrder(parts: Decomposition, variance: number[], scores: Dense, squares: Vector): RobustTest[] {
  const { window, pairs, noiseVariances, drift, penalty } = parts;
  const { rows } = window;
  const [count, assets] = [variance.length, drift.length];
  const [byRow, byAsset] = [new Leftover(squares), new Leftover(scale(rows, noiseVariances))];
  /** The part of the scaled means that lies outside the components so far. */
  const driftLeft = scale(1, drift);
  const total = sum(byAsset.squares);
  const largestRow = squares[placeOfLargest(squares)];
  const tests: RobustTest[] = [];
  for (let k = 0, left = total; k < count && left > NEGLIGIBLE * total; left -= (rows - 1) * variance[k++]) {
    const assetVariances = inflated(byAsset.squares, byAsset.leverage, 1 / (rows - k));
    const rowVariances = inflated(byRow.squares, byRow.leverage, 1);
    addScaled(rowVariances, 1, filled(rows, (average(rowVariances) * PRIOR_ASSETS) / (assets - k)));
    const test = compare(variance[k], assetVariances, rowVariances);
    test.isDelicate ||= rows * largestRow > FLOAT32_CANCELLATION * left;
    tests.push(test);
    if (k === count - 1) break;

    const series = k < scores.rows ? scores.row(k) : window.scores(pairs.vectors.slice(k, 1)).values;
    const sumOfSquares = dot(series, series);
    const shares = scale(1 / (sumOfSquares || 1), multiply(series, series, series), series);
    if (!test.passes) {
      const wildest = placeOfLargest(shares);
      if (shares[wildest] <= WILD_SHARE) break;
      test.wildRow = wildest;
    }
    byRow.remove(shares, sumOfSquares);
    const loadings = pairs.vectors.row(k);
    byAsset.remove(multiply(loadings, loadings), pairs.values[k]);
    if (penalty === 0) continue;
    // RP-PCA's eigenvalues include its penalty on the means, which is no part of Z.
    addScaled(byAsset.squares, rows * penalty, multiply(driftLeft, driftLeft));
    addScaled(driftLeft, -dot(loadings, drift), loadings);
    addScaled(byAsset.squares, -rows * penalty, multiply(driftLeft, driftLeft));
  }
  return tests;
}

/** One for each component up to where the test ends. `expected` is a guess at their number, which affects only speed. */
export function robustTests(parts: Decomposition, variance: number[], expected: number): RobustTest[] {
  const { window, pairs } = parts;
  const vectors = pairs.vectors.slice(0, Math.min(expected, variance.length - 1));
  const { scores, squares } = window.float32ScoresAndSquares(vectors);
  // Single precision may also overflow or underflow.
  if (Math.abs(sum(squares) / (window.rows * sum(parts.noiseVariances)) - 1) < FLOAT32_MARGIN) {
    const tests = testInOrder(parts, variance, scores, squares);
    if (!tests.some(({ isDelicate }) => isDelicate)) return tests;
  }
  return testInOrder(parts, variance, window.scores(vectors), window.rowSquares());
}
