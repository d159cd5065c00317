import { ConvergenceError } from "../errors.ts";
import { allocate, part, type Vector } from "./arena.ts";
import { Dense } from "./dense.ts";
import { kernels } from "./kernels.ts";
import type { Product } from "./product.ts";
import { addScaled, multiply, noise, normalize, scale } from "./vector.ts";

/** An approximate eigenvalue, and the length of A v - value v for its vector. */
export interface RitzValue {
  value: number;
  residual: number;
}

/** Rounding leaves about this much, relative to the largest eigenvalue, in anything computed from the operator. */
export const ROUNDING = 1e-15;

/**
 * The Lanczos process with full reorthogonalization, in the complement of some `locked` orthonormal vectors.
 * It keeps every product, so that residuals can be computed outright rather than inferred.
 */
export class Lanczos {
  readonly size: number;
  steps = 0;
  /** The Krylov space closed early, which is what repeated eigenvalues do to it. */
  brokeDown = false;
  /** The locked vectors, then the Lanczos vectors. */
  private readonly basis: Dense;
  private readonly images: Dense;
  private readonly alphas: Vector;
  private readonly betas: Vector;
  private readonly overlaps: Vector;
  private readonly offset: number;
  private readonly maxSteps: number;
  private largest = 0;
  /** Set by `estimates`: the largest eigenvalues of the tridiagonal matrix, and their vectors in rows. */
  private spectrum?: { values: Vector; mixes: Dense };
  private readonly product: Product;

  constructor(product: Product, start: Vector, limit: number, locked?: Dense) {
    this.product = product;
    this.size = start.length;
    this.offset = locked?.rows ?? 0;
    this.maxSteps = Math.min(limit, start.length - this.offset);
    this.basis = new Dense(this.offset + this.maxSteps + 1, start.length);
    this.images = new Dense(this.maxSteps, start.length);
    this.alphas = allocate(this.maxSteps);
    this.betas = allocate(this.maxSteps);
    this.overlaps = allocate(this.basis.rows);
    if (locked) scale(1, locked.values, this.basis.values);
    const first = scale(1, start, this.basis.row(this.offset));
    scale(1 / this.orthogonalize(first, this.offset), first, first);
  }

  /** Takes steps until there are `target` in all, or the space is used up. */
  advanceTo(target: number): void {
    if (this.steps === this.maxSteps)
      throw new ConvergenceError(`the eigensolver did not converge in ${this.steps} steps.`);
    const { basis, alphas, betas } = this;
    const n = basis.columns;
    const rows = basis.values.byteOffset;
    const images = this.images.values.byteOffset;
    const diagonal = alphas.byteOffset;
    const scratch = this.overlaps.byteOffset;
    const end = Math.min(target, this.maxSteps);
    for (let j = this.steps; j < end; this.steps = ++j) {
      const count = this.offset + j + 1;
      const image = images + 8 * j * n;
      this.product(rows + 8 * (count - 1) * n, image);
      betas[j] = kernels.extendBasis(rows, count, image, j > 0 ? betas[j - 1] : 0, diagonal + 8 * j, n, scratch);
      if (!Number.isFinite(alphas[j])) throw new ConvergenceError("its values are too large to multiply.");
      this.largest = Math.max(this.largest, alphas[j], betas[j]);
      if (betas[j] <= 1e-9 * this.largest) this.breakDown(j, count);
    }
  }

  /** The largest `count` Ritz values, in descending order. */
  estimates(count: number): RitzValue[] {
    const { steps } = this;
    this.spectrum = this.diagonalize(Math.min(count, steps));
    const { values, mixes } = this.spectrum;
    const estimates: RitzValue[] = [];
    for (let rank = 0; rank < mixes.rows; rank++) {
      const last = mixes.values[(rank + 1) * steps - 1];
      estimates.push({ value: values[rank], residual: Math.abs(this.betas[steps - 1] * last) });
    }
    return estimates;
  }

  /** Fills `out` with the Ritz vectors of the latest `estimates`, from this rank on. */
  vectors(out: Dense, first = 0): Dense {
    return this.mixes(first, out.rows).times(this.basis.slice(this.offset, this.steps), out);
  }

  /**
   * Measures the residuals of the first `vectors`. They then take a step of power iteration, which is free, and gives
   * equal columns loadings that are equal to rounding.
   */
  refine(vectors: Dense): RitzValue[] {
    const images = this.mixes(0, vectors.rows).times(this.images.slice(0, this.steps));
    const values = this.spectrum?.values ?? [];
    const estimates: RitzValue[] = [];
    for (let rank = 0; rank < vectors.rows; rank++) {
      const [value, vector] = [values[rank], vectors.row(rank)];
      const difference = addScaled(images.row(rank), -value, vector);
      const residual = this.orthogonalize(difference, this.offset);
      if (value > 1e-5 * values[0] && residual < 1e-6 * value) normalize(addScaled(vector, 1 / value, difference));
      estimates.push({ value, residual });
    }
    return estimates;
  }

  /**
   * The most that the squared length of the start's part along eigenvalues at or over `level` can be, for a level
   * over all Ritz values: one over the sum of the squared Lanczos polynomials there (the Christoffel function).
   */
  weightAbove(level: number): number {
    let [before, current, squares] = [0, 1, 1];
    for (let j = 0; j < this.steps; j++) {
      if (this.betas[j] === 0 || squares > 1e100) return 0;
      const next = ((level - this.alphas[j]) * current - (j > 0 ? this.betas[j - 1] * before : 0)) / this.betas[j];
      before = current;
      current = next;
      squares += current * current;
    }
    return 1 / squares;
  }

  /** If nothing but rounding is left, the process goes on from noise. */
  private breakDown(j: number, count: number): void {
    this.brokeDown = true;
    if (this.betas[j] > ROUNDING * this.largest) return;
    this.betas[j] = 0;
    const next = this.basis.row(count);
    if (count < next.length) scale(1 / this.orthogonalize(noise(-count, next), count), next, next);
  }

  /** Removes the first `count` rows of the basis from x, and returns its length. */
  private orthogonalize(x: Vector, count: number): number {
    return kernels.orthogonalize(x, this.basis.values, count, x.length, this.overlaps);
  }

  private mixes(first: number, count: number): Dense {
    return (this.spectrum ?? this.diagonalize(first + count)).mixes.slice(first, count);
  }

  private diagonalize(count: number): { values: Vector; mixes: Dense } {
    const m = this.steps;
    const unit = this.largest || 1;
    const diagonal = scale(1 / unit, part(this.alphas, 0, m));
    const off = scale(1 / unit, part(this.betas, 0, m));
    const values = scale(1, diagonal);
    if (!kernels.tridiagonalValues(values, multiply(off, off), m))
      throw new ConvergenceError("the tridiagonal eigenproblem did not converge.");
    const mixes = new Dense(count, m);
    kernels.tridiagonalVectors(mixes.values, diagonal, off, values, count, m, allocate(6 * m));
    return { values: scale(unit, values, values), mixes };
  }
}
