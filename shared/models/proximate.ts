import type { Job } from "../job/schema.ts";
import { allocate, type Indexes, lazy, scoped } from "../linalg/arena.ts";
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
  const full = window.scores(factors.loadings);
  const toUnit = whitener(full.dots(full));
  const [hard, signs, sparse] = [0, 1, 2].map(() => Dense.zeros(source.rows, window.rows));
  scale(1, window.scores(fixed).values, sparse.values);
  const series = allocate(window.rows);
  const closeness = (size: number): number => {
    for (let k = fixed.rows; k < source.rows; k++) {
      const [loadings, asset] = [source.row(k), orders[k][size - 1]];
      window.column(asset, series);
      addScaled(hard.row(k), loadings[asset], series);
      addScaled(signs.row(k), Math.sign(loadings[asset]), series);
      const shrink = job.proximateMethod === "lasso" ? shrinkage(loadings, orders[k], size) : 0;
      normalize(addScaled(scale(1, hard.row(k), sparse.row(k)), -shrink, signs.row(k)));
    }
    const cosines = toUnit.dots(whitener(sparse.dots(sparse)).dots(full.dots(sparse))).values;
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
