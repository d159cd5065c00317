import { columnsOf } from "../columns.ts";
import { outOfSample, type PricingFigures, PricingModel, type Sums } from "../evaluate/pricing.ts";
import type { ReferenceFit } from "../evaluate/reference-fit.ts";
import { indexesOf, type Vector, vectorOf, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, pick, sum, tally } from "../linalg/elements.ts";
import { multiply, scale } from "../linalg/vector.ts";
import type { PcaFit } from "../models/pca-fit.ts";
import type { Portfolios } from "../models/portfolios.ts";
import { withLoadings } from "../recording/fold.ts";
import { recorder } from "../recording/recorder.ts";
import { needsFixedLoadings, needsReturns, type Table } from "../recording/table.ts";

const SETS = ["factors", "proximate", "reference"];

/** A factor set in one fold: its model, and its returns on a scored row. */
interface Priced {
  model: PricingModel;
  returns(row: number): Vector;
}

function pricePortfolios(fit: PcaFit, portfolios: Portfolios): Priced {
  const { gross } = portfolios;
  const count = gross.length;
  const [gram, cross] = [new Dense(count, count), new Dense(count, fit.parts.drift.length)];
  for (let j = 0; j < count; j++) {
    for (let k = 0; k < count; k++)
      gram.values[j * count + k] = portfolios.gram().values[j * count + k] / (gross[j] * gross[k]);
    multiply(scale(1 / gross[j], portfolios.images().row(j), cross.row(j)), fit.inverseMultiplier(), cross.row(j));
  }
  const model = new PricingModel({
    rows: fit.parts.window.rows,
    means: portfolios.returns(fit.parts.drift),
    gram,
    cross,
  });
  return { model, returns: (row) => portfolios.returns(fit.held(row)) };
}

function priceReference(fit: PcaFit, { series: { centred, means }, covariances }: ReferenceFit): Priced {
  const { window, block } = fit.parts;
  const cross = covariances().timesDiagonal(fit.inverseMultiplier());
  const model = new PricingModel({ rows: window.rows, means, gram: centred.dots(centred), cross });
  return {
    model,
    returns: (row) => vectorOf(block.reference?.subarray(row * means.length, (row + 1) * means.length) ?? []),
  };
}

/**
 * `earned` has the return of the factors' tangency portfolio on each row.
 * For the task's last fold, `inSample` has each set's `PricingFigures`. At the task's end, the others have each set's
 * `Sums`: of its tangency portfolio's returns, and of the residuals of each column of the block.
 */
export const pricingRecorder = recorder({
  name: "pricing",
  fields: ["earned", "inSample", "tangency", "residuals"],
  start(out, { block }) {
    const sums = SETS.slice(0, block.reference ? 3 : 2).map(() => ({
      tangency: zeros(3),
      residuals: zeros(3 * block.assets.length),
    }));
    const first = indexesOf([0]);
    let sets: Priced[] = [];
    return {
      fold(fold) {
        const fit = withLoadings(fold);
        sets = fit
          ? [fit.factors, fit.proximate().portfolios].map((portfolios) => pricePortfolios(fit, portfolios))
          : [];
        const reference = fold.reference();
        if (fit && reference) sets.push(priceReference(fit, reference));
        if (!fold.isLast) return;
        const { assets, mean, moments } = fold.universe;
        const squares = pick(moments.squares, assets);
        for (const { model } of sets) {
          const { periods, sharpe, rmsAlpha, idioVariance } = model.inSample(mean, squares);
          out.inSample.append([periods, sharpe, rmsAlpha, idioVariance]);
        }
      },
      row({ fold, row, returns, isScored }) {
        out.earned.push(isScored && sets[0] ? sets[0].model.tangencyReturn(sets[0].returns(row)) : NaN);
        if (!isScored) return;
        const { assets } = fold.universe;
        sets.forEach((set, index) => {
          const factors = set.returns(row);
          if (Number.isNaN(sum(factors))) return;
          tally(filled(1, set.model.tangencyReturn(factors)), first, sums[index].tangency);
          tally(set.model.residuals(returns, factors), assets, sums[index].residuals);
        });
      },
      finish() {
        for (const { tangency, residuals } of sums) {
          out.tangency.append(tangency);
          out.residuals.append(residuals);
        }
      },
    };
  },
});

/** Adds the sums that start at `at`. */
function merge(sums: Sums, more: Float64Array, at: number): void {
  for (let i = 0; i < sums.length; i++) sums[i] += more[at + i];
}

const noSums = (): Sums => [0, 0, 0];

export const pricing = {
  name: "pricing",
  about: "The Sharpe ratio, pricing error and unexplained variance of each factor set.",
  columns: () =>
    columnsOf({
      factor_set: "text",
      sample: "text",
      n_periods: "int",
      sharpe: "float",
      rms_alpha: "float",
      idio_variance: "float",
      annual_sharpe: "float",
      annual_rms_alpha: "float",
      annual_idio_volatility: "float",
    }),
  key: ["factor_set", "sample"],
  knownAt: "end",
  reported: "all",
  unavailable: (job) => needsFixedLoadings(job) ?? needsReturns(job),
  recorders: [pricingRecorder],
  assemble(rows, { labels, panel: { rowsPerYear } }) {
    const sets = SETS.map((name) => ({ name, tangency: noSums(), residuals: [] as Sums[] }));
    let inSample: number[] = [];
    return {
      task(task) {
        inSample = [...task.folds[task.folds.length - 1].read(pricingRecorder).inSample];
        const { tangency, residuals } = task.read(pricingRecorder);
        sets.slice(0, tangency.length / 3).forEach((set, index) => {
          merge(set.tangency, tangency, 3 * index);
          task.labels.forEach((label, column) => {
            const at = 3 * (index * task.labels.length + column);
            set.residuals[label] ??= noSums();
            merge(set.residuals[label], residuals, at);
          });
        });
      },
      finish() {
        sets.forEach(({ name, tangency, residuals }, index) => {
          const add = (sample: string, { periods, sharpe, rmsAlpha, idioVariance }: PricingFigures): void =>
            rows.add(
              labels.codeOf(name),
              labels.codeOf(sample),
              periods,
              sharpe,
              rmsAlpha,
              idioVariance,
              sharpe * Math.sqrt(rowsPerYear),
              rmsAlpha * rowsPerYear,
              Math.sqrt(idioVariance * rowsPerYear),
            );
          const [periods, sharpe, rmsAlpha, idioVariance] = inSample.slice(4 * index);
          if (periods) add("in", { periods, sharpe, rmsAlpha, idioVariance });
          if (tangency[0] >= 3)
            add(
              "out",
              outOfSample(
                tangency,
                residuals.filter(([count]) => count > 0),
              ),
            );
        });
      },
    };
  },
} satisfies Table;
