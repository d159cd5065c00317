import type { Job, OptionName } from "../job/schema.ts";
import type { Vector } from "../linalg/arena.ts";
import type { Dense } from "../linalg/dense.ts";
import type { Block } from "./block.ts";
import type { Universe } from "./universe.ts";

/** A prediction for each asset of the universe. */
export interface Signal {
  values: Vector;
  /** The size of the terms that the values were summed from. Differences far below it are rounding noise. */
  scale: number;
}

/** What a model makes of a row that it has not trained on. */
export interface Scores {
  /** One for each kept component. */
  score: ArrayLike<number>;
  factorReturn: ArrayLike<number>;
  /** The share of its portfolio's gross weight that has a value on the row. */
  coverage: ArrayLike<number>;
}

/** The same row's returns as the model explains them, one for each asset of the universe. */
export interface Explanation {
  /** The return less exposures times that row's factors: what a hedged position earns. NaN in a gap. */
  residual: Vector;
  /** The weight of the asset's own return in that fit. */
  leverage(): Vector;
  /** Exposures times the factor premia, both known before the row. */
  predicted: Vector;
}

/** What a fold's factors span on one row. */
export interface Exposures {
  /** Factors by assets, for returns times `multiplier`. */
  exposures: Dense;
  /** Default: 1 for every asset. */
  multiplier?: Vector;
}

/** A model fitted on one fold. Rows are those of the block, and a call may use no row after the one that it is given. */
export interface Fit {
  /** The components that passed the mask, ascending and counted from 0. */
  kept: number[];
  /** One for each of the job's `factors` components; NaN where the method defines none. */
  variance: ArrayLike<number>;
  varianceShare: ArrayLike<number>;
  noiseBound: number;
  /** The asset of the block whose variance alone sets the noise bound, if one does. */
  boundSetter?: number;
  /** A row that made a component of its own, which left a hole in the mask. */
  wildRow?: number;
  /** False if an iterative fit stopped at its limit. */
  converged: boolean;
  /** Absent if the method has no one set of factors. */
  scores?(row: number): Scores;
  explain?(row: number): Explanation;
  /** In the order of the model's `signalNames`, for the returns after `row`; undefined where there is none. */
  signals(row: number): (Signal | undefined)[];
  /** The same fit for a job with fewer factors, or other proximate ones. Absent if those would need their own fit. */
  forJob?(job: Job): Fit;
  /** As known at the close of the row. */
  exposuresAt?(row: number): Exposures;
  /** In the order of the model's `tangencyNames`: weights to hold after `row`, at any scale. Empty if nothing is kept. */
  tangencies(row: number): Vector[];
}

/** Fits the fold that ends at a row of the block. It is called for ascending rows, in one arena scope each. */
export type FoldFitter = (end: number, universe: Universe) => Fit;

/** How a run's folds move. The plan's schedule has their exact rows. */
export interface Pace {
  /** The rows of the longest window. One that would start before the block's first row starts there. */
  window: number;
  /** The usual number of rows from one fold to the next. */
  stride: number;
}

/** The size of a fold's problem. */
export interface Shape extends Pace {
  assets: number;
  /** The columns of the characteristics file; 0 without one. */
  characteristics: number;
}

export interface Model {
  /** Options that only some methods have, and this one does. */
  options: OptionName[];
  /** Whether a fold has one set of loadings, which the tables about loadings and portfolios need. */
  fixedLoadings: boolean;
  defaultStep(window: number): number;
  defaultNoise: Job["noise"];
  signalNames(job: Job): string[];
  tangencyNames: string[];
  /** How many rows up to its last a fold reads. */
  lookback(job: Job, window: number): number;
  /**
   * A projection for one core, good to a factor of a few: time for a fold, what a task's first fold takes on top, and
   * memory beside the block.
   */
  cost(job: Job, shape: Shape): { seconds: number; startSeconds?: number; bytes: number };
  /** Called once a task. What it allocates in the arena lasts for the task. */
  start(block: Block, job: Job, pace: Pace): FoldFitter;
}
