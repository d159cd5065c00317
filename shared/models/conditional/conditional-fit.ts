import type { Job } from "../../job/schema.ts";
import type { Indexes, Vector } from "../../linalg/arena.ts";
import { gramSolver } from "../../linalg/cholesky.ts";
import type { Dense } from "../../linalg/dense.ts";
import { filled } from "../../linalg/elements.ts";
import { solveWith, whitener } from "../../linalg/small.ts";
import { addScaled, norm, scale } from "../../linalg/vector.ts";
import type { Block } from "../block.ts";
import type { Signal } from "../model.ts";
import { MOMENTUM_ROWS, REVERSAL_ROWS, trailingSum } from "../signals.ts";
import type { RankedCharacteristics } from "./characteristics.ts";

/** What a fit with moving exposures reads after its window. */
export interface FitContext {
  block: Block;
  job: Job;
  characteristics: RankedCharacteristics;
  /** The fold's universe. */
  assets: Indexes;
}

export const rootMeanSquare = (values: Vector): number => norm(values) / Math.sqrt(values.length);

/** The mix with the best Sharpe ratio of some factors, each a row of returns over the window. */
export function tangencyMix(factors: Dense): Vector {
  const means = factors.project(filled(factors.columns, 1 / factors.columns));
  const gram = factors.dots(factors);
  for (let k = 0; k < gram.rows; k++) addScaled(gram.row(k), -factors.columns * means[k], means);
  return solveWith(whitener(gram), means);
}

/** The assets' weights in a mix of the portfolios that each have exposure 1 to one factor and 0 to the others. */
export const weightsOf = (exposures: Dense, mix: Vector): Vector =>
  exposures.combine(gramSolver(exposures)(scale(1, mix)));

/** Momentum and reversal on a row, given the part of any returns that the model explains. */
export function trendSignals(
  { block, assets }: FitContext,
  row: number,
  common: (returns: Vector) => Vector,
): Signal[] {
  const [long, short] = [MOMENTUM_ROWS, REVERSAL_ROWS].map((count) => trailingSum(block, assets, row, count));
  return [
    { values: common(long), scale: rootMeanSquare(long) },
    { values: addScaled(common(short), -1, short), scale: rootMeanSquare(short) },
  ];
}
