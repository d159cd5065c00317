import { columnsOf } from "../columns.ts";
import { allocate, type Vector } from "../linalg/arena.ts";
import { presence, sum, zeroGaps } from "../linalg/elements.ts";
import { addScaled, norm, scale } from "../linalg/vector.ts";
import type { Explanation } from "../models/model.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** Running sums for R-squared: rows, values, and the squares of returns and of the two kinds of error. */
export class ErrorSums {
  readonly values = new Float64Array(5);

  addRow(returns: Vector, { fitted, predicted }: Pick<Explanation, "fitted" | "predicted">): void {
    const errors = allocate(returns.length);
    const squaresLess = (weight: number, values: Vector): number =>
      norm(zeroGaps(addScaled(scale(-weight, values, errors), 1, returns), errors)) ** 2;
    this.merge([1, sum(presence(returns)), squaresLess(0, returns), squaresLess(1, fitted), squaresLess(1, predicted)]);
  }

  merge(sums: ArrayLike<number>): void {
    for (let i = 0; i < this.values.length; i++) this.values[i] += sums[i];
  }

  /** Against a forecast of zero, as in Kelly, Pruitt and Su (2019). */
  figures(): [periods: number, values: number, total: number, predictive: number] {
    const [periods, count, squares, unexplained, unpredicted] = this.values;
    return [periods, count, 1 - unexplained / squares, 1 - unpredicted / squares];
  }
}

const errorsMeasure: Measure = {
  name: "errors",
  start(tape) {
    const sums = new ErrorSums();
    return {
      row(row) {
        const explanation = row.explanation();
        if (explanation) sums.addRow(row.returns, explanation);
      },
      finish: () => tape.append(sums.values),
    };
  },
};

export const rSquared: Table = {
  name: "r_squared",
  about: "The share of squared returns that the factors explain, and that their premia predict, out of sample.",
  columns: () => columnsOf({ sample: "text", n_periods: "int", n_obs: "int", total: "float", predictive: "float" }),
  key: ["sample"],
  knownAt: "end",
  reported: "all",
  measures: () => [errorsMeasure],
  assemble(rows, { labels }) {
    const sums = new ErrorSums();
    return {
      task: (task) => sums.merge(task.read(errorsMeasure).take()),
      finish() {
        if (sums.values[0] > 0) rows.add(labels.codeOf("out"), ...sums.figures());
      },
    };
  },
};
