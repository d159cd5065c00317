// Choosing among jobs: in hindsight, and as it could have been done at the time.

import { max } from "d3-array";
import { icStatistics } from "../evaluate/ic-statistics.ts";
import { adjusted, gainP } from "../report/summary.ts";
import type { Score, Selection } from "./comparison.ts";

/** By scored row, with NaN where there is none. */
export interface Gains {
  /** A return or, beside `squares`, the part of a sum of squares that is explained. */
  gains: Float64Array;
  squares?: Float64Array;
}

export interface Candidate extends Gains {
  name: string;
  /** For each fold, how many scored rows came before it. */
  refits: number[];
}

export interface Terms {
  rowsPerYear: number;
  /** The rows from a choice until it is held, and what it costs to change. */
  lag: number;
  switchCost: number;
}

/** The measure of the rows so far, for one period. */
class Running {
  private count = 0;
  private total = 0;
  private squares = 0;

  add({ gains, squares }: Gains, row: number): void {
    if (Number.isNaN(gains[row])) return;
    this.count++;
    this.total += gains[row];
    this.squares += squares?.[row] ?? gains[row] ** 2;
  }

  measure(history: Gains): number {
    const { count, total, squares } = this;
    if (history.squares) return total / squares;
    return count < 3 ? NaN : total / count / Math.sqrt((squares - total ** 2 / count) / (count - 1));
  }
}

function scoreOf(history: Gains, rowsPerYear: number): Score {
  const running = new Running();
  for (let row = 0; row < history.gains.length; row++) running.add(history, row);
  const { t, p } = icStatistics(history.gains, 1);
  return { value: running.measure(history) * (history.squares ? 1 : Math.sqrt(rowsPerYear)), t, p: gainP({ t, p }) };
}

/** Jobs that keep the same components have the same record, but for the solver's tolerance. */
const TIE = 1e-6;

const isBest = (value: number, values: number[]): boolean => value >= (max(values) ?? NaN) - TIE;

/** Undefined if none has a value. */
const firstBest = (values: number[]): number | undefined => values.keys().find((at) => isBest(values[at], values));

/** The candidate held on each row. It is the first until another has a better record at a refit of the one held. */
function choose(candidates: Candidate[], lag: number): Int32Array {
  const records = candidates.map(() => new Running());
  const refits = candidates.map((candidate) => new Set(candidate.refits));
  const held = new Int32Array(candidates[0].gains.length);
  for (let row = 0, choice = 0; row + lag < held.length; row++) {
    if (refits[choice].has(row)) {
      const values = records.map((record, at) => record.measure(candidates[at]));
      if (!isBest(values[choice], values)) choice = firstBest(values) ?? choice;
    }
    held[row + lag] = choice;
    for (const [at, record] of records.entries()) record.add(candidates[at], row);
  }
  return held;
}

/** `held` and `gains` are the walk forward's, by row. */
export function select(
  candidates: Candidate[],
  { rowsPerYear, lag, switchCost }: Terms,
): Selection & { held: Int32Array; gains: Float64Array } {
  const held = choose(candidates, lag);
  const isSwitch = (row: number): boolean => row > 0 && held[row] !== held[row - 1];
  const gains = Float64Array.from(
    held,
    (choice, row) => candidates[choice].gains[row] - (isSwitch(row) ? switchCost : 0),
  );
  const squares =
    candidates[0].squares && Float64Array.from(held, (choice, row) => candidates[choice].squares?.[row] ?? NaN);
  const scores = candidates.map((candidate, at) => ({
    job: candidate.name,
    ...scoreOf(candidate, rowsPerYear),
    chosen: held.filter((choice) => choice === at).length / held.length,
  }));
  const adjustedPs = new Map(adjusted(scores, ({ p }) => p).map(({ job, adjustedP }) => [job, adjustedP]));
  const jobs = scores.map((score) => ({ ...score, adjustedP: adjustedPs.get(score.job) ?? NaN }));
  const switches = held.filter((_, row) => isSwitch(row)).length;
  const walkForward = { ...scoreOf({ gains, squares }, rowsPerYear), switches };
  return { jobs, best: jobs[firstBest(jobs.map(({ value }) => value)) ?? 0], walkForward, held, gains };
}
