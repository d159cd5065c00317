import type { Job } from "../job/schema.ts";
import type { Block } from "../models/block.ts";
import type { Fold, ScoredRow, SignalDate } from "./fold.ts";
import type { GrowingArray, NamedFields } from "./recording.ts";

export interface TaskContext {
  block: Block;
  job: Job;
  /** The row of the run's first fold. It may be before the block. */
  origin: number;
}

/** For each fold: `fold`, then `date` for each row from its `as_of` on and `row` for the row after that one. */
export interface RecorderHooks {
  fold?(fold: Fold): void;
  date?(date: SignalDate): void;
  /** As `date`, but also on the later rows on which a prediction given to `ic` still stands. */
  trade?(date: SignalDate): void;
  row?(row: ScoredRow): void;
  /** What it writes here belongs to the task, not to a fold. */
  finish?(): void;
}

/** Writes named arrays while a task's folds are fitted. Tables may share one; a task runs only those that are needed. */
export interface Recorder<Field extends string = string> extends NamedFields<Field> {
  /** Whether it writes for each asset of each fold. Such arrays are the task's details, which the encode stage reads. */
  isPerAsset?: boolean;
  /** If it does not: those of its fields that still go with the details, for a `Seam` to read. */
  detailFields?: readonly NoInfer<Field>[];
  /** How many rows after a date it reads, if more than one. */
  rowsAhead?(job: Job): number;
  start(out: Record<Field, GrowingArray>, task: TaskContext): RecorderHooks;
}

/** Infers the names of the fields. */
export const recorder = <const Field extends string>(definition: Recorder<Field>): Recorder<Field> => definition;
