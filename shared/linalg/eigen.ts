import { ConvergenceError } from "../errors.ts";
import { allocate, lazy, scoped, type Vector, vectorOf, zeros } from "./arena.ts";
import { Dense } from "./dense.ts";
import { Lanczos, type RitzValue, ROUNDING } from "./lanczos.ts";
import type { Product } from "./product.ts";
import { addScaled, dot, noise, norm, normalize, scale } from "./vector.ts";

export interface Operator {
  size: number;
  apply: Product;
  /** Prepares a faster product in single precision, given the answer for a similar matrix. */
  float32?(previous: Eigenpairs): Product | undefined;
}

export interface Eigenpairs {
  /** Descending. */
  values: number[];
  /** Orthonormal, one in each row. */
  vectors: Dense;
  /** How many steps a similar matrix will probably need. */
  steps: number;
  /** The residual that single-precision products left when they were last tried, over the eigenvalue. */
  float32Error: number;
}

export interface EigenOptions {
  /** The answer for a similar matrix, to start from. */
  previous?: Eigenpairs;
  /** Of a pair whose value is surely under this, only the value matters. */
  floor?: number;
}

/** The residual allowed, over the eigenvalue. A value's own error is about the square of it. */
const TOLERANCE = 1e-8;
const VALUE_ONLY_TOLERANCE = 1e-4;
/** Single-precision products aim for the first. Their answer stands if an exact one shows that all its residuals are under the second. */
const FLOAT32_TOLERANCE = 1e-7;
const MAX_FLOAT32_ERROR = 3e-7;
/** Residuals add up in a check of several, which may then fail where each alone passes. So long solves make more checks. */
const STEPS_PER_CHECK = 16;
/** Neighbours that must be turned further than this are too close for a correction of the first order. */
const MAX_TURN = 3e-5;
/** How many pairs past those asked for are looked at, as their neighbours. */
const NEIGHBOURS = 3;
/** Noise in a warm start, so that it is not blind to a component that the previous matrix lacked. */
const WARM_NOISE = 3e-3;
/** A step seldom shrinks a residual by more than this. */
const STEP_GAIN = 6;

const stepLimit = (count: number): number => 600 + 10 * count;
const stepsFor = (ratio: number): number => Math.log(ratio) / Math.log(STEP_GAIN);

/** How many times larger than allowed the worst residual is. */
function excess(estimates: RitzValue[], tolerance: number, floor: number, rounding: number): number {
  let worst = 0;
  for (const { value, residual } of estimates) {
    const allowed = (value + residual < floor ? VALUE_ONLY_TOLERANCE : tolerance) * value;
    worst = Math.max(worst, residual === 0 ? 0 : residual / Math.max(allowed, rounding));
  }
  return worst;
}

function verified(lanczos: Lanczos, out: Dense, floor: number, largest: number): number[] {
  const measured = lanczos.refine(lanczos.vectors(out));
  if (!(excess(measured, TOLERANCE, floor, 1e4 * ROUNDING * largest) <= 2)) {
    throw new ConvergenceError("an eigenvector failed the check of its residual.");
  }
  return measured.map(({ value }) => value);
}

/**
 * One Krylov space holds only one direction of a repeated eigenvalue. This searches the rest of the space, from
 * noise, until it has either shown that no copy is there or found one and put it in its place.
 */
function findMissedCopy(operator: Operator, { values, vectors }: Eigenpairs, floor: number, seed: number): boolean {
  const count = values.length;
  const rounding = 10 * ROUNDING * values[0];
  const least = values[count - 1] * (1 + TOLERANCE) + rounding;
  const level = values.findLast((value) => value > least);
  if (level === undefined || count === operator.size) return false;
  const lanczos = new Lanczos(operator.apply, noise(seed, allocate(operator.size)), stepLimit(count), vectors);
  for (;;) {
    lanczos.advanceTo(lanczos.steps + 2 + (lanczos.steps >> 3));
    const [top] = lanczos.estimates(1);
    // Noise has about 1 / size of its squared length along any direction, and under 1e-10 of that once in 100,000 times.
    if (top.value <= least && lanczos.weightAbove(level) < 1e-10 / operator.size) return false;
    if (excess([top], TOLERANCE, floor, rounding) > 1) continue;
    if (top.value <= least) return false;
    const found = new Dense(1, operator.size);
    const [value] = verified(lanczos, found, floor, values[0]);
    let at = count - 1;
    for (; at > 0 && values[at - 1] < value; at--) {
      values[at] = values[at - 1];
      scale(1, vectors.row(at - 1), vectors.row(at));
    }
    values[at] = value;
    scale(1, found.values, vectors.row(at));
    return true;
  }
}

