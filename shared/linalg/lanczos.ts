import { ConvergenceError } from "../errors.ts";
import { allocate, allocateIndexes, clear, type Indexes, part, type Vector, zeros } from "./arena.ts";
import { Dense } from "./dense.ts";
import { kernels } from "./kernels.ts";
import type { Product } from "./product.ts";
import { addScaled, noise, normalize, scale } from "./vector.ts";

/** An approximate eigenvalue, and the length of A v - value v for its vector. */
export interface Estimate {
  value: number;
  residual: number;
}

/** Rounding leaves about this much, relative to the largest eigenvalue, in anything computed from the operator. */
export const ROUNDING = 1e-15;

/** Up to this many steps, whole eigenvectors of the tridiagonal matrix cost little more than their last entries. */
const FEW_STEPS = 40;

/** The tridiagonal matrix's eigenvalues, their order, and for each the last `width` entries of its eigenvector. */
interface Spectrum {
  values: Vector;
  order: Indexes;
  entries: Dense;
}

/**
 * The Lanczos process with full reorthogonalization, in the complement of some `locked` orthonormal vectors.
 * It keeps every product, so that residuals can be computed outright rather than inferred.
 */
export class Lanczos {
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
  private spectrum?: Spectrum;
  private readonly product: Product;

  constructor(product: Product, start: Vector, limit: number, locked?: Dense) {
    this.product = product;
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
    this.spectrum = undefined;
  }

  /** The largest `count` Ritz values, in descending order. */
  estimates(count: number): Estimate[] {
    const { values, order, entries } = this.diagonalize(this.steps <= FEW_STEPS ? this.steps : 2);
    const estimates: Estimate[] = [];
    for (let rank = 0; rank < Math.min(count, this.steps); rank++) {
      const last = entries.values[(order[rank] + 1) * entries.columns - 1];
      estimates.push({ value: values[order[rank]], residual: Math.abs(this.betas[this.steps - 1] * last) });
    }
    return estimates;
  }

  /**
   * Writes the largest Ritz vectors into `out`, and returns their values with the residuals as measured. With `refine`
   * they then take a step of power iteration, which is free, and gives equal columns loadings that are equal to rounding.
   */
  extract(out: Dense, refine: boolean): Estimate[] {
    const { values, order, entries } = this.diagonalize(this.steps);
    const [vectors, images] = [this.basis.slice(this.offset, this.steps), this.images.slice(0, this.steps)];
    const difference = allocate(out.columns);
    const estimates: Estimate[] = [];
    for (let rank = 0; rank < out.rows; rank++) {
      const value = values[order[rank]];
      const mix = entries.row(order[rank]);
      const vector = vectors.combine(mix, 1, clear(out.row(rank)));
      images.combine(mix, 1, scale(-value, vector, difference));
      const residual = this.orthogonalize(difference, this.offset);
      if (refine && value > 1e-5 * values[order[0]] && residual < 1e-6 * value)
        normalize(addScaled(vector, 1 / value, difference));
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
    return kernels.orthogonalize(x.byteOffset, this.basis.values.byteOffset, count, x.length, this.overlaps.byteOffset);
  }

  private diagonalize(width: number): Spectrum {
    if (this.spectrum?.entries.columns === width) return this.spectrum;
    const m = this.steps;
    const entries = zeros(m * width);
    for (let back = 1; back <= width; back++) entries[(m - back + 1) * width - back] = 1;
    // Scaled to about 1, since the kernel squares entries.
    const unit = this.largest || 1;
    const values = scale(1 / unit, part(this.alphas, 0, m));
    const off = scale(1 / unit, part(this.betas, 0, m));
    const order = allocateIndexes(m);
    if (!kernels.diagonalize(values.byteOffset, off.byteOffset, order.byteOffset, m, entries.byteOffset, width)) {
      throw new ConvergenceError("the tridiagonal eigenproblem did not converge.");
    }
    this.spectrum = { values: scale(unit, values, values), order, entries: new Dense(m, width, entries) };
    return this.spectrum;
  }
}
