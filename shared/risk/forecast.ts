import type { Job } from "../job/schema.ts";
import { allocate, type Indexes, indexesOf, scoped, type Vector, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, pick, place, sum } from "../linalg/elements.ts";
import { addScaled, multiply, scale } from "../linalg/vector.ts";
import type { Block } from "../models/block.ts";
import type { Covariance } from "./covariance.ts";
import { type Factors, findFactors } from "./factor-analysis.ts";
import { addSharedFactor, heldOutRatio } from "./hedge-error.ts";
import { riskColumns, riskSettings } from "./settings.ts";
import { shortHistoryFitter } from "./short-histories.ts";
import { type Standardized, standardize } from "./standardized.ts";
import { forecastVariances, shrunkVariances } from "./variances.ts";

/** The covariance of the next row's returns. */
export interface Forecast extends Covariance {
  /** 0 for an asset that hardly moves, and 1 for any other. */
  moving: Vector;
}

/** The weight of recent rows in the variance of a standardized factor return, and of a residual. */
const RECENT_SHARE = { factor: 0.6, specific: 0.5 };
/** Of an asset's variance. It keeps the matrix positive definite, even with duplicate assets. */
const LEAST_SPECIFIC = 1e-5;

/** Of every asset on the factors, in standardized units. */
interface Slopes {
  /** Factors by assets: each exposure, and its variance where few rows leave it in doubt. */
  exposures: Dense;
  doubt: Dense;
  /** By asset: what its residual variance is multiplied by, and how many rows it rests on. */
  inflation: Vector;
  freedom: Vector;
}

function slopesOf({ z, present, counts, core }: Standardized, factors: Factors): Slopes {
  const places = indexesOf(core);
  const exposures = factors.exposures.spread(places, z.columns);
  const doubt = Dense.zeros(exposures.rows, z.columns);
  const [inflation, freedom] = [place(factors.inflation, places, allocate(z.columns)), scale(1, counts)];
  const [fitShort, isCore] = [shortHistoryFitter(factors), new Set(core)];
  const starts = indexesOf(Array.from({ length: z.rows }, (_, row) => row * z.columns));
  for (const asset of counts.keys().filter((asset) => !isCore.has(asset))) {
    const own = scoped(() => fitShort(pick(z.values, starts, asset), pick(present.values, starts, asset)));
    for (let k = 0; k < exposures.rows; k++) {
      exposures.values[k * z.columns + asset] = own.exposures[k];
      doubt.values[k * z.columns + asset] = own.doubt[k];
    }
    freedom[asset] = Math.max(counts[asset] / 2, counts[asset] - own.fitted);
    inflation[asset] = counts[asset] / freedom[asset];
  }
  return { exposures, doubt, inflation, freedom };
}

/** Without the shared factor, and with only the factors that will last. */
function combine(window: Standardized, factors: Factors, halfLife: number): Covariance {
  const { z, present, volatility, core } = window;
  const { exposures, doubt, inflation, freedom } = slopesOf(window, factors);
  const byRow = factors.returns.transpose();
  const errors = addScaled(byRow.times(exposures).values, -1, z.values);
  const squares = new Dense(z.rows, z.columns, multiply(multiply(errors, errors, errors), present.values, errors));
  const residual = multiply(forecastVariances(squares, halfLife, RECENT_SHARE.specific, present).next, inflation);
  const specific = vectorOf(residual.map((variance) => Math.max(variance, LEAST_SPECIFIC)));

  const noise = factors.portfolios.squared().project(pick(specific, indexesOf(core)));
  const recent = forecastVariances(byRow.squared(), halfLife, RECENT_SHARE.factor).next;
  const common = vectorOf(recent.map((variance, k) => Math.max(0, variance - noise[k])));
  // What will not last along a factor is still risk, but of the assets one by one. So is doubt about an exposure.
  const passing = exposures
    .squared()
    .combine(vectorOf(common.map((variance, k) => variance * (1 - factors.lasting[k]))));
  const variances = multiply(volatility, volatility);
  const own = shrunkVariances(multiply(specific, variances), freedom, core);
  const kept = [...common.keys()].filter((k) => common[k] * factors.lasting[k] > 0);
  const scaled = new Dense(kept.length, z.columns);
  for (const [at, k] of kept.entries()) {
    const size = Math.sqrt(common[k] * factors.lasting[k]) * (sum(exposures.row(k)) < 0 ? -1 : 1);
    multiply(scale(size, exposures.row(k)), volatility, scaled.row(at));
  }
  return { exposures: scaled, specific: addScaled(own, 1, multiply(doubt.combine(common, 1, passing), variances)) };
}

/** From the rows `first` to `last` of the block, for these of its assets. Each needs a value in those rows. */
export function forecastRisk(block: Block, job: Job, assets: Indexes, [first, last]: number[]): Forecast {
  const [all, specific] = [new Dense(riskColumns(job), assets.length), allocate(assets.length)];
  const moving = filled(assets.length, 1);
  const times = block.times.subarray(first, last + 1);
  const count = scoped(() => {
    const { volatilityHalfLife } = riskSettings(job, times, assets.length);
    const window = standardize(block, assets, [first, last], volatilityHalfLife);
    for (const asset of window.flat) moving[asset] = 0;
    multiply(window.volatility, window.volatility, specific);
    if (window.core.length === 0) return 0;

    const core = indexesOf(window.core);
    const settings = riskSettings(job, times, core.length);
    const z = window.z.picked(core);
    const factors = findFactors(z, window.present.picked(core), settings.factors, settings.correlationHalfLife);
    const model = combine(window, factors, volatilityHalfLife);
    const exposures = all.slice(0, model.exposures.rows + 1);
    exposures.values.set(model.exposures.values);
    specific.set(model.specific);
    const ratio = heldOutRatio(z, pick(window.volatility, core), factors);
    addSharedFactor(
      exposures,
      { exposures: model.exposures.picked(core), specific: pick(specific, core) },
      ratio,
      moving,
    );
    return exposures.rows;
  });
  return { exposures: all.slice(0, count), specific, moving };
}
