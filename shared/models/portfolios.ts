import { lazy, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { absolute, reciprocal } from "../linalg/elements.ts";
import { multiply } from "../linalg/vector.ts";

/** Loadings, one component in each row, and the portfolios that they stand for: weights multiplier * loading / gross. */
export class Portfolios {
  /** The sum of each portfolio's absolute weights before it is scaled to 1. */
  readonly gross: Vector;
  readonly loadings: Dense;
  /** Z'Z times each row of the loadings. */
  readonly images: () => Dense;

  constructor(loadings: Dense, multiplier: Vector, images: () => Dense) {
    this.loadings = loadings;
    this.images = images;
    this.gross = new Dense(loadings.rows, loadings.columns, absolute(loadings.values)).project(multiplier);
  }

  /** The cross products of the scores over the window. */
  readonly gram = lazy(() => this.loadings.dots(this.images()));

  /** From returns times multipliers. */
  returns(scaled: Vector): Vector {
    return multiply(this.loadings.project(scaled), reciprocal(this.gross));
  }
}
