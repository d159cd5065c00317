import { InputError } from "../errors.ts";
import type { Inputs } from "../input/inputs.ts";
import type { Job } from "../job/schema.ts";
import type { Pace } from "../models/model.ts";
import type { FoldRows } from "../recording/fold.ts";

/** When a run refits. Nothing else knows about steps. */
export interface Schedule extends Pace {
  /** In rows of the panel. */
  folds: FoldRows[];
  /** How many folds back the one is that drift is measured against. */
  driftFolds: number;
}

export function scheduleOf(job: Job, { panel, signals }: Inputs): Schedule {
  if (job.given && signals) {
    // Each date of a prediction is a fold, which lasts until the next.
    const { ofRow } = signals;
    const dates = [...ofRow.keys()].filter((row) => ofRow[row] >= 0 && ofRow[row] !== ofRow[row - 1]);
    const end = ofRow.findLastIndex((snapshot) => snapshot >= 0) + 1;
    const gaps = dates.slice(1).map((row, at) => row - dates[at]);
    const stride = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 1;
    return { window: 1, stride, driftFolds: 1, folds: dates.map((row, at) => [row, row, dates[at + 1] ?? end]) };
  }
  const rows = panel.times.length;
  const window = job.window === "all" ? Math.max(3, rows) : job.window;
  if (rows < window) {
    throw new InputError(
      `${job.panel} has ${rows} rows of returns, and the window needs ${window}. Give a longer panel or a shorter --window.`,
    );
  }
  const { step } = job;
  const folds = Array.from({ length: Math.floor((rows - window) / step) + 1 }, (_, fold): FoldRows => {
    const last = window - 1 + fold * step;
    return [last + 1 - window, last, last + step];
  });
  return { window, stride: step, driftFolds: Math.ceil(job.driftLag / step), folds };
}
