import { meanOf } from "../columns.ts";
import { type Indexes, indexesOf, scoped } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, pick, select, sum, support, zeroGaps } from "../linalg/elements.ts";
import { scale } from "../linalg/vector.ts";
import { RECENT_ROWS, returnsAt } from "../models/universe.ts";
import { Random } from "../random.ts";
import { type Covariance, solveCovariance, varianceOf } from "../risk/covariance.ts";
import { type Forecast, forecastRisk } from "../risk/forecast.ts";
import type { Fold } from "./fold.ts";
import { recorder, type TaskContext } from "./recorder.ts";

const forecasts = new WeakMap<Fold, (Forecast & { assets: Indexes }) | undefined>();

/** For every asset with a recent value, whatever the fold's universe. It is made once, in the fold's scope. */
function forecastOf(fold: Fold, { block, job }: TaskContext): (Forecast & { assets: Indexes }) | undefined {
  return forecasts.getOrInsertComputed(fold, ({ rows, universe: { stages, moments } }) => {
    const assets = select(stages[0], moments.lastSeen, ">", rows[1] - RECENT_ROWS);
    return assets.length > 0 ? { assets, ...forecastRisk(block, job, assets, rows) } : undefined;
  });
}

/** `columns` are of the block, and `exposures` is factors by those assets. */
export const riskRecorder = recorder({
  name: "risk",
  fields: ["columns", "specific", "exposures"],
  isPerAsset: true,
  start: (out, task) => ({
    fold(fold) {
      const forecast = forecastOf(fold, task);
      if (!forecast) return;
      out.columns.append(forecast.assets);
      out.specific.append(forecast.specific);
      out.exposures.append(forecast.exposures.values);
    },
  }),
});

/** What each forecast is tried on. `random` is many portfolios. */
export const CHECKED_PORTFOLIOS = ["equal_weighted", "random", "minimum_variance"];
const RANDOM = { portfolios: 50, assets: 10 };

/** For each of `CHECKED_PORTFOLIOS`, portfolios by assets. All are fully invested. */
function checkedPortfolios(model: Covariance, seed: number): Dense[] {
  const count = model.specific.length;
  const [random, size] = [new Random(seed), Math.min(RANDOM.assets, Math.ceil(count / 2))];
  const drawn = Dense.zeros(RANDOM.portfolios, count);
  for (let portfolio = 0; portfolio < drawn.rows; portfolio++) {
    const held = new Set<number>();
    while (held.size < size) held.add(Math.floor(random.uniform() * count));
    for (const asset of held) drawn.values[portfolio * count + asset] = 1 / size;
  }
  const least = solveCovariance(model, filled(count, 1));
  return [new Dense(1, count, filled(count, 1 / count)), drawn, new Dense(1, count, scale(1 / sum(least), least))];
}

/**
 * By scored row and then by `CHECKED_PORTFOLIOS`: the means of the forecast variance, of the squared return, and of the
 * one over the other. Assets that hardly move are left out. All are empty if the fold has no other.
 */
export const riskChecksRecorder = recorder({
  name: "riskChecks",
  fields: ["forecast", "realized", "ratio"],
  start(out, task) {
    let checked: { assets: Indexes; sets: { weights: Dense; variances: number[] }[] } | undefined;
    return {
      fold(fold) {
        const forecast = forecastOf(fold, task);
        const places = forecast && support(forecast.moving);
        checked = undefined;
        if (!forecast || !places?.length) return;
        const model = { exposures: forecast.exposures.picked(places), specific: pick(forecast.specific, places) };
        const sets = checkedPortfolios(model, task.block.times[fold.rows[1]]).map((weights) => ({
          weights,
          variances: Array.from({ length: weights.rows }, (_, at) => scoped(() => varianceOf(model, weights.row(at)))),
        }));
        checked = { assets: indexesOf(places.map((at) => forecast.assets[at])), sets };
      },
      row({ row }) {
        if (!checked) return;
        const returns = zeroGaps(returnsAt(task.block, checked.assets, row));
        for (const { weights, variances } of checked.sets) {
          const squares = weights.project(returns).map((earned) => earned ** 2);
          out.forecast.push(meanOf(variances));
          out.realized.push(meanOf(squares));
          out.ratio.push(meanOf(squares.map((square, at) => square / variances[at])));
        }
      },
    };
  },
});
