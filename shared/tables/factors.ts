import { columnsOf } from "../columns.ts";
import type { Scores } from "../models/model.ts";
import { withLoadings } from "./fold.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** For each row: each factor's coverage, 1 if the row is scored, and then a score and a return for each factor and each proximate factor. */
const scoresMeasure: Measure = {
  name: "scores",
  start(tape) {
    const write = (scores?: Scores): void => {
      for (let k = 0; scores && k < scores.score.length; k++) tape.push(scores.score[k], scores.factorReturn[k]);
    };
    return {
      row({ fold, row, isScored }) {
        const scores = fold.fit?.scores?.(row);
        tape.append(scores?.coverage ?? []);
        tape.push(Number(isScored));
        if (!isScored) return;
        const fit = withLoadings(fold);
        write(scores);
        write(fit?.scores(row, fit.proximate().portfolios));
      },
    };
  },
};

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
  measures: () => [scoresMeasure],
  assemble(rows, { job }) {
    const values = new Float64Array(5 * job.factors);
    return {
      fold(fold) {
        const cursor = fold.read(scoresMeasure);
        for (let offset = 1; offset <= fold.scoredRows; offset++) {
          values.fill(NaN);
          for (const component of fold.kept) values[5 * component + 4] = cursor.next();
          const sets = cursor.next() ? [fold.orientation.factors, fold.orientation.proximate] : [];
          sets.forEach((placements, set) => {
            for (const { component, sign } of placements) {
              values[5 * component + 2 * set] = sign * cursor.next();
              values[5 * component + 2 * set + 1] = sign * cursor.next();
            }
          });
          for (let k = 0, at = 0; k < job.factors; k++) {
            rows.add(
              fold.timeAt(offset),
              k + 1,
              fold.asOf,
              values[at++],
              values[at++],
              values[at++],
              values[at++],
              values[at++],
            );
          }
        }
      },
    };
  },
};
