import type { Job } from "../job/schema.ts";
import type { Block } from "../models/block.ts";
import type { Fold, ScoredRow, SignalDate } from "./fold.ts";
import type { GrowingArray, NamedFields } from "./recording.ts";

export interface TaskContext {
  block: Block;
  job: Job;
  window: number;
}

/** For each fold: `fold`, then `date` for each row from its `as_of` on and `row` for the row after that one. */
export interface RecorderHooks {
  fold?(fold: Fold): void;
  date?(date: SignalDate): void;
  row?(row: ScoredRow): void;
  /** What it writes here belongs to the task, not to a fold. */
  finish?(): void;
}

/** Writes named arrays while a task's folds are fitted. Tables may share one; a task runs only those that are needed. */
export interface Recorder<Field extends string = string> extends NamedFields<Field> {
  /** Whether it writes for each asset of each fold. Such arrays are the task's details, which the reducer never opens. */
  isPerAsset?: boolean;
  /** Whether it reads rows as far ahead as the longest horizon. */
  readsForward?: boolean;
  start(out: Record<Field, GrowingArray>, task: TaskContext): RecorderHooks;
}

/** Infers the names of the fields. */
export const recorder = <const Field extends string>(definition: Recorder<Field>): Recorder<Field> => definition;
