import { lazy, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { absolute, presence, reciprocal, sum } from "../linalg/elements.ts";
import { solveWith, whitener } from "../linalg/small.ts";
import { multiply } from "../linalg/vector.ts";

/** From a portfolio's absolute weights, and 1 for each asset with a value. It is exactly 1 if all have one. */
export const coverageOf = (sizes: Vector, seen: Vector): number => sum(multiply(sizes, seen)) / sum(sizes);

/** Loadings, one component in each row, and the portfolios that they stand for: weights multiplier * loading / gross. */
export class Portfolios {
  /** The sum of each portfolio's absolute weights before it is scaled to 1. */
  readonly gross: Vector;
  private readonly multiplier: Vector;
  readonly loadings: Dense;
  /** Z'Z times each row of the loadings. */
  readonly images: () => Dense;

  constructor(loadings: Dense, multiplier: Vector, images: () => Dense) {
    this.loadings = loadings;
    this.images = images;
    this.multiplier = multiplier;
    this.gross = new Dense(loadings.rows, loadings.columns, absolute(loadings.values)).project(multiplier);
  }

  /** The cross products of the scores over the window. */
  readonly gram = lazy(() => this.loadings.dots(this.images()));

  first(count: number): Portfolios {
    return new Portfolios(this.loadings.slice(0, count), this.multiplier, () => this.images().slice(0, count));
  }

  /** For each portfolio, the share of its gross weight that has one of these returns. */
  coverage(returns: Vector): number[] {
    const seen = Number.isNaN(sum(returns)) ? presence(returns) : undefined;
    return Array.from(this.gross, (_, k) =>
      seen ? coverageOf(multiply(absolute(this.loadings.row(k)), this.multiplier), seen) : 1,
    );
  }

  /** The assets' weights in the mix with the best Sharpe ratio over the window. `drift` is mean returns times multipliers. */
  tangency(drift: Vector): Vector {
    const mix = solveWith(whitener(this.gram()), this.loadings.project(drift));
    return multiply(this.loadings.combine(mix), this.multiplier);
  }

  /** From returns times multipliers. */
  returns(scaled: Vector): Vector {
    return multiply(this.loadings.project(scaled), reciprocal(this.gross));
  }
}
