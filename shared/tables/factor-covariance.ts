import { columnsOf } from "../columns.ts";
import { needsFixedLoadings } from "./common-measures.ts";
import { withLoadings } from "./fold.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** For each pair of kept components, the covariance of their scores and of their returns. */
const covarianceMeasure: Measure = {
  name: "covariance",
  start: (tape, { window }) => ({
    fold(fold) {
      const factors = withLoadings(fold)?.factors;
      if (!factors) return;
      const { rows, values } = factors.gram();
      for (let j = 0; j < rows; j++) {
        for (let k = 0; k < rows; k++) {
          const covariance = (values[j * rows + k] + values[k * rows + j]) / (2 * (window - 1));
          tape.push(covariance, covariance / (factors.gross[j] * factors.gross[k]));
        }
      }
    },
  }),
};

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
  measures: () => [covarianceMeasure],
  assemble: (rows) => ({
    fold(fold) {
      const cursor = fold.read(covarianceMeasure);
      for (const one of fold.orientation.factors) {
        for (const other of fold.orientation.factors) {
          const sign = one.sign * other.sign;
          rows.add(fold.asOf, one.component + 1, other.component + 1, sign * cursor.next(), sign * cursor.next());
        }
      }
    },
  }),
};
