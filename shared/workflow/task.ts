import { contentName, type StoredArrays } from "../encoding/stored-arrays.ts";
import { ENGINE_VERSION } from "../generated/versions.ts";
import type { Job } from "../job/schema.ts";
import { modelOf } from "../models/index.ts";
import type { Pace, Shape } from "../models/model.ts";
import { formatTime, type Panel } from "../panel/panel.ts";
import type { FoldRows } from "../recording/fold.ts";
import { recordersOf } from "../tables/index.ts";
import type { Schedule } from "./schedule.ts";

/** Consecutive folds that are fitted together. With the job, it is all that `fit` needs. */
export interface Task {
  index: number;
  /** The name of its result: a digest of everything that the result depends on. */
  result: string;
  /** The dates of its first and last folds. */
  from: string;
  to: string;
  /** The place in the run of its first fold. */
  firstFold: number;
  pace: Pace;
  /** Rows count from the start of its first chunk. */
  folds: FoldRows[];
  /** The row of the run's first fold, from which trades are counted. It may be before the first chunk. */
  origin: number;
  /** Of consecutive rows, and then that of the user's signals. */
  chunks: string[];
  /** In a comparison: each job that its fit serves, as far as that differs from the run's. */
  variants?: Partial<Job>[];
}

export const jobsOf = (job: Job, { variants = [{}] }: Task): Job[] =>
  variants.map((variant) => ({ ...job, ...variant }));

/** The one that is fitted. The others use its first components. */
export const largestOf = (jobs: Job[]): Job => jobs.reduce((a, b) => (b.factors > a.factors ? b : a));

/** What the arrays of a task's job start with. */
export const prefixOf = ({ variants }: Task, job: number): string => (variants ? `${job}:` : "");

/** What a task stores twice: its result, and its per-asset details. The result also has `times`. */
export type TaskArrays = StoredArrays<{ assets: string[] }, Float64Array>;

/** Options that reach a task only through its chunks or its recorders, or not at all. Any other is in its name. */
const NOT_IN_NAME = new Set([
  ..."panel sheet frequency dateColumn assetColumn valueColumn dateFormat minRowCoverage from to riskFree riskFreeUnit caps".split(
    " ",
  ),
  ..."breakpointAssets reference groups characteristics characteristicsLag signals signalsLag".split(" "),
  ..."out asked compare given costBps step expanding firstFold driftLag tables report workers foldsPerTask recompute keepRuns maxAge".split(
    " ",
  ),
]);

/** Long enough to hide the cost of starting a task, short enough to keep many cores busy. */
const TASK_SECONDS = 0.15;
const MAX_TASK_ROWS = 512;

/** Small enough that a changed row spoils few tasks, large enough that a task reads few objects. */
export function chunkRowsFor({ assets, window }: Shape): number {
  if (assets > 1000) return 32;
  return assets > 600 || window < 256 ? 64 : 128;
}

/**
 * It depends on the options and the first window alone, so tasks stay put as the panel grows. A task spans at least
 * two chunks, so an appended row reaches two tasks at most.
 */
export function automaticTaskSize(job: Job, shape: Shape): number {
  const { seconds, startSeconds = 0 } = modelOf(job).cost(job, shape);
  const affordable = 2 ** Math.round(Math.log2((TASK_SECONDS + 4 * startSeconds) / seconds));
  const rows = Math.min(MAX_TASK_ROWS, Math.max(2 * chunkRowsFor(shape), affordable * shape.stride));
  return Math.max(1, Math.floor(rows / shape.stride));
}

export interface Chunking {
  rows: number;
  names: string[];
  /** The name of the chunk with the user's signals on some rows, if there are any. */
  signalsOn(start: number, end: number): string[];
}

/** The tasks of one fit, which serves all of `jobs`. */
export function listTasks(
  jobs: Job[],
  panel: Panel,
  schedule: Schedule,
  foldsPerTask: (windowRows: number) => number,
  chunking: Chunking,
): Task[] {
  const job = largestOf(jobs);
  const recorders = recordersOf(job);
  const optionsOf = (one: Job): unknown[] =>
    Object.entries(one)
      .filter(([option, value]) => !NOT_IN_NAME.has(option) && value !== undefined)
      .sort();
  const recipe = contentName([
    ENGINE_VERSION,
    jobs.map(optionsOf),
    job.given?.isAligned,
    recorders.map(({ name }) => name).sort(),
  ]);
  const lookahead = Math.max(1, ...recorders.map(({ rowsAhead }) => rowsAhead?.(job) ?? 0)) - 1;
  const tasks: Task[] = [];
  const sizeOf = ([first, last]: FoldRows): number => last + 1 - first;
  // The first task is cut short so that the last row that any task reads is the last of a chunk. Otherwise a task would
  // be fitted again for each row that is appended to that chunk.
  const shortfallOf = (size: number): number =>
    lookahead > 0 && schedule.stride === 1 && size % chunking.rows === 0 && size < schedule.folds.length
      ? (schedule.folds[0][2] + lookahead) % chunking.rows
      : 0;
  for (let firstFold = 0; firstFold < schedule.folds.length; firstFold += tasks[tasks.length - 1].folds.length) {
    const size = foldsPerTask(sizeOf(schedule.folds[firstFold]));
    const own = schedule.folds.slice(firstFold, firstFold + size - (firstFold === 0 ? shortfallOf(size) : 0));
    const [[, firstEnd], [, lastEnd, lastScored]] = [own[0], own[own.length - 1]];
    const pace = { window: sizeOf(own[own.length - 1]), stride: schedule.stride };
    const lookback = modelOf(job).lookback(job, sizeOf(own[0]));
    const firstChunk = Math.floor(Math.max(0, firstEnd + 1 - lookback) / chunking.rows);
    const chunks = chunking.names.slice(firstChunk, Math.floor((lastScored + lookahead) / chunking.rows) + 1);
    const folds = own.map((rows) => rows.map((row) => row - firstChunk * chunking.rows) as FoldRows);
    chunks.push(...chunking.signalsOn(firstEnd, Math.min(lastScored, panel.times.length)));
    const work = { pace, folds, origin: schedule.folds[0][1] - firstChunk * chunking.rows, chunks };
    const [from, to] = [firstEnd, lastEnd].map((row) => formatTime(panel.times[row], panel.intraday));
    tasks.push({ index: tasks.length, result: contentName([recipe, work]), from, to, firstFold, ...work });
  }
  return tasks;
}

/** Runs of short tasks that read the very same block. One call fits each run, and so reads and joins the chunks only once. */
export function groupTasks(tasks: Task[]): Task[][] {
  const keyOf = ({ chunks, variants }: Task): string => JSON.stringify([chunks, variants]);
  return [...Map.groupBy(tasks, keyOf).values()];
}
