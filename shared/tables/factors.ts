import { columnsOf } from "../columns.ts";
import { withLoadings } from "../recording/fold.ts";
import { recorder } from "../recording/recorder.ts";
import type { Table } from "../recording/table.ts";

/** Each is scored rows by kept components. All but `coverage` are NaN on a row with too few values. */
const scoresRecorder = recorder({
  name: "scores",
  fields: ["score", "factorReturn", "proximateScore", "proximateReturn", "coverage"],
  start: (out) => ({
    row({ fold, row, isScored }) {
      const [own, fit] = [fold.fit?.scores?.(row), withLoadings(fold)];
      const proximate = fit?.scores(row, fit.proximate().portfolios);
      for (let k = 0; own && k < own.score.length; k++) {
        out.score.push(isScored ? own.score[k] : NaN);
        out.factorReturn.push(isScored ? own.factorReturn[k] : NaN);
        out.proximateScore.push(isScored && proximate ? proximate.score[k] : NaN);
        out.proximateReturn.push(isScored && proximate ? proximate.factorReturn[k] : NaN);
        out.coverage.push(own.coverage[k]);
      }
    },
  }),
});

export const factors: Table = {
  name: "factors",
  about: "Out-of-sample scores and returns of the factors and their proximate factors.",
  columns: () =>
    columnsOf({
      date: "time",
      component: "int",
      as_of: "time",
      score: "float",
      factor_return: "float",
      proximate_score: "float",
      proximate_return: "float",
      coverage: "float",
    }),
  key: ["date", "component"],
  knownAt: { column: "date" },
  charted: { by: "component", values: ["factor_return", "proximate_return"] },
  unavailable: ({ method }) =>
    method === "autoencoder" ? "each seed of --method autoencoder has factors of its own" : undefined,
  recorders: [scoresRecorder],
  assemble: (rows, { job }) => ({
    fold(fold) {
      const { score, factorReturn, proximateScore, proximateReturn, coverage } = fold.read(scoresRecorder);
      const { factors, proximate } = fold.orientation;
      for (let offset = 1, at = 0; offset <= fold.scoredRows; offset++, at += factors.length) {
        for (let k = 0; k < job.factors; k++) {
          const [own, small] = [fold.kept.indexOf(k), proximate.findIndex(({ component }) => component === k)];
          const [sign, smallSign] = [factors[own]?.sign ?? NaN, proximate[small]?.sign ?? NaN];
          rows.add(
            fold.timeAt(offset),
            k + 1,
            fold.asOf,
            sign * score[at + own],
            sign * factorReturn[at + own],
            smallSign * proximateScore[at + small],
            smallSign * proximateReturn[at + small],
            own < 0 ? NaN : coverage[at + own],
          );
        }
      }
    },
  }),
};
