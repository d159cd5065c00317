import { columnsOf } from "../columns.ts";
import { type Vector, vectorOf } from "../linalg/arena.ts";
import { countOutside, filled, presence, reciprocal, sum, zeroGaps } from "../linalg/elements.ts";
import { addScaled, multiply, norm } from "../linalg/vector.ts";
import type { Explanation } from "../models/model.ts";
import { recorder } from "../recording/recorder.ts";
import type { Table } from "../recording/table.ts";

/** An asset with a leverage this near 1 has a factor to itself, so the others say nothing of its return. */
const ALONE = 1e-8;

/** Each asset's residual had it been left out of the row's regression. */
function leftOut(returns: Vector, residual: Vector, leverage: Vector): Vector {
  const free = addScaled(filled(returns.length, 1), -1, leverage);
  const errors = multiply(residual, reciprocal(free));
  if (countOutside(free, ALONE, Infinity) > 0) {
    for (let i = 0; i < free.length; i++) if (Math.abs(free[i]) < ALONE) errors[i] = returns[i];
  }
  return errors;
}

/** Running sums for R-squared: rows, values, and the squares of returns and of the three kinds of error. */
export class ErrorSums {
  readonly values = new Float64Array(6);

  /** Returns the four sums of squares of this row. */
  addRow(returns: Vector, { residual, leverage, predicted }: Explanation): number[] {
    const errors = [
      returns,
      residual,
      leftOut(returns, residual, leverage()),
      addScaled(vectorOf(returns), -1, predicted),
    ];
    const squares = errors.map((values) => norm(zeroGaps(values)) ** 2);
    this.merge([1, sum(presence(returns)), ...squares]);
    return squares;
  }

  merge(sums: ArrayLike<number>): void {
    for (let i = 0; i < this.values.length; i++) this.values[i] += sums[i];
  }

  /** Against a forecast of zero, as in Kelly, Pruitt and Su (2019). */
  figures(): [periods: number, values: number, total: number, predictive: number, totalLeftOut: number] {
    const [periods, count, squares, unexplained, unexplainedByOthers, unpredicted] = this.values;
    return [periods, count, 1 - unexplained / squares, 1 - unpredicted / squares, 1 - unexplainedByOthers / squares];
  }
}

/** By row, the sum of squared returns and how much of it the other assets explain; at the task's end, its `sums`. */
export const errorsRecorder = recorder({
  name: "errors",
  fields: ["squares", "explained", "sums"],
  start(out) {
    const sums = new ErrorSums();
    return {
      row(row) {
        const explanation = row.explanation();
        const [squares, , unexplained] = explanation ? sums.addRow(row.returns, explanation) : [NaN, NaN, NaN];
        out.squares.push(squares);
        out.explained.push(squares - unexplained);
      },
      finish: () => out.sums.append(sums.values),
    };
  },
});

export const rSquared = {
  name: "r_squared",
  about: "The share of squared returns that the factors explain, and that their premia predict, out of sample.",
  columns: () =>
    columnsOf({
      sample: "text",
      n_periods: "int",
      n_obs: "int",
      total: "float",
      predictive: "float",
      total_left_out: "float",
    }),
  key: ["sample"],
  knownAt: "end",
  reported: "all",
  recorders: [errorsRecorder],
  assemble(rows, { labels }) {
    const sums = new ErrorSums();
    return {
      task: (task) => sums.merge(task.read(errorsRecorder).sums),
      finish() {
        if (sums.values[0] > 0) rows.add(labels.codeOf("out"), ...sums.figures());
      },
    };
  },
} satisfies Table;
