import { lazy, scoped, type Vector, vectorOf, zeros } from "../../linalg/arena.ts";
import { Dense } from "../../linalg/dense.ts";
import { addScaled, multiply } from "../../linalg/vector.ts";
import type { Explanation, Exposures, Fit, Model, Signal } from "../model.ts";
import { fitCrossSection, regress } from "../regression.ts";
import { returnsAt } from "../universe.ts";
import {
  characteristicCount,
  characteristicsBytes,
  characteristicsLookback,
  RankedCharacteristics,
} from "./characteristics.ts";
import { type FitContext, rootMeanSquare, tangencyMix, trendSignals, weightsOf } from "./conditional-fit.ts";
import { Network, type Sample, sampleOf } from "./network.ts";
import { MAX_EPOCHS, type Trained, train } from "./training.ts";

/** The network sees returns, and each managed portfolio, at a mean square of 1 over the window. */
interface Scaling {
  /** The root mean square of the returns. */
  unit: number;
  /** For each managed portfolio, what it is multiplied by, and its mean before that. */
  multipliers: Float64Array;
  means: Float64Array;
  /** Rows by managed portfolios: their returns, once multiplied. */
  managed: Dense;
}

function readWindow(
  { characteristics }: FitContext,
  end: number,
  rows: number,
): { samples: Sample[]; scaling: Scaling } {
  const samples: Sample[] = [];
  const [sums, squares] = [new Float64Array(characteristics.count), new Float64Array(characteristics.count)];
  let [count, total] = [0, 0];
  for (let row = end - rows + 1; row <= end; row++) {
    // Copied out of the arena, which then keeps only the single-precision sample.
    const read = scoped(() => {
      const section = characteristics.crossSection(row);
      return section && [section.z.values, section.returns, regress(section.z, section.returns)].map((v) => v.slice());
    });
    if (!read) continue;
    const [z, returns, x] = read;
    const sample = sampleOf(z, x);
    sample.returns.set(returns);
    samples.push(sample);
    count += returns.length;
    for (let i = 0; i < returns.length; i++) total += returns[i] ** 2;
    for (let i = 0; i < x.length; i++) [sums[i], squares[i]] = [sums[i] + x[i], squares[i] + x[i] ** 2];
  }
  const unit = Math.sqrt(total / count);
  const multipliers = squares.map((square) => (square > 0 ? Math.sqrt(samples.length / square) : 0));
  for (const { returns, x } of samples) {
    for (let i = 0; i < returns.length; i++) returns[i] /= unit;
    for (let i = 0; i < x.length; i++) x[i] *= multipliers[i];
  }
  const managed = new Dense(samples.length, multipliers.length, vectorOf(samples.flatMap(({ x }) => [...x])));
  return { samples, scaling: { unit, multipliers, means: sums.map((sum) => sum / samples.length), managed } };
}

/** A fold's networks. Each rotates its factors in its own way, so only their outputs are averaged and reported. */
export class AutoencoderFit implements Fit {
  /** The whole bottleneck, or nothing if the window had too little to train on. */
  readonly kept: number[];
  readonly variance: Float64Array;
  readonly varianceShare: Float64Array;
  readonly noiseBound = NaN;
  readonly converged: boolean;
  private readonly context: FitContext;
  private readonly scaling: Scaling;
  private readonly network: Network;
  private readonly seeds: Trained[];

  constructor(context: FitContext, scaling: Scaling, network: Network, seeds: Trained[]) {
    this.context = context;
    this.scaling = scaling;
    this.network = network;
    this.seeds = seeds;
    this.variance = this.varianceShare = new Float64Array(context.job.factors).fill(NaN);
    this.kept = seeds.length > 0 ? [...this.variance.keys()] : [];
    this.converged = seeds.every(({ converged }) => converged);
  }

  /** Each seed's network as a fit of its own. */
  bySeed(): AutoencoderFit[] {
    return this.seeds.map((seed) => new AutoencoderFit(this.context, this.scaling, this.network, [seed]));
  }

  explain(row: number): Explanation {
    const { z, output } = this.on(row - 1);
    const returns = returnsAt(this.context.block, this.context.assets, row);
    // The output is linear in the managed portfolios, and they are linear in the returns.
    const leverage = (): Vector => {
      const { basis, mix } = fitCrossSection(z, returns);
      const own = zeros(returns.length);
      for (let k = 0; k < basis.rows; k++) scoped(() => addScaled(own, 1, multiply(output(mix.row(k)), basis.row(k))));
      return own;
    };
    const residual = addScaled(vectorOf(returns), -1, output(regress(z, returns)));
    return { residual, leverage, predicted: output(this.scaling.means) };
  }

