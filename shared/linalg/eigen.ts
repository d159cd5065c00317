import { ConvergenceError } from "../errors.ts";
import { allocate, scoped, type Vector, vectorOf } from "./arena.ts";
import { Dense } from "./dense.ts";
import { filled } from "./elements.ts";
import { type Estimate, Lanczos, ROUNDING } from "./lanczos.ts";
import type { Product } from "./product.ts";
import { dot, noise, norm, normalize, scale } from "./vector.ts";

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
  /** The least distance from a value that matters to the next, over that value. */
  gap: number;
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
/** Noise in a warm start, so that it is not blind to a component that the previous matrix lacked. */
const WARM_NOISE = 3e-3;
/** A step seldom shrinks a residual by more than this. */
const STEP_GAIN = 6;

const stepLimit = (count: number): number => 600 + 10 * count;
const stepsFor = (ratio: number): number => Math.log(ratio) / Math.log(STEP_GAIN);

/** How many times larger than allowed the worst residual is. */
function excess(estimates: Estimate[], tolerance: number, floor: number, rounding: number): number {
  let worst = 0;
  for (const { value, residual } of estimates) {
    const allowed = (value + residual < floor ? VALUE_ONLY_TOLERANCE : tolerance) * value;
    worst = Math.max(worst, residual === 0 ? 0 : residual / Math.max(allowed, rounding));
  }
  return worst;
}

function verified(lanczos: Lanczos, out: Dense, tolerance: number, floor: number, largest: number): number[] {
  const measured = lanczos.extract(out, tolerance === TOLERANCE);
  if (!(excess(measured, tolerance, floor, 1e4 * ROUNDING * largest) <= 2)) {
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
    const [value] = verified(lanczos, found, TOLERANCE, floor, values[0]);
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

/** Whether a direction that mattered before lies mostly outside the new vectors. */
function lostDirection(previous: Eigenpairs, vectors: Dense, floor: number): boolean {
  const mattered = previous.values.findLastIndex((value) => value >= floor) + 1;
  const overlaps = previous.vectors.slice(0, mattered).dots(vectors).values;
  return dot(overlaps, overlaps) < mattered - 0.5;
}

function startFrom(previous: Eigenpairs | undefined, size: number): Vector {
  const start = normalize(noise(0, allocate(size)));
  return previous?.vectors.combine(filled(previous.values.length, 1), 1, scale(WARM_NOISE, start, start)) ?? start;
}

/** Fills `vectors`. `isSuspect` if one of them may have a copy that was missed. */
function iterate(
  product: Product,
  vectors: Dense,
  tolerance: number,
  limit: number,
  { previous, floor = 0 }: EigenOptions,
): { pairs: Eigenpairs; isSuspect: boolean } {
  const count = vectors.rows;
  const lanczos = new Lanczos(product, startFrom(previous, vectors.columns), limit);
  for (let target = previous?.steps ?? 2 * count + 8; ; ) {
    lanczos.advanceTo(Math.max(target, count));
    const estimates = lanczos.estimates(count + 1);
    const largest = estimates[0].value;
    const over = excess(estimates.slice(0, count), tolerance, floor, 10 * ROUNDING * largest);
    if (over > 1) {
      target = lanczos.steps + Math.max(Math.ceil(Math.min(stepsFor(over), 20)), lanczos.steps >> 4);
      continue;
    }
    let gap = 1;
    for (let k = 1; k < estimates.length && estimates[k - 1].value >= floor; k++) {
      gap = Math.min(gap, 1 - estimates[k].value / estimates[k - 1].value);
    }
    const values = verified(lanczos, vectors, tolerance, floor, largest);
    const steps = lanczos.steps - Math.min(lanczos.steps >> 2, Math.floor(stepsFor(1 / over) + 0.5));
    return {
      pairs: { values, vectors, steps, gap, float32Error: 0 },
      isSuspect: !previous || lanczos.brokeDown || lostDirection(previous, vectors, floor),
    };
  }
}

/** The length of the sum of the residuals, each over its value, by one exact product. */
function float32ErrorOf({ values, vectors }: Eigenpairs, exact: Product, floor: number): number {
  const shares = values.map((value) => (value < floor ? FLOAT32_TOLERANCE / VALUE_ONLY_TOLERANCE / 10 : 1));
  const image = allocate(vectors.columns);
  exact(vectors.combine(vectorOf(shares.map((share, k) => share / values[k]))).byteOffset, image.byteOffset);
  return norm(vectors.combine(vectorOf(shares), -1, image));
}

/** Rounding has about 1 / size of its squared length along a neighbouring vector, and the gap magnifies that part. */
function toleratesFloat32({ float32Error, gap }: Eigenpairs, size: number): boolean {
  return float32Error < MAX_FLOAT32_ERROR * Math.min(1, gap * Math.sqrt(size));
}

/** Undefined if single-precision products do not converge as the last matrix did, or leave doubt that all pairs were found. */
function solveInFloat32(float32: Product, vectors: Dense, previous: Eigenpairs, floor: number): Eigenpairs | undefined {
  try {
    const { pairs, isSuspect } = iterate(float32, vectors, FLOAT32_TOLERANCE, 2 * previous.steps + 8, {
      previous,
      floor,
    });
    return isSuspect ? undefined : pairs;
  } catch (error) {
    if (error instanceof ConvergenceError) return undefined;
    throw error;
  }
}

/** The `count` largest eigenpairs. Every residual is measured; throws `ConvergenceError` if one is too large. */
export function topEigenpairs(operator: Operator, count: number, options: EigenOptions = {}): Eigenpairs {
  const { size, apply } = operator;
  const { previous, floor = 0 } = options;
  const vectors = new Dense(count, size);
  // Fading, so that single-precision products are tried again some folds after they failed.
  let float32Error = 0.9 * (previous?.float32Error ?? 0);
  const float32 = previous && toleratesFloat32(previous, size) && operator.float32?.(previous);
  if (float32) {
    const pairs = scoped(() => solveInFloat32(float32, vectors, previous, floor));
    float32Error = Math.min((pairs && float32ErrorOf(pairs, apply, floor)) || Infinity, 3 * MAX_FLOAT32_ERROR);
    if (pairs && toleratesFloat32(Object.assign(pairs, { float32Error }), size)) return pairs;
  }
  const { pairs, isSuspect } = scoped(() => iterate(apply, vectors, TOLERANCE, stepLimit(count), options));
  for (let seed = 1; isSuspect && scoped(() => findMissedCopy(operator, pairs, floor, seed)); seed++);
  pairs.float32Error = float32Error;
  return pairs;
}
