import type { Job } from "../../job/schema.ts";
import { type Indexes, type Vector, vectorOf } from "../../linalg/arena.ts";
import { gramSolver } from "../../linalg/cholesky.ts";
import { Dense } from "../../linalg/dense.ts";
import { presence, zeroGaps } from "../../linalg/elements.ts";
import { addScaled, multiply, norm } from "../../linalg/vector.ts";
import type { Block } from "../block.ts";
import type { Explanation, Signal } from "../model.ts";
import { MOMENTUM_ROWS, REVERSAL_ROWS, trailingSum } from "../signals.ts";
import type { Characteristics } from "./characteristics.ts";

/** What a fit with moving exposures reads after its window. */
export interface Setting {
  block: Block;
  job: Job;
  characteristics: Characteristics;
  /** The fold's universe. */
  assets: Indexes;
}

/** The slopes of returns on exposures, one kind in each row, across the assets that have a return. */
export function regress(exposures: Dense, returns: Vector): Vector {
  const [x, seen] = [new Dense(exposures.rows, exposures.columns), presence(returns)];
  for (let k = 0; k < x.rows; k++) multiply(exposures.row(k), seen, x.row(k));
  return gramSolver(x)(x.project(zeroGaps(returns)));
}

export const rootMeanSquare = (values: Vector): number => norm(values) / Math.sqrt(values.length);

export function explanationOf(returns: Vector, fitted: Vector, predicted: Vector): Explanation {
  return { fitted, predicted, residual: addScaled(vectorOf(returns), -1, fitted) };
}

/** Momentum and reversal on a row, given the part of any returns that the model explains. */
export function trendSignals({ block, assets }: Setting, row: number, common: (returns: Vector) => Vector): Signal[] {
  const [long, short] = [MOMENTUM_ROWS, REVERSAL_ROWS].map((count) => trailingSum(block, assets, row, count));
  return [
    { values: common(long), scale: rootMeanSquare(long) },
    { values: addScaled(common(short), -1, short), scale: rootMeanSquare(short) },
  ];
}
