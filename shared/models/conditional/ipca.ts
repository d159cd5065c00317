import type { Job } from "../../job/schema.ts";
import { clear, lazy, scoped, type Vector, vectorOf, zeros } from "../../linalg/arena.ts";
import { gramSolver, Regressions } from "../../linalg/cholesky.ts";
import { Dense } from "../../linalg/dense.ts";
import { absolute, presence, sum } from "../../linalg/elements.ts";
import { addScaled, dot, norm, scale } from "../../linalg/vector.ts";
import type { Block } from "../block.ts";
import type { Explanation, Exposures, Fit, FoldFitter, Model, Pace, Scores, Signal } from "../model.ts";
import { coverageOf } from "../portfolios.ts";
import { fitCrossSection, leverageOf, regress } from "../regression.ts";
import { signalNames, trailingSum } from "../signals.ts";
import { returnsAt } from "../universe.ts";
import { alternate, type Solution } from "./alternation.ts";
import {
  characteristicCount,
  characteristicsBytes,
  characteristicsLookback,
  type Ranked,
  RankedCharacteristics,
} from "./characteristics.ts";
import { type FitContext, tangencyMix, trendSignals, weightsOf } from "./conditional-fit.ts";

const RANK_VARIANCE = 1 / 12;

/** A fold of IPCA. An asset's exposures on a row are its characteristics of the row before, times G. */
export class IpcaFit implements Fit {
  readonly kept: number[];
  readonly variance: Float64Array;
  /** Exposures are not orthogonal, so no share of the variance belongs to one component. */
  readonly varianceShare: Float64Array;
  readonly noiseBound = NaN;
  readonly converged: boolean;
  /** G', kept components by characteristics. */
  readonly loadings: Dense;
  private readonly premia: Vector;
  private readonly tangency: () => Vector;
  private readonly last: { ranked?: Ranked; exposures: Dense };
  private readonly context: FitContext;

  constructor(context: FitContext, { loadings, factors, converged }: Solution) {
    this.context = context;
    const rows = factors.columns;
    this.loadings = loadings;
    this.converged = converged;
    this.tangency = lazy(() => tangencyMix(factors));
    this.last = { exposures: new Dense(loadings.rows, context.assets.length) };
    this.kept = Array.from({ length: loadings.rows }, (_, k) => k);
    this.premia = vectorOf(this.kept.map((k) => sum(factors.row(k)) / rows));
    this.varianceShare = new Float64Array(context.job.factors).fill(NaN);
    this.variance = this.varianceShare.slice();
    for (const k of this.kept) {
      this.variance[k] = (dot(factors.row(k), factors.row(k)) - rows * this.premia[k] ** 2) / (rows - 1);
    }
  }

  /** A factor's portfolio has exposure 1 to it and 0 to the others. It is formed before the row; a gap earns 0. */
  scores(row: number): Scores {
    const { block, assets } = this.context;
    const exposures = this.exposures(row - 1);
    const [solve, earned] = [gramSolver(exposures), trailingSum(block, assets, row, 1)];
    const returns = returnsAt(block, assets, row);
    const [factorReturn, coverage] = [0, 1].map((): number[] => []);
    const seen = presence(returns);
    for (const k of this.kept) {
      const unit = zeros(this.kept.length).fill(1, k, k + 1);
      const weights = exposures.combine(solve(unit));
      const sizes = absolute(weights);
      factorReturn.push(dot(weights, earned) / sum(sizes));
      coverage.push(coverageOf(sizes, seen));
    }
    return { score: regress(exposures, returns), factorReturn, coverage };
  }

  explain(row: number): Explanation {
    const exposures = this.exposures(row - 1);
    const returns = returnsAt(this.context.block, this.context.assets, row);
    return {
      residual: addScaled(exposures.combine(regress(exposures, returns), -1), 1, returns),
      leverage: () => leverageOf(fitCrossSection(exposures, returns).basis),
      predicted: exposures.combine(this.premia),
    };
  }

  signals(row: number): (Signal | undefined)[] {
    if (this.kept.length === 0) return [];
    const exposures = this.exposures(row);
    const size = norm(this.premia);
    return [
      { values: exposures.combine(this.premia), scale: size },
      ...Array.from(this.variance, (_, k) =>
        k < exposures.rows ? { values: scale(this.premia[k], exposures.row(k)), scale: size } : undefined,
      ),
      ...trendSignals(this.context, row, (returns) => exposures.combine(regress(exposures, returns))),
    ];
  }

  exposuresAt(row: number): Exposures {
    return { exposures: this.exposures(row) };
  }

  tangencies(row: number): Vector[] {
    return this.kept.length > 0 ? [weightsOf(this.exposures(row), this.tangency())] : [];
  }

  /** Kept components by assets, as known at the close of the row. They are valid until another row's are asked for. */
  private exposures(row: number): Dense {
    const { characteristics, assets } = this.context;
    const { last } = this;
    const ranked = characteristics.rankedAt(row);
    if (ranked !== last.ranked) {
      const z = characteristics.at(row, assets);
      for (const k of this.kept) z.combine(this.loadings.row(k), 1, clear(last.exposures.row(k)));
      last.ranked = ranked;
    }
    return last.exposures;
  }
}

function startIpca(block: Block, job: Job, { window, stride }: Pace): FoldFitter {
  const characteristics = new RankedCharacteristics(block, job, stride);
  // Each row's moments are made once in a task, and stay while the row is in the window.
  const regressions = new Regressions(window, characteristics.count);
  let held: number[] = [];
  let next = 0;
  return (end, { assets }) => {
    const first = Math.max(0, end - window + 1);
    held = held.filter((row) => row >= first);
    regressions.drop(regressions.length - held.length);
    for (next = Math.max(next, first); next <= end; next++) {
      scoped(() => {
        const section = characteristics.crossSection(next);
        if (!section) return;
        // A characteristic that no asset has yet counts as ranks that earned nothing. Left at 0, it would put no limit
        // on a factor that loads on it, and that row's value would swamp the premium.
        regressions.push(section.z, section.returns, section.returns.length * RANK_VARIANCE, section.isRepeat);
        held.push(next);
      });
    }
    return new IpcaFit({ block, job, characteristics, assets }, alternate(regressions, job.factors));
  };
}

/** Noise factors take about this many, and strong ones a tenth of it. */
const ALTERNATIONS = 60;
const MULTIPLY_ADDS_PER_SECOND = 5e9;
const SECONDS_PER_RANK = 2.5e-8;

export const ipca: Model = {
  options: ["characteristics", "characteristicsLag"],
  fixedLoadings: false,
  defaultStep: (window) => Math.ceil(window / 24),
  defaultNoise: "none",
  signalNames,
  tangencyNames: ["tangency"],
  lookback: characteristicsLookback,
  cost(job, shape) {
    const { window, stride, assets } = shape;
    const size = characteristicCount(job, shape);
    const count = Math.min(job.factors, size);
    const alternation = window * (500 + count * (size + 2 * count) * (size + 8));
    const row = assets * size * (SECONDS_PER_RANK + size / 2 / MULTIPLY_ADDS_PER_SECOND);
    return {
      seconds: (ALTERNATIONS * alternation + 300 * size ** 3) / MULTIPLY_ADDS_PER_SECOND + 2 * stride * row,
      startSeconds: window * row,
      // The moments, and the factors of many alternations.
      bytes: 8 * (window * size ** 2 + 400 * window * count) + characteristicsBytes(job, shape),
    };
  },
  start: startIpca,
};
