import { columnsOf } from "../columns.ts";
import { withLoadings } from "../recording/fold.ts";
import { recorder } from "../recording/recorder.ts";
import { needsFixedLoadings, type Table } from "../recording/table.ts";

/** For each pair of kept components, the covariance of their scores and of their returns. */
const covarianceRecorder = recorder({
  name: "covariance",
  fields: ["ofScores", "ofReturns"],
  start: (out) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      const { factors } = fit;
      const { rows, values } = factors.gram();
      for (let j = 0; j < rows; j++) {
        for (let k = 0; k < rows; k++) {
          const covariance = (values[j * rows + k] + values[k * rows + j]) / (2 * (fit.parts.window.rows - 1));
          out.ofScores.push(covariance);
          out.ofReturns.push(covariance / (factors.gross[j] * factors.gross[k]));
        }
      }
    },
  }),
});

export const factorCovariance: Table = {
  name: "factor_covariance",
  about: "The covariance of the factors over the window.",
  columns: () =>
    columnsOf({
      as_of: "time",
      component: "int",
      other_component: "int",
      score_covariance: "float",
      return_covariance: "float",
    }),
  key: ["as_of", "component", "other_component"],
  knownAt: { column: "as_of" },
  unavailable: needsFixedLoadings,
  recorders: [covarianceRecorder],
  assemble: (rows) => ({
    fold(fold) {
      const { ofScores, ofReturns } = fold.read(covarianceRecorder);
      let at = 0;
      for (const one of fold.orientation.factors) {
        for (const other of fold.orientation.factors) {
          const sign = one.sign * other.sign;
          rows.add(fold.asOf, one.component + 1, other.component + 1, sign * ofScores[at], sign * ofReturns[at]);
          at++;
        }
      }
    },
  }),
};
