import { InputError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { modelOf } from "../models/index.ts";
import type { Shape } from "../models/model.ts";
import { isRotated } from "../models/proximate.ts";
import { signalsOf, strategiesOf } from "../models/strategies.ts";
import { riskColumns } from "../risk/settings.ts";
import { neededTables, recordersOf } from "../tables/index.ts";

/** The time and memory of one call, on one core. Estimates come from the shape of the job alone, and are rough. */
export interface ResourceEstimate {
  seconds: number;
  bytes: number;
}

/** Of the longest call of each stage. */
export type StageEstimates = Record<"plan" | "fit" | "orient" | "encode" | "reduce", ResourceEstimate> & {
  /** How many calls the encode stage takes for a whole run. */
  batches: number;
  /** In bytes: one copy of the run's tables, and the cache that later runs reuse. */
  stored: { tables: number; cache: number };
};

/** Which of the stack's `memory` props each stage runs with. */
export const SIZE_OF_STAGE = { plan: "plan", fit: "fit", orient: "reduce", encode: "fit", reduce: "reduce" } as const;

export type Stage = keyof typeof SIZE_OF_STAGE;

/** What one call may use where it runs. */
export type FunctionLimits = Record<(typeof SIZE_OF_STAGE)[Stage], ResourceEstimate>;

/** A batch ends once it has so many rows of assets. Its row groups are then large enough for S3 to join by itself. */
export const BATCH_ROWS = 2 ** 19;

const MB = 2 ** 20;
/** Node, the libraries and the kernels, before any data; and the Parquet writer with its buffers. */
const [BASE_BYTES, WRITER_BYTES] = [120 * MB, 200 * MB];
/** A new process runs its first folds before they are compiled. */
const WARM_UP_SECONDS = 0.4;
/** WebAssembly addresses 4 GiB. */
const MAX_KERNEL_BYTES = 3.5 * 2 ** 30;
/** To read or store a number, to plan with one, to put one in a table, to rank and trade one, and to fit a risk factor to one. */
const SECONDS = { stored: 1.5e-8, planned: 1.5e-7, tabled: 1.2e-7, ranked: 6e-8, forecast: 3e-9 };

/** How many numbers a task's details have for each asset of each fold. */
function valuesPerAsset(job: Job, stride: number): number {
  const perRow = (table: string, values: number): number => (job.tables.includes(table) ? stride * values : 0);
  const byRow = perRow("predictions", signalsOf(job).length) + perRow("residuals", 2);
  return recordersOf(job).some(({ isPerAsset }) => isPerAsset)
    ? 1.4 * job.factors + 5 + byRow + (job.tables.includes("risk") ? riskColumns(job) + 2 : 0)
    : 0;
}

/** `shape.assets` is the most that any task reads, `values` the size of the panel, and `jobs` how many the fit serves. */
export function estimateStages(
  job: Job,
  shape: Shape,
  { foldsPerTask, folds, values, jobs }: Record<"foldsPerTask" | "folds" | "values" | "jobs", number>,
): StageEstimates {
  const { window, stride, assets } = shape;
  const fold = modelOf(job).cost(job, shape);
  if (job.tables.some((table) => table.startsWith("risk"))) {
    fold.seconds += window * assets * riskColumns(job) * SECONDS.forecast;
    fold.bytes += 8 * 8 * window * assets;
  }
  fold.seconds += (jobs - 1) * assets * job.factors * stride * SECONDS.ranked;
  if (fold.bytes > MAX_KERNEL_BYTES) {
    throw new InputError(
      `A window of ${window} rows by ${assets} assets needs ${gigabytes(fold.bytes)} to fit, and the limit ` +
        `is ${gigabytes(MAX_KERNEL_BYTES)}. Use a shorter --window or fewer assets.`,
    );
  }
  const size = Math.min(foldsPerTask, folds);
  const [given, strategies] = [job.signalColumns?.length ?? 0, strategiesOf(job).length];
  const read = (window + size * stride * (1 + given) + Math.max(...job.horizons)) * assets;
  const ranked = neededTables(job).some(({ recorders }) => recorders.some(({ rowsAhead }) => rowsAhead))
    ? strategies
    : 0;
  // What each strategy holds at a task's two ends. A comparison keeps it with its results.
  const books = 2 * assets * ranked * (job.horizons.length + 1);
  const details = size * assets * valuesPerAsset(job, stride);
  const tasksPerBatch = Math.ceil(Math.min(BATCH_ROWS / assets, folds) / size);
  const tasks = Math.ceil(folds / size);
  // A result has a few dozen sums and loadings for each asset, and the small tables a few dozen rows for each date.
  const results =
    jobs * tasks * (4 * assets * job.factors + (job.compare ? books : 0)) + (isRotated(job) ? tasks * details : 0);
  const small = folds * (5 * job.factors ** 2 + stride * (7 * job.factors + 11 * ranked * job.horizons.length));
  return {
    plan: {
      seconds: 0.3 + values * (1 + given / 4) * SECONDS.planned,
      bytes: BASE_BYTES + 40 * MB + 14 * values * (1 + given + shape.characteristics),
    },
    // Rows are held as chunks and as a block, and details as they grow, as they are encoded, and as they are sent.
    fit: {
      seconds:
        WARM_UP_SECONDS +
        (fold.startSeconds ?? 0) +
        size * (fold.seconds + stride * assets * ranked * SECONDS.ranked) +
        (read + details) * SECONDS.stored,
      bytes: BASE_BYTES + fold.bytes + 8 * (2 * read + 3 * details),
    },
    orient: { seconds: 0.2 + 2 * results * SECONDS.stored, bytes: BASE_BYTES + 120 * MB + 64 * folds * job.factors },
    // It holds a task, the one before it, and those a drift lag earlier.
    encode: {
      seconds: 0.3 + tasksPerBatch * details * SECONDS.tabled,
      bytes: BASE_BYTES + WRITER_BYTES + 8 * Math.min(tasks, 4) * details,
    },
    reduce: {
      seconds: 0.8 + 4 * results * SECONDS.stored + small * SECONDS.tabled * 3,
      bytes: BASE_BYTES + WRITER_BYTES + 8 * details + 3 * small,
    },
    batches: details > 0 || (books > 0 && !job.compare) ? Math.ceil(tasks / tasksPerBatch) : 0,
    stored: {
      tables: 7.2 * (folds / size) * details + (ranked ? 5 : 1) * small,
      cache:
        8 * (values * (1 + given) + (folds / size) * details + results + (job.compare ? 0 : tasks * books)) +
        (ranked ? 6 : 1) * small,
    },
  };
}

/** Of a run with several fits. Its fan-outs have the calls of all, and its serial stages read the results of all. */
export function combinedEstimates([first, ...others]: StageEstimates[]): StageEstimates {
  const combined = structuredClone(first);
  for (const other of others) {
    for (const stage of Object.keys(SIZE_OF_STAGE) as Stage[]) {
      const [own, { seconds, bytes }] = [combined[stage], other[stage]];
      own.seconds = stage === "reduce" ? own.seconds + seconds / 4 : Math.max(own.seconds, seconds);
      own.bytes = Math.max(own.bytes, bytes);
    }
    combined.stored.cache += other.stored.cache;
  }
  return combined;
}

export const ADVICE: Record<keyof FunctionLimits, string> = {
  plan: "Use fewer dates or assets",
  fit: "Lower --folds-per-task, --window or, for the autoencoder, --seeds",
  reduce: "Raise --step or --folds-per-task, or ask for fewer --tables",
};

export function checkLimits(estimates: StageEstimates, limits: FunctionLimits): void {
  for (const [stage, size] of Object.entries(SIZE_OF_STAGE)) {
    const [{ seconds, bytes }, limit] = [estimates[stage as Stage], limits[size]];
    if (bytes > limit.bytes) {
      throw new InputError(
        `The ${stage} stage would need about ${gigabytes(bytes)} of memory and has ${gigabytes(limit.bytes)}. ` +
          `${ADVICE[size]}; or raise the stack's memory.${size}.`,
      );
    }
    if (seconds > limit.seconds) {
      throw new InputError(
        `The ${stage} stage would take about ${Math.round(seconds)} s a call and may take ${Math.round(limit.seconds)} s. ` +
          `${ADVICE[size]}; or run the job locally.`,
      );
    }
  }
}

const gigabytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GB`;
