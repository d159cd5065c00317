import type { Job } from "../job/schema.ts";
import { allocate, type Indexes, lazy, scoped, type Vector, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { reciprocal } from "../linalg/elements.ts";
import { whitener } from "../linalg/small.ts";
import { addScaled, dot, normalize, scale } from "../linalg/vector.ts";
import type { Decomposition } from "./decomposition.ts";
import { Portfolios } from "./portfolios.ts";
import { byMagnitude, proximateSize, shrinkage, sparsify } from "./sparsify.ts";
import { varimax } from "./varimax.ts";

/** Small portfolios that stand in for the kept components (Pelger and Xiong, 2018), one for each. */
export interface Proximate {
  portfolios: Portfolios;
  /** What they are matched by from fold to fold, if they are rotated: the loadings just after that rotation. */
  source: Dense;
}

/** For each portfolio, the sum of some vector of each of its assets times that asset's loading. */
class RunningSums {
  readonly total: Dense;
  /** The same before any shrinking, and with the loadings' signs in their place. */
  private readonly whole: Dense;
  private readonly signs: Dense;

  /** `first` has the totals of any first portfolios, which do not change. */
  constructor(portfolios: number, first: Dense) {
    [this.total, this.whole, this.signs] = [0, 1, 2].map(() => Dense.zeros(portfolios, first.columns));
    scale(1, first.values, this.total.values);
  }

  /** `shrink` is what the lasso now takes off every loading of the portfolio. */
  add(portfolio: number, loading: number, vector: Vector, shrink?: number): void {
    const total = this.total.row(portfolio);
    if (shrink === undefined) addScaled(total, loading, vector);
    else {
      scale(1, addScaled(this.whole.row(portfolio), loading, vector), total);
      addScaled(total, -shrink, addScaled(this.signs.row(portfolio), Math.sign(loading), vector));
    }
  }
}

/**
 * The fewest assets at which the mean squared generalized correlation reaches the target. It is not monotone in the
 * size, so every size is tried, each adding one asset's series to each running score. `fixed` holds any first rows
 * that are not cut.
 */
function sizeForTarget(
  factors: Portfolios,
  source: Dense,
  orders: Indexes[],
  fixed: Dense,
  parts: Decomposition,
): number {
  const { window, job } = parts;
  const [images, toUnit] = [factors.images(), whitener(factors.gram())];
  const isShrunk = job.proximateMethod === "lasso";
  // Each portfolio's scores over the window, and their cross products with the factors'.
  const scores = new RunningSums(source.rows, window.scores(fixed));
  const cross = new RunningSums(source.rows, fixed.dots(images));
  const [series, byAsset] = [allocate(window.rows), images.transpose()];
  const closeness = (size: number): number => {
    for (let k = fixed.rows; k < source.rows; k++) {
      const [loadings, asset] = [source.row(k), orders[k][size - 1]];
      const shrink = isShrunk ? shrinkage(loadings, orders[k], size) : undefined;
      scores.add(k, loadings[asset], window.column(asset, series), shrink);
      cross.add(k, loadings[asset], byAsset.row(asset), shrink);
    }
    const gram = scores.total.dots(scores.total);
    // At unit length, so that no portfolio counts as a linear dependence just for being small.
    const units = vectorOf(orders.map((_, k) => gram.values[k * (gram.rows + 1)] ** -0.5));
    const root = whitener(gram.timesDiagonal(units).transpose().timesDiagonal(units)).timesDiagonal(units);
    const cosines = toUnit.dots(root.times(cross.total)).values;
    return dot(cosines, cosines) / source.rows;
  };
  let size = 1;
  while (size < source.columns && scoped(() => closeness(size)) < (job.proximateTarget ?? 1) - 1e-12) size++;
  return size;
}

/** Rotated factors have no order or sign of their own. */
export const isRotated = ({ proximateMethod }: Job): boolean => proximateMethod.endsWith("rotate");

export function proximateFactors(factors: Portfolios, parts: Decomposition): Proximate {
  const { job, window, multiplier } = parts;
  const { rows, columns } = factors.loadings;
  const sparse = Dense.zeros(rows, columns);
  const fixed = sparse.slice(0, job.proximateMarket ? 1 : 0);
  // Equal weights are loadings of 1 / multiplier.
  if (job.proximateMarket) normalize(reciprocal(multiplier, fixed.values));
  const source = job.proximateMethod === "rotate" ? varimax(factors.loadings, fixed.rows) : factors.loadings;
  const most = job.proximateTarget ? columns : proximateSize(job.proximate, columns);
  // The lasso needs the first loading that is left out, too.
  const orders: Indexes[] = [];
  for (let k = 0; k < rows; k++) orders.push(byMagnitude(source.row(k), most + 1));
  const size = job.proximateTarget ? scoped(() => sizeForTarget(factors, source, orders, fixed, parts)) : most;
  for (let k = fixed.rows; k < rows; k++) {
    const shrink = job.proximateMethod === "lasso" ? shrinkage(source.row(k), orders[k], size) : 0;
    sparsify(source.row(k), orders[k], size, shrink, sparse.row(k));
  }
  const isRotatedLast = job.proximateMethod === "threshold-rotate";
  const held = isRotatedLast ? varimax(sparse, fixed.rows) : sparse;
  for (let k = fixed.rows; isRotatedLast && k < rows; k++) normalize(held.row(k));
  const images = lazy(() => window.images(held));
  return { portfolios: new Portfolios(held, multiplier, images), source: isRotatedLast ? held : source };
}
