import type { Column } from "../columns.ts";
import type { Job } from "../job/schema.ts";
import type { Omission } from "../panel/inputs.ts";
import type { Charted } from "../report/history.ts";
import type { PanelSummary } from "../report/summary.ts";
import type { FoldRecord, TaskRecord } from "./fold-record.ts";
import type { Measure } from "./measure.ts";
import type { Labels, Rows } from "./rows.ts";

/** What the reducer knows beside the tasks' results. */
export interface RunContext {
  job: Job;
  labels: Labels;
  panel: PanelSummary;
  /** Every asset of the file, even one without a return. */
  assets: string[];
  referenceNames: string[];
  characteristicNames: string[];
  groups: Map<string, string>;
  /** Adds a sentence to the summary and the manifest. */
  warn(sentence: string): void;
  /** Adds to their list of what was left out. */
  omit(omission: Omission): void;
}

/** Turns a run's records into the rows of one table. It sees every fold once, in order. */
export interface Assembler {
  fold?(fold: FoldRecord): void;
  /** After the task's last fold. */
  task?(task: TaskRecord): void;
  finish?(): void | Promise<void>;
}

/** Everything about one output table: its schema, what tasks measure for it, and how the reducer assembles it. */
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
  /** Which rows the report is given. Only a summary is short enough for all. */
  reported?: "all" | "last-fold";
  charted?: Charted;
  /** Why this job cannot have the table, to follow "but". */
  unavailable?(job: Job): string | undefined;
  measures(job: Job): Measure[];
  assemble(rows: Rows, run: RunContext): Assembler;
}
