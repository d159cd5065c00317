import { allocateIndexes, type Indexes, type Vector, zeros } from "../linalg/arena.ts";
import { tally } from "../linalg/elements.ts";
import { kernels } from "../linalg/kernels.ts";
import type { Ranks } from "../linalg/ordering.ts";
import { dot } from "../linalg/vector.ts";

const QUINTILES = 5;
/** The quintile of an asset that has no rank. */
export const UNRANKED = -1;

/** Each asset's quintile, from 0 for the lowest ranks. Tied assets share one. Undefined if too few differ. */
export function quintilesOf({ centred, count }: Ranks, present: Vector): Indexes | undefined {
  if (count < QUINTILES || dot(centred, centred) === 0) return undefined;
  const quintiles = allocateIndexes(centred.length);
  kernels.groupRanks(quintiles, centred, present, count, QUINTILES, centred.length);
  return quintiles;
}

/** One signal's running sums by quintile: of periods and turnover, then for each horizon of periods and mean returns. */
export class QuintileSums {
  readonly values: Float64Array;

  constructor(horizons: number) {
    this.values = new Float64Array(QUINTILES * (2 + 3 * horizons));
  }

  /** `horizon` is a place in the job's list. */
  addReturns(horizon: number, quintiles: Indexes, forward: Vector): void {
    const sums = tally(forward, quintiles, zeros(3 * QUINTILES));
    let count = 0;
    let total = 0;
    for (let q = 0; q < QUINTILES; q++) {
      count += sums[3 * q];
      total += sums[3 * q + 1];
    }
    for (let q = 0, at = QUINTILES * (2 + 3 * horizon); q < QUINTILES; q++, at += 3) {
      if (sums[3 * q] === 0) continue;
      const mean = sums[3 * q + 1] / sums[3 * q];
      this.values[at]++;
      this.values[at + 1] += mean;
      this.values[at + 2] += mean - total / count;
    }
  }

  /** The share of each quintile that was not in it before. Both are by the same assets. */
  addTurnover(before: Indexes, now: Indexes): void {
    const counts = allocateIndexes(2 * QUINTILES);
    kernels.countMoves(counts, before, now, QUINTILES, now.length);
    for (let q = 0; q < QUINTILES; q++) {
      if (counts[2 * q] === 0) continue;
      this.values[2 * q]++;
      this.values[2 * q + 1] += counts[2 * q + 1] / counts[2 * q];
    }
  }

  /** For each quintile that had a period: its number from 1, periods, mean return, excess over all, and turnover. */
  figures(horizon: number): number[][] {
    return Array.from({ length: QUINTILES }, (_, q) => {
      const [periods, total, excess] = this.values.subarray(QUINTILES * (2 + 3 * horizon) + 3 * q);
      return [q + 1, periods, total / periods, excess / periods, this.values[2 * q + 1] / this.values[2 * q]];
    }).filter(([, periods]) => periods > 0);
  }
}
