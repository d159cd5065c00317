import { InputError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { MODELS } from "../models/index.ts";
import type { Shape } from "../models/model.ts";

/** Rough figures for one core, from the shape of the job alone. */
export interface Projection {
  /** Of the largest task. */
  taskSeconds: number;
  taskBytes: number;
  reduceSeconds: number;
}

/** What one task may use where it runs. */
export interface TaskLimits {
  seconds: number;
  bytes: number;
}

/** Node, the libraries and the kernels, before any data. */
const BASE_BYTES = 120 * 2 ** 20;
/** WebAssembly addresses 4 GiB. */
const MAX_KERNEL_BYTES = 3.5 * 2 ** 30;
const SECONDS_PER_VALUE = 1.5e-8;

/** How many numbers a task stores for each asset of each fold. */
function valuesPerAsset(job: Job): number {
  const perRow = (table: string, values: number): number => (job.tables.includes(table) ? job.step * values : 0);
  return job.factors + 6 + job.step + perRow("predictions", job.factors + 3) + perRow("residuals", 2);
}

/** `shape.assets` is the most that any task reads. */
export function project(job: Job, shape: Shape, foldsPerTask: number, folds: number): Projection {
  const fold = MODELS[job.method].cost(job, shape);
  if (fold.bytes > MAX_KERNEL_BYTES) {
    throw new InputError(
      `A window of ${shape.window} rows by ${shape.assets} assets needs ${gigabytes(fold.bytes)} to fit, and the limit ` +
        `is ${gigabytes(MAX_KERNEL_BYTES)}. Use a shorter --window or fewer assets.`,
    );
  }
  const size = Math.min(foldsPerTask, folds);
  const read = (shape.window + size * job.step + Math.max(...job.horizons)) * shape.assets;
  const written = shape.assets * valuesPerAsset(job);
  // Rows are held as chunks and as a block, and a result as it grows, as it is encoded, and as it is sent.
  return {
    taskSeconds: (fold.startSeconds ?? 0) + size * fold.seconds + (read + size * written) * SECONDS_PER_VALUE,
    taskBytes: BASE_BYTES + fold.bytes + 8 * (2 * read + 3 * size * written),
    reduceSeconds: 1 + 4 * folds * written * SECONDS_PER_VALUE,
  };
}

export function checkLimits({ taskSeconds, taskBytes }: Projection, limits: TaskLimits): void {
  if (taskBytes > limits.bytes) {
    throw new InputError(
      `A task would need about ${gigabytes(taskBytes)} of memory and has ${gigabytes(limits.bytes)}. ` +
        "Lower --folds-per-task or --window, or give the fit function more memory.",
    );
  }
  if (taskSeconds > limits.seconds) {
    throw new InputError(
      `A task would take about ${Math.round(taskSeconds)} s and may take ${Math.round(limits.seconds)} s. ` +
        "Lower --folds-per-task, --window or, for the autoencoder, --seeds; or run the job locally.",
    );
  }
}

const gigabytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GB`;
