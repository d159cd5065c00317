import type { Job } from "../job/schema.ts";
import type { Block } from "../models/block.ts";
import type { Fold, ScoredRow, SignalDate } from "./fold.ts";
import type { Tape } from "./tape.ts";

export interface TaskContext {
  block: Block;
  job: Job;
  window: number;
}

/** For each fold: `fold`, then `date` for each row from its `as_of` on and `row` for the row after that one. */
export interface Taker {
  fold?(fold: Fold): void;
  date?(date: SignalDate): void;
  row?(row: ScoredRow): void;
  /** What it writes here belongs to the task, not to a fold. */
  finish?(): void;
}

/** Numbers that a task writes down for the reducer. Tables may share one; a task takes only those that are needed. */
export interface Measure {
  name: string;
  /** Whether it reads rows as far ahead as the longest horizon. */
  readsForward?: boolean;
  start(tape: Tape, task: TaskContext): Taker;
}