/** Whether a direction that mattered before lies mostly outside the new vectors and their neighbours. */
function lostDirection(previous: Eigenpairs, vectors: Dense, neighbours: () => Dense, floor: number): boolean {
  const mattered = previous.vectors.slice(0, previous.values.findLastIndex((value) => value >= floor) + 1);
  const weightIn = (found: Dense): number => norm(mattered.dots(found).values) ** 2;
  const outside = mattered.rows - weightIn(vectors);
  return outside > 0.5 && outside - weightIn(neighbours()) > 0.5;
}

function startFrom(previous: Eigenpairs | undefined, size: number): Vector {
  const start = normalize(noise(0, allocate(size)));
  if (!previous) return start;
  // The strongest vectors weigh most. They are then found first, and the rounding of their products stays out of the rest.
  const least = previous.values[previous.values.length - 1];
  const weights = previous.values.map((value) => (least > 0 ? Math.min(100, value / least) : 1));
  return previous.vectors.combine(vectorOf(weights), 1, scale(WARM_NOISE, start, start));
}

interface Converged {
  lanczos: Lanczos;
  /** Those asked for, and up to `NEIGHBOURS` more. */
  values: number[];
  /** The vectors of those further values. */
  neighbours(): Dense;
  steps: number;
}

/** Takes steps until the estimated residuals of the first `count` pairs are small enough. */
function iterate(lanczos: Lanczos, count: number, tolerance: number, { previous, floor = 0 }: EigenOptions): Converged {
  for (let target = previous?.steps ?? 2 * count + 8; ;) {
    lanczos.advanceTo(Math.max(target, count));
    const estimates = lanczos.estimates(count + NEIGHBOURS);
    const over = excess(estimates.slice(0, count), tolerance, floor, 10 * ROUNDING * estimates[0].value);
    if (over > 1) {
      target = lanczos.steps + Math.max(Math.ceil(Math.min(stepsFor(over), 20)), lanczos.steps >> 4);
      continue;
    }
    const steps = lanczos.steps - Math.min(lanczos.steps >> 2, Math.floor(stepsFor(1 / over) + 0.5));
    const neighbours = lazy(() => lanczos.vectors(new Dense(estimates.length - count, lanczos.size), count));
    return { lanczos, values: estimates.map(({ value }) => value), neighbours, steps };
  }
}

/** Whether one of the vectors may have a copy that was missed. */
const isSuspect = (
  { lanczos, neighbours }: Converged,
  vectors: Dense,
  { previous, floor = 0 }: EigenOptions,
): boolean => !previous || lanczos.brokeDown || lostDirection(previous, vectors, neighbours, floor);

/** The longest sum of a group of residuals, each over its value, by one exact product for each group. */
function float32ErrorOf({ values, vectors, steps }: Eigenpairs, exact: Product, floor: number): number {
  const groups = Math.min(values.length, Math.max(1, Math.round(steps / STEPS_PER_CHECK)));
  const image = allocate(vectors.columns);
  let worst = 0;
  for (let group = 0; group < groups; group++) {
    const [shares, weights] = [zeros(values.length), zeros(values.length)];
    for (let k = group; k < values.length; k += groups) {
      shares[k] = values[k] < floor ? FLOAT32_TOLERANCE / VALUE_ONLY_TOLERANCE / 10 : 1;
      weights[k] = shares[k] / values[k];
    }
    exact(vectors.combine(weights), image);
    worst = Math.max(worst, norm(vectors.combine(shares, -1, image)));
  }
  return worst;
}

