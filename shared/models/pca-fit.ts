import type { Job } from "../job/schema.ts";
import { lazy, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { average, placeOfLargest, positivePart, reciprocal, sum, zeroGaps } from "../linalg/elements.ts";
import { addScaled, multiply, norm, scale } from "../linalg/vector.ts";
import type { Decomposition } from "./decomposition.ts";
import type { Explanation, Exposures, Fit, Scores, Signal } from "./model.ts";
import { Portfolios } from "./portfolios.ts";
import { isRotated, type Proximate, proximateFactors } from "./proximate.ts";
import { along, fitCrossSection, leverageOf } from "./regression.ts";
import { NEGLIGIBLE, robustTests } from "./robust-mask.ts";
import { MOMENTUM_ROWS, REVERSAL_ROWS, trailingSum } from "./signals.ts";
import { returnsAt } from "./universe.ts";

/**
 * Eigenvalues give what the components explain to about 3e-7. That is too coarse for what they leave of a variance over
 * so many times as large, which then takes products with the window.
 */
const MAX_CANCELLATION = 2;

/** A fold of PCA or RP-PCA: one set of loadings for all of its rows. What few tables need is computed on first use. */
export class PcaFit implements Fit {
  readonly converged = true;
  readonly kept: number[] = [];
  readonly variance: number[];
  readonly varianceShare: number[];
  readonly noiseBound: number;
  readonly boundSetter?: number;
  readonly wildRow?: number;
  /** The kept components. */
  readonly factors: Portfolios;

  /** One for each component, up to where the test ends. */
  readonly robustTests = lazy(() => {
    const { pairs, floor } = this.parts;
    return robustTests(this.parts, this.variance, 1 + pairs.values.filter((value) => value >= floor).length);
  });
  readonly proximate: () => Proximate = lazy(() => {
    const portfolios = this.larger?.proximate().portfolios.first(this.kept.length);
    return portfolios ? { portfolios, source: this.factors.loadings } : proximateFactors(this.factors, this.parts);
  });
  readonly inverseMultiplier = lazy(() => reciprocal(this.parts.multiplier));
  private readonly premia = lazy(() => this.findPremia());
  readonly parts: Decomposition;

  /** A fit with more factors, whose first proximate factors are this one's. */
  private readonly larger?: PcaFit;

  constructor(parts: Decomposition, larger?: PcaFit) {
    this.parts = parts;
    this.larger = larger;
    const { job, window, drift, penalty, pairs, noiseVariances, noiseBound } = parts;
    const { rows } = window;
    const total = (sum(noiseVariances) * rows) / (rows - 1);
    const premia = pairs.vectors.project(drift);
    this.variance = pairs.values.map((value, k) => Math.max(0, value - rows * penalty * premia[k] ** 2) / (rows - 1));
    this.varianceShare = this.variance.map((variance) => variance / total);
    this.noiseBound = noiseBound;
    this.boundSetter = findBoundSetter(parts);
    for (let k = 0; k < job.factors; k++) {
      const bound = job.noise === "mp" ? noiseBound : NEGLIGIBLE * total;
      if (job.noise === "mp-robust" ? this.robustTests()[k]?.passes : this.variance[k] > bound) this.kept.push(k);
    }
    const hole = this.kept.findIndex((component, place) => component !== place);
    const place = job.noise === "mp-robust" ? this.robustTests()[hole]?.wildRow : undefined;
    if (place !== undefined) this.wildRow = parts.end - ((parts.end - place) % rows);

    const loadings = new Dense(this.kept.length, drift.length);
    for (let j = 0; j < loadings.rows; j++) scale(1, pairs.vectors.row(this.kept[j]), loadings.row(j));
    const images = lazy(() => {
      const out = new Dense(loadings.rows, loadings.columns);
      for (const [j, k] of this.kept.entries()) {
        addScaled(scale(pairs.values[k], loadings.row(j), out.row(j)), -rows * penalty * premia[k], drift);
      }
      return out;
    });
    this.factors = new Portfolios(loadings, parts.multiplier, images);
  }

  forJob(job: Job): PcaFit {
    const { pairs, job: own } = this.parts;
    const first = {
      ...pairs,
      values: pairs.values.slice(0, job.factors),
      vectors: pairs.vectors.slice(0, job.factors),
    };
    const isCutAlike = job.proximate === own.proximate && !job.proximateTarget && !isRotated(job);
    return new PcaFit({ ...this.parts, job, pairs: first }, isCutAlike ? this : undefined);
  }

  /** A row's returns times multipliers, with 0 in a gap. */
  held(row: number): Vector {
    const returns = returnsAt(this.parts.block, this.parts.universe.assets, row);
    return zeroGaps(multiply(returns, this.parts.multiplier, returns), returns);
  }

  scores(row: number, portfolios = this.factors): Scores {
    return {
      score: portfolios.loadings.project(this.standardized(row)),
      factorReturn: portfolios.returns(this.held(row)),
      coverage: portfolios.coverage(returnsAt(this.parts.block, this.parts.universe.assets, row)),
    };
  }

  explain(row: number): Explanation {
    const { block, universe, multiplier } = this.parts;
    const { loadings } = this.factors;
    const returns = returnsAt(block, universe.assets, row);
    // Without gaps, the loadings are orthonormal as they are.
    const basis = Number.isNaN(sum(returns)) ? fitCrossSection(loadings, returns).basis : loadings;
    const fitted = multiply(along(basis, multiply(returns, multiplier)), this.inverseMultiplier());
    const residual = addScaled(returns, -1, fitted);
    return { residual, leverage: () => leverageOf(basis), predicted: this.premia()[0].values };
  }

  signals(row: number): (Signal | undefined)[] {
    const { block, job, universe, multiplier } = this.parts;
    const signals = new Array<Signal | undefined>(job.factors + 3).fill(undefined);
    if (this.kept.length === 0) return signals;
    const [premium, ...byComponent] = this.premia();
    signals[0] = premium;
    for (const [j, k] of this.kept.entries()) signals[k + 1] = byComponent[j];
    const [long, short] = [MOMENTUM_ROWS, REVERSAL_ROWS].map((count) =>
      trailingSum(block, universe.assets, row, count),
    );
    const [momentum, reversal] = [long, short].map((returns) => multiply(returns, multiplier));
    signals[job.factors + 1] = { values: this.common(momentum), scale: this.sizeOf(momentum) };
    signals[job.factors + 2] = { values: addScaled(this.common(reversal), -1, short), scale: this.sizeOf(reversal) };
    return signals;
  }

  exposuresAt(): Exposures {
    return { exposures: this.factors.loadings, multiplier: this.parts.multiplier };
  }

  readonly tangencies = lazy(() =>
    this.kept.length > 0
      ? [this.factors, this.proximate().portfolios].map((set) => set.tangency(this.parts.drift))
      : [],
  );

  /** The variance of each asset's returns over the window that the kept components leave unexplained. */
  residualVariances(): Vector {
    const { window, noiseVariances, multiplier } = this.parts;
    const toVariances = reciprocal(multiply(multiplier, scale(window.rows - 1, multiplier)));
    const total = multiply(scale(window.rows, noiseVariances), toVariances);
    const { loadings } = this.factors;
    // The squares of Z - Z V V', column by column, from V'Z'Z V and Z'Z V.
    const leftBy = ({ gram, images }: Portfolios): Vector => {
      const squares = scale(window.rows, noiseVariances);
      for (let k = 0; k < loadings.rows; k++) {
        const term = loadings.combine(gram().row(k), 1, scale(-2, images().row(k)));
        addScaled(squares, 1, multiply(term, loadings.row(k), term));
      }
      return multiply(positivePart(squares, squares), toVariances, squares);
    };
    const left = leftBy(this.factors);
    if (total[placeOfLargest(total)] < MAX_CANCELLATION * left[placeOfLargest(left)]) return left;
    return leftBy(
      new Portfolios(
        loadings,
        multiplier,
        lazy(() => window.images(loadings)),
      ),
    );
  }

  /** A row's z, with 0 in a gap. */
  private standardized(row: number): Vector {
    const { block, universe, multiplier } = this.parts;
    const z = addScaled(returnsAt(block, universe.assets, row), -1, universe.mean);
    return zeroGaps(multiply(z, multiplier, z), z);
  }

  /** V V' x / multiplier, for x in scaled units. */
  private common(x: Vector, loadings = this.factors.loadings): Vector {
    const projected = loadings.combine(loadings.project(x));
    return multiply(projected, this.inverseMultiplier(), projected);
  }

  /** The typical size, as a return, of the entries of a vector in scaled units. */
  private sizeOf(x: Vector): number {
    return norm(x) / Math.sqrt(x.length) / this.meanMultiplier();
  }

  private readonly meanMultiplier = lazy(() => average(this.parts.multiplier));

  /** All kept components together, then each alone. */
  private findPremia(): Signal[] {
    const { drift, noiseVariances } = this.parts;
    const { loadings } = this.factors;
    // A mean is itself known only to the rounding of the returns behind it.
    const size = this.sizeOf(drift) + (1e-6 * Math.sqrt(average(noiseVariances))) / this.meanMultiplier();
    const sets = [loadings, ...this.kept.map((_, j) => loadings.slice(j, 1))];
    return sets.map((set) => ({ values: this.common(drift, set), scale: size }));
  }
}

/** An asset with twice the variance of any other, and most of the bound. */
function findBoundSetter({ noiseVariances, noiseBound, universe }: Decomposition): number | undefined {
  const top = placeOfLargest(noiseVariances);
  const most = noiseVariances[top];
  const standsAlone = (): boolean => noiseVariances.every((variance, i) => i === top || most > 2 * variance);
  return most > 0.8 * noiseBound && standsAlone() ? universe.assets[top] : undefined;
}
