// Sizes the fits of a run. There is one, unless the run is a comparison.

import { InputError } from "../errors.ts";
import type { Inputs } from "../input/inputs.ts";
import type { Job } from "../job/schema.ts";
import { checkSignalNames } from "../models/strategies.ts";
import type { Panel } from "../panel/panel.ts";
import { counted } from "../text.ts";
import { checkMeasure, fitsOf } from "./grid.ts";
import { estimateStages, type StageEstimates } from "./resource-estimate.ts";
import { type Schedule, scheduleOf } from "./schedule.ts";
import { automaticTaskSize, chunkRowsFor, largestOf, type Task } from "./task.ts";

export interface PlannedFit {
  /** That it serves. */
  jobs: Job[];
  variants: Task["variants"];
  schedule: Schedule;
  chunkRows: number;
  /** Of its first task, and of one whose first window has so many rows. */
  foldsPerTask: number;
  taskSize(windowRows: number): number;
  estimates: StageEstimates;
}

/**
 * A task of expanding windows first sums every earlier row. So it spans this share of them, and the sums of all tasks
 * together grow as the rows do, and not as their square.
 */
const EXPANDING_SHARE = 1 / 8;

function checkAssets(job: Job, { assets }: Panel): void {
  if (assets.length <= job.factors) {
    throw new InputError(
      `${job.panel} has ${counted(assets.length, "asset")}, and --factors ${job.factors} needs at ` +
        `least ${job.factors + 1}. Give more assets${assets.length > 1 ? " or fewer factors" : ""}.`,
    );
  }
}

/** How many assets are listed at some time in these rows. */
function assetsAlive({ series }: Panel, start: number, end: number): number {
  let count = 0;
  for (const { first, values } of series) if (first < end && first + values.length > start) count++;
  return count;
}

function planFit(jobs: Job[], inputs: Inputs, firstRow: number): Omit<PlannedFit, "variants"> {
  const [job, { panel }] = [largestOf(jobs), inputs];
  const schedule = scheduleOf(job, inputs, firstRow);
  const { window, stride, folds } = schedule;
  checkAssets(job, panel);
  const shape = {
    window,
    stride,
    assets: assetsAlive(panel, 0, window),
    characteristics: inputs.characteristics?.fields.length ?? 0,
  };
  const [foldsPerTask, chunkRows] = [job.foldsPerTask ?? automaticTaskSize(job, shape), chunkRowsFor(shape)];
  const taskSize = (rows: number): number =>
    job.expanding && !job.foldsPerTask
      ? Math.max(foldsPerTask, Math.floor((EXPANDING_SHARE * rows) / stride))
      : foldsPerTask;

  const longest = job.expanding ? panel.times.length : window;
  const span = longest + foldsPerTask * stride + chunkRows;
  let widest = 0;
  for (let start = 0; start < panel.times.length; start += chunkRows)
    widest = Math.max(widest, assetsAlive(panel, start, start + span));
  const values = panel.series.reduce((total, one) => total + one.values.length, 0);
  const sizes = { foldsPerTask: taskSize(longest), folds: folds.length, values, jobs: jobs.length };
  const estimates = estimateStages(job, { ...shape, window: longest, assets: widest }, sizes);
  return { jobs, schedule, chunkRows, foldsPerTask, taskSize, estimates };
}

/** The options in which a job differs from the run's. */
const variantOf = (job: Job, run: Job): Partial<Job> =>
  Object.fromEntries(
    Object.entries(job).filter(([option, value]) => JSON.stringify(value) !== JSON.stringify(run[option as keyof Job])),
  );

export function planFits(run: Job, inputs: Inputs): PlannedFit[] {
  const fits = run.compare ? fitsOf(run) : [[run]];
  for (const job of fits.flat()) {
    checkSignalNames(job);
    checkMeasure(job);
  }
  // All start where the longest window does, so that they are scored on the same dates.
  const longest = Math.max(1, ...fits.map(([{ window }]) => Number(window) || 1));
  return fits.map((jobs) => ({
    ...planFit(jobs, inputs, longest - 1),
    variants: run.compare && jobs.map((job) => variantOf(job, run)),
  }));
}
