import { inspect } from "node:util";
import { InputError } from "../errors.ts";
import { correlationsBetween } from "../evaluate/generalized-correlations.ts";
import { type IcStatistics, icStatistics as statisticsOf } from "../evaluate/ic-statistics.ts";
import { spearman } from "../evaluate/rank-correlation.ts";
import { jobSchema } from "../job/schema.ts";
import { allocate, scoped, type Vector, vectorOf, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { noiseEdge, robustNoiseEdge } from "../models/noise-bound.ts";
import { byMagnitude, proximateSize, sparsify } from "../models/sparsify.ts";

/** One array for each column. */
type Vectors = readonly ArrayLike<number>[];

/** Refuses what is not an array of numbers. With `gaps`, NaN and null may stand for missing ones. */
function checkArray(values: unknown, name: string, gaps = false): asserts values is ArrayLike<number | null> {
  if (typeof values !== "object" || !Number.isInteger((values as ArrayLike<unknown> | null)?.length))
    throw new InputError(`${name} is not an array. Give an array of numbers.`);
  const items = Array.from(values as ArrayLike<unknown>);
  const wrong = items.findIndex((value) => !(Number.isFinite(value) || (gaps && Number.isNaN(value ?? NaN))));
  if (wrong >= 0) {
    const allowed = gaps ? "finite numbers, with NaN or null for a missing one" : "finite numbers only";
    throw new InputError(`${name}[${wrong}] is ${inspect(items[wrong], { depth: 0 })}. Give ${allowed}.`);
  }
}

function denseOf(vectors: Vectors, name: string, expected?: number): Dense {
  if (!Array.isArray(vectors)) throw new InputError(`${name} is not an array. Give an array of arrays of numbers.`);
  for (const [k, values] of vectors.entries()) checkArray(values, `${name}[${k}]`);
  const length = expected ?? vectors[0]?.length;
  if (!vectors[0]?.length) throw new InputError(`${name} is empty. Give at least one array of numbers.`);
  const dense = new Dense(vectors.length, length);
  vectors.forEach((values, k) => {
    if (values.length !== length)
      throw new InputError(`${name}[${k}] has ${values.length} values, not ${length}. Give arrays of one length.`);
    dense.row(k).set(values);
  });
  return dense;
}

function variancesOf(values: ArrayLike<number>, name: string): Vector {
  checkArray(values, name);
  const variances = vectorOf(values);
  if (variances.every((value) => value >= 0 && value < Infinity) && variances.some((value) => value > 0))
    return variances;
  throw new InputError(
    `${name} must be a positive whole number, or finite variances that are not negative and not all 0.`,
  );
}

/**
 * The largest eigenvalue that pure noise gives a sample covariance matrix: the Marchenko-Pastur edge.
 *
 * @param assets Their number, for a correlation matrix, or the noise variance of each.
 * @param rows Their number or, for the robust bound, the relative variance of each.
 */
export function noiseBound(assets: number | ArrayLike<number>, rows: number | ArrayLike<number>): number {
  const ones = (count: number): Float64Array =>
    new Float64Array(Number.isInteger(count) && count > 0 ? count : 0).fill(1);
  return scoped(() => {
    const byAsset = variancesOf(typeof assets === "number" ? ones(assets) : assets, "assets");
    const byRow = variancesOf(typeof rows === "number" ? ones(rows) : rows, "rows");
    return typeof rows === "number" ? noiseEdge(byAsset, rows) : robustNoiseEdge(byAsset, byRow);
  });
}

/**
 * Each component's loadings with all but the largest set to 0, at unit length.
 *
 * @param loadings One array for each component.
 * @param size A count, or a share of the assets such as `"10%"`.
 */
export function proximateFactors(loadings: Vectors, size: number | string = "10%"): Float64Array[] {
  if (!jobSchema.shape.proximate.safeParse(size).success)
    throw new InputError(`size must be a share such as "10%" or a count such as 8, not ${size}.`);
  return scoped(() => {
    const dense = denseOf(loadings, "loadings");
    return loadings.map((_, k) => {
      const [full, sparse] = [dense.row(k), zeros(dense.columns)];
      if (full.some(Boolean)) sparsify(full, byMagnitude(full), proximateSize(size, dense.columns), 0, sparse);
      return new Float64Array(sparse);
    });
  });
}

/**
 * The cosines of the principal angles between two sets of series, largest first. Square them for the eigenvalues that
 * some papers call by the same name. The series are taken as they are: subtract means first if they should not count.
 */
export function generalizedCorrelations(a: Vectors, b: Vectors): number[] {
  return scoped(() => correlationsBetween(denseOf(a, "a"), denseOf(b, "b", a[0]?.length)));
}

/**
 * Spearman's correlation over the assets that have both values, ties averaged. NaN and null are missing. The IC is NaN
 * under 10 pairs, or if a side is constant.
 */
export function informationCoefficient(
  predictions: ArrayLike<number | null>,
  forwardReturns: ArrayLike<number | null>,
): { count: number; ic: number } {
  checkArray(predictions, "predictions", true);
  checkArray(forwardReturns, "forwardReturns", true);
  if (predictions.length !== forwardReturns.length) {
    throw new InputError(
      `predictions has ${predictions.length} values and forwardReturns ${forwardReturns.length}. Give one of each for every asset.`,
    );
  }
  const withGaps = (values: ArrayLike<number | null>): Vector => {
    const vector = allocate(values.length);
    for (let i = 0; i < values.length; i++) vector[i] = values[i] ?? NaN;
    return vector;
  };
  return scoped(() => spearman(withGaps(predictions), withGaps(forwardReturns)));
}

/** The figures of `ic_summary` for a series of ICs, where NaN and null are missing. `horizon` is the periods that each spans. */
export function icStatistics(series: ArrayLike<number | null>, horizon: number): IcStatistics {
  checkArray(series, "series", true);
  if (!(Number.isInteger(horizon) && horizon >= 1))
    throw new InputError(`horizon must be a whole number from 1, not ${inspect(horizon)}.`);
  return statisticsOf(
    Array.from(series, (value) => value ?? NaN),
    horizon,
  );
}
