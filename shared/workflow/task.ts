import { ENGINE_VERSION } from "../generated/versions.ts";
import type { Job } from "../job/schema.ts";
import { MODELS } from "../models/index.ts";
import type { Shape } from "../models/model.ts";
import { formatTime, type Panel } from "../panel/panel.ts";
import { measuresOf } from "../tables/index.ts";
import { contentName, type Piece } from "./piece.ts";

/** Consecutive folds that are fitted together. With the job, it is all that `fit` needs. */
export interface Task {
  index: number;
  /** The name of its result: a digest of everything that the result depends on. */
  result: string;
  /** The dates of its first and last folds. */
  from: string;
  to: string;
  folds: number;
  window: number;
  /** The last row of its first fold, counted from the start of its first chunk. */
  firstEnd: number;
  chunks: string[];
}

/** Beside `times`, each measure has an array of its values and `<name>.ends`, where each fold's values end. */
export type TaskResult = Piece<{ assets: string[] }, Float64Array>;

/** Options that reach a task only through its chunks or its measures, or not at all. Any other is in its name. */
const NOT_IN_NAME = new Set([
  ..."panel values dateColumn assetColumn valueColumn dateFormat minRowCoverage from to riskFree riskFreeUnit caps".split(
    " ",
  ),
  ..."breakpointAssets reference groups characteristics characteristicsLag".split(" "),
  ..."out driftLag tables report workers foldsPerTask recompute keepRuns".split(" "),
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
  const { seconds, startSeconds = 0 } = MODELS[job.method].cost(job, shape);
  const affordable = 2 ** Math.round(Math.log2((TASK_SECONDS + 4 * startSeconds) / seconds));
  const rows = Math.min(MAX_TASK_ROWS, Math.max(2 * chunkRowsFor(shape), affordable * job.step));
  return Math.max(1, Math.floor(rows / job.step));
}

interface Chunking {
  rows: number;
  names: string[];
}

export function listTasks(job: Job, panel: Panel, window: number, foldsPerTask: number, chunking: Chunking): Task[] {
  const rows = panel.times.length;
  const measures = measuresOf(job);
  const options = Object.entries(job).filter(([option, value]) => !NOT_IN_NAME.has(option) && value !== undefined);
  const recipe = contentName([ENGINE_VERSION, options.sort(), measures.map(({ name }) => name)]);
  const lookback = MODELS[job.method].lookback(job, window);
  const lookahead = job.step - 1 + (measures.some(({ readsForward }) => readsForward) ? Math.max(...job.horizons) : 1);
  const tasks: Task[] = [];
  for (let end = window - 1; end < rows; end += foldsPerTask * job.step) {
    const folds = Math.min(foldsPerTask, Math.floor((rows - 1 - end) / job.step) + 1);
    const lastEnd = end + (folds - 1) * job.step;
    const firstChunk = Math.floor(Math.max(0, end + 1 - lookback) / chunking.rows);
    const chunks = chunking.names.slice(firstChunk, Math.floor((lastEnd + lookahead) / chunking.rows) + 1);
    const work = { folds, window, firstEnd: end - firstChunk * chunking.rows, chunks };
    const [from, to] = [end, lastEnd].map((row) => formatTime(panel.times[row], panel.intraday));
    tasks.push({ index: tasks.length, result: contentName([recipe, work]), from, to, ...work });
  }
  return tasks;
}
