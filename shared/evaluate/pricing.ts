import type { Vector } from "../linalg/arena.ts";
import type { Dense } from "../linalg/dense.ts";
import { sum } from "../linalg/elements.ts";
import { solveWith, whitener } from "../linalg/small.ts";
import { addScaled, dot, multiply, scale } from "../linalg/vector.ts";

/** A set of factors over a window, as sums of products about the means. */
export interface FactorMoments {
  rows: number;
  means: Vector;
  /** `factors × factors`. */
  gram: Dense;
  /** `factors × assets`: with each asset's returns. */
  cross: Dense;
}

export interface PricingFigures {
  periods: number;
  /** Of the tangency portfolio, for one period. */
  sharpe: number;
  rmsAlpha: number;
  idioVariance: number;
}

/** The regression of every asset on a set of factors, and the factors' tangency portfolio. */
export class PricingModel {
  /** T, such that T'T is the pseudo-inverse of the factors' Gram matrix. */
  private readonly root: Dense;
  private readonly tangency: Vector;
  private readonly moments: FactorMoments;

  constructor(moments: FactorMoments) {
    this.moments = moments;
    this.root = whitener(moments.gram);
    this.tangency = scale(moments.rows - 1, this.solve(moments.means));
  }

  tangencyReturn(factors: Vector): number {
    return dot(this.tangency, factors);
  }

  /** Returns less slopes times factors: the intercept stays in. */
  residuals(returns: Vector, factors: Vector): Vector {
    return this.moments.cross.combine(this.solve(factors), -1, scale(1, returns));
  }

  /** On the window itself, given each asset's mean and its sum of squares about it. */
  inSample(means: Vector, squares: Vector): PricingFigures {
    const { rows, cross } = this.moments;
    const alphas = this.residuals(means, this.moments.means);
    const left = scale(1, squares);
    for (let k = 0; k < this.root.rows; k++) {
      const explained = cross.combine(this.root.row(k));
      addScaled(left, -1, multiply(explained, explained, explained));
    }
    return {
      periods: rows,
      sharpe: Math.sqrt(this.tangencyReturn(this.moments.means)),
      rmsAlpha: Math.sqrt(dot(alphas, alphas) / alphas.length),
      idioVariance: Math.max(0, sum(left)) / rows / left.length,
    };
  }

  private solve(x: Vector): Vector {
    return solveWith(this.root, x);
  }
}

/** A count, a sum and a sum of squares. */
export type Sums = [count: number, sum: number, squares: number];

/** From the sums of the tangency portfolio's returns and of each asset's residuals. Assets weigh by their counts. */
export function outOfSample([periods, total, squares]: Sums, residuals: Iterable<Sums>): PricingFigures {
  let [count, alphas, variances] = [0, 0, 0];
  for (const [n, residualSum, residualSquares] of residuals) {
    count += n;
    alphas += residualSum ** 2 / n;
    variances += Math.max(0, residualSquares - residualSum ** 2 / n);
  }
  const sharpe = total / periods / Math.sqrt((squares - total ** 2 / periods) / (periods - 1));
  return { periods, sharpe, rmsAlpha: Math.sqrt(alphas / count), idioVariance: variances / count };
}
