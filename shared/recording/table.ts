import type { Column } from "../columns.ts";
import type { Job } from "../job/schema.ts";
import { modelOf } from "../models/index.ts";
import type { Account } from "../panel/account.ts";
import type { PanelSummary } from "../panel/panel-summary.ts";
import type { FoldRecord, TaskRecord } from "./fold-record.ts";
import type { Recorder } from "./recorder.ts";
import type { GrowingArray, NamedFields } from "./recording.ts";
import type { Labels, Rows } from "./rows.ts";

/** Which of a table's columns the report draws through time. */
export interface Charted {
  values: string[];
  /** The columns that tell its series apart. `by` varies within a chart, and `within` from one chart to another. */
  by?: string;
  within?: string;
}

/** What is known of a run beside its tasks' results. */
export interface RunFacts {
  job: Job;
  panel: PanelSummary;
  /** Every asset of the file, even one without a return. */
  assets: string[];
  referenceNames: string[];
  characteristicNames: string[];
  groups: [asset: string, group: string][];
  /** The usual number of rows from one prediction to the next. */
  rowsPerPrediction: number;
}

export interface RunContext extends RunFacts {
  labels: Labels;
  /** The reducer may add to it what it leaves out or finds suspect. */
  account: Account;
}

/** Figures that set a fold's per-asset arrays against those of an earlier fold, which may be in another task. */
export interface FoldComparison<Field extends string = string> extends NamedFields<Field> {
  /** The fold just before, or the one a drift lag before. */
  against: "previous" | "lagged";
  /** For each fold. `earlier` is undefined if the run has no such fold, and `labels` is how many codes there are. */
  compare(
    out: Record<Field, GrowingArray>,
    fold: FoldRecord,
    earlier: FoldRecord | undefined,
    job: Job,
    labels: number,
  ): void;
}

/**
 * Figures that set the start of a task against the end of earlier ones, from their details. The encode stage finds
 * them, and `TaskRecord.seam` gives them to the reducer.
 */
export interface Seam extends NamedFields<"values"> {
  /** `earlier` goes back from the task before, over at least the longest horizon. */
  join(task: TaskRecord, earlier: TaskRecord[], job: Job, labels: number): number[];
}

/** Turns records into the rows of one table. In the reducer it sees every fold once, in order. */
export interface Assembler {
  fold?(fold: FoldRecord): void;
  /** After the task's last fold. */
  task?(task: TaskRecord): void;
  finish?(): void | Promise<void>;
}

/** Everything about one output table: its schema, what tasks record for it, and how its rows are made. */
export interface Table {
  name: string;
  /** One sentence, for catalogs. */
  about: string;
  columns(job: Job): Column[];
  key: string[];
  /** A row is known at the time in `column`, plus the number of rows in `plusRows`; a summary only at the end. */
  knownAt: { column: string; plusRows?: string } | "end";
  /** Written only if `tables` names it. */
  onRequest?: boolean;
  /** Or if it names this other table. */
  comesWith?: string;
  /** Whether it is made from per-asset arrays. Its assembler then runs in the encode stage, on one fold at a time. */
  isPerAsset?: boolean;
  /** Which rows the report is given. Only a summary is short enough for all. */
  reported?: "all" | "last-fold";
  charted?: Charted;
  /** Whether this job's report has a use for it. Default: yes. */
  isDrawn?(job: Job): boolean;
  /** Why this job cannot have the table, to follow "but". */
  unavailable?(job: Job): string | undefined;
  recorders: Recorder[];
  comparisons?: FoldComparison[];
  seams?: Seam[];
  /** Whether its assembler needs the details of the tasks that the last horizon spans. */
  needsLastDetails?: boolean;
  assemble(rows: Rows, run: RunContext): Assembler;
}

/** The reason for tables that describe one set of loadings for each fold. */
export function needsFixedLoadings(job: Job): string | undefined {
  return modelOf(job).fixedLoadings ? undefined : `the exposures of --method ${job.method} change on every row`;
}

/** The reason for tables about what a portfolio earns. */
export function needsReturns(job: Job): string | undefined {
  return job.values === "levels" ? "it needs returns, and --values levels gives changes" : undefined;
}
