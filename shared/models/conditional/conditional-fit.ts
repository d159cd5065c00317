import type { Job } from "../../job/schema.ts";
import type { Indexes, Vector } from "../../linalg/arena.ts";
import { addScaled, norm } from "../../linalg/vector.ts";
import type { Block } from "../block.ts";
import type { Signal } from "../model.ts";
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

export const rootMeanSquare = (values: Vector): number => norm(values) / Math.sqrt(values.length);

/** Momentum and reversal on a row, given the part of any returns that the model explains. */
export function trendSignals({ block, assets }: Setting, row: number, common: (returns: Vector) => Vector): Signal[] {
  const [long, short] = [MOMENTUM_ROWS, REVERSAL_ROWS].map((count) => trailingSum(block, assets, row, count));
  return [
    { values: common(long), scale: rootMeanSquare(long) },
    { values: addScaled(common(short), -1, short), scale: rootMeanSquare(short) },
  ];
}