/**
 * Rounding has about 1 / size of its squared length along each other eigenvector, and a small gap magnifies that part.
 * So vectors whose values are close are turned towards each other, by the first-order correction from an exact product.
 * Returns false if they are too close for that.
 */
function separateNeighbours(
  pairs: Eigenpairs,
  { values, neighbours }: Converged,
  exact: Product,
  floor: number,
): boolean {
  const { rows: count, columns: size } = pairs.vectors;
  const safeGap = pairs.float32Error / MAX_FLOAT32_ERROR / Math.sqrt(size);
  const vectorAt = (k: number): Vector => (k < count ? pairs.vectors.row(k) : neighbours().row(k - count));
  for (let k = 0; k < count && values[k] >= floor; k++) {
    let image: Vector | undefined;
    for (let j = k + 1; j < values.length && values[j] > (1 - safeGap) * values[k]; j++) {
      const [own, other] = [vectorAt(k), vectorAt(j)];
      if (!image) {
        image = allocate(size);
        exact(own, image);
        addScaled(image, -values[k], own);
      }
      const turn = dot(other, image) / (values[k] - values[j]);
      if (!(Math.abs(turn) < MAX_TURN)) return false;
      addScaled(other, -turn, addScaled(own, turn, other));
    }
  }
  return true;
}

/** Its `float32Error` is infinite if the products do not converge as the last matrix did, or leave any doubt. */
function solveInFloat32(
  float32: Product,
  exact: Product,
  vectors: Dense,
  previous: Eigenpairs,
  floor: number,
): Eigenpairs {
  const pairs: Eigenpairs = { values: [], vectors, steps: 0, float32Error: Infinity };
  try {
    const lanczos = new Lanczos(float32, startFrom(previous, vectors.columns), 2 * previous.steps + 8);
    const found = iterate(lanczos, vectors.rows, FLOAT32_TOLERANCE, { previous, floor });
    if (isSuspect(found, lanczos.vectors(vectors), { previous, floor })) return pairs;
    pairs.values = found.values.slice(0, vectors.rows);
    pairs.steps = found.steps;
    pairs.float32Error = float32ErrorOf(pairs, exact, floor);
    const isUsable = pairs.float32Error < MAX_FLOAT32_ERROR;
    if (isUsable && !separateNeighbours(pairs, found, exact, floor)) pairs.float32Error = MAX_FLOAT32_ERROR;
  } catch (error) {
    if (!(error instanceof ConvergenceError)) throw error;
  }
  return pairs;
}

function solveExactly(operator: Operator, vectors: Dense, options: EigenOptions): Eigenpairs {
  const { previous, floor = 0 } = options;
  const { pairs, mayLackCopy } = scoped(() => {
    const lanczos = new Lanczos(operator.apply, startFrom(previous, operator.size), stepLimit(vectors.rows));
    const found = iterate(lanczos, vectors.rows, TOLERANCE, options);
    const values = verified(lanczos, vectors, floor, found.values[0]);
    const pairs = { values, vectors, steps: found.steps, float32Error: 0 };
    return { pairs, mayLackCopy: isSuspect(found, vectors, options) };
  });
  for (let seed = 1; mayLackCopy && scoped(() => findMissedCopy(operator, pairs, floor, seed)); seed++);
  return pairs;
}

/** The `count` largest eigenpairs. Every residual is measured; throws `ConvergenceError` if one is too large. */
export function topEigenpairs(operator: Operator, count: number, options: EigenOptions = {}): Eigenpairs {
  const { previous, floor = 0 } = options;
  const vectors = new Dense(count, operator.size);
  // Fading, so that single-precision products are tried again some folds after they failed.
  let float32Error = 0.9 * (previous?.float32Error ?? 0);
  const float32 = previous && previous.float32Error < MAX_FLOAT32_ERROR && operator.float32?.(previous);
  if (float32) {
    const pairs = scoped(() => solveInFloat32(float32, operator.apply, vectors, previous, floor));
    if (pairs.float32Error < MAX_FLOAT32_ERROR) return pairs;
    float32Error = Math.min(pairs.float32Error || Infinity, 3 * MAX_FLOAT32_ERROR);
  }
  return Object.assign(solveExactly(operator, vectors, options), { float32Error });
}