  premium(row: number): Signal {
    const values = this.on(row).output(this.scaling.means);
    return { values, scale: rootMeanSquare(values) };
  }

  signals(row: number): Signal[] {
    if (this.kept.length === 0) return [];
    const { z, output } = this.on(row);
    return [this.premium(row), ...trendSignals(this.context, row, (returns) => output(regress(z, returns)))];
  }

  /** The seeds' mean output for a unit return of each managed portfolio. Together they span all that it can explain. */
  exposuresAt(row: number): Exposures {
    const { z, output } = this.on(row);
    const exposures = new Dense(this.seeds.length > 0 ? z.rows : 0, z.columns);
    for (let k = 0; k < exposures.rows; k++) exposures.row(k).set(output(new Float64Array(z.rows).with(k, 1)));
    return { exposures };
  }

  tangencies(row: number): Vector[] {
    return this.kept.length > 0
      ? [weightsOf(this.context.characteristics.at(row, this.context.assets), this.tangency())]
      : [];
  }

  /** The seeds' tangency portfolios together, as a mix of the managed ones. */
  private readonly tangency = lazy(() => {
    const { multipliers, managed } = this.scaling;
    const mix = zeros(multipliers.length);
    for (const { parameters } of this.seeds) {
      const weights = this.network.factorWeights(parameters);
      weights.combine(tangencyMix(weights.dots(managed)), 1, mix);
    }
    return multiply(mix, vectorOf(multipliers));
  });

  /** The characteristics at the close of a row, and the seeds' mean returns given those of the managed portfolios. */
  private on(row: number) {
    const { network, seeds, scaling } = this;
    const z = this.context.characteristics.at(row, this.context.assets);
    const sample = sampleOf(z.values, new Float64Array(z.rows));
    const output = (managed: Float64Array): Vector => {
      sample.x = managed.map((value, i) => value * scaling.multipliers[i]);
      const mean = zeros(z.columns);
      const { errors } = network.stack;
      for (const { parameters } of seeds) {
        network.forward(parameters, sample);
        for (let i = 0; i < mean.length; i++) mean[i] += (errors[i] * scaling.unit) / seeds.length;
      }
      return mean;
    };
    return { z, output };
  }
}

const MULTIPLY_ADDS_PER_SECOND = 1.2e10;

export const autoencoder: Model = {
  options: ["characteristics", "characteristicsLag", "seeds", "hidden"],
  fixedLoadings: false,
  defaultStep: (window) => Math.ceil(window / 4),
  defaultNoise: "none",
  signalNames: () => ["premium", "momentum", "reversal"],
  tangencyNames: ["tangency"],
  lookback: characteristicsLookback,
  cost(job, shape) {
    const { window, stride, assets } = shape;
    const size = characteristicCount(job, shape);
    // The first layer takes a product each way, a later one three, and every unit a few operations more.
    const weights = job.hidden.map((width, depth) => width * (4 + (depth ? 3 * job.hidden[depth - 1] : 2 * size)));
    const perAsset = weights.reduce((a, b) => a + b);
    const pass = 2e-6 + ((assets + 20) * perAsset) / MULTIPLY_ADDS_PER_SECOND;
    const row = (assets * size * (500 + 4 * size)) / MULTIPLY_ADDS_PER_SECOND;
    return {
      // Half of the most epochs; few folds take as many.
      seconds: job.seeds * ((MAX_EPOCHS / 2) * window * pass + stride * (4 * pass + row)) + window * row,
      bytes: assets * (4 * size * window + 4 * 2048) + 16 * job.seeds * perAsset + characteristicsBytes(job, shape),
    };
  },
  start(block, job, { window, stride }) {
    const characteristics = new RankedCharacteristics(block, job, stride);
    const network = new Network(characteristics.count, job.hidden, job.factors, block.assets.length);
    return (end, { assets }) => {
      const context = { block, job, characteristics, assets };
      const { samples, scaling } = readWindow(context, end, Math.min(window, end + 1));
      const length = samples.length >= 2 && scaling.unit > 0 ? job.seeds : 0;
      const seeds = Array.from({ length }, (_, index) => train(network, samples, index + 1));
      return new AutoencoderFit(context, scaling, network, seeds);
    };
  },
};
