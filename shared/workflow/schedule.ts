import { InputError } from "../errors.ts";
import type { Inputs } from "../input/inputs.ts";
import type { Job } from "../job/schema.ts";
import type { Pace } from "../models/model.ts";
import { PERIODS_A_YEAR, type Period, periodOf, rowsPerYear } from "../panel/calendar.ts";
import { formatTime } from "../panel/panel.ts";
import type { FoldRows } from "../recording/fold.ts";

/** When a run refits. Nothing else knows about steps. */
export interface Schedule extends Pace {
  /** The rows of the first window. Later ones have more if the job is expanding. */
  window: number;
  /** In rows of the panel. */
  folds: FoldRows[];
  /** How many folds back the one is that drift is measured against. */
  driftFolds: number;
}

/** `firstRow` is the earliest at which a fold may end. */
export function scheduleOf(job: Job, { panel, signals }: Inputs, firstRow: number): Schedule {
  if (job.given && signals) {
    // Each date of a prediction is a fold, which lasts until the next.
    const { ofRow } = signals;
    const dates = [...ofRow.keys()].filter((row) => ofRow[row] >= 0 && ofRow[row] !== ofRow[row - 1]);
    const end = ofRow.findLastIndex((snapshot) => snapshot >= 0) + 1;
    const gaps = dates.slice(1).map((row, at) => row - dates[at]);
    const stride = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 1;
    return { window: 1, stride, driftFolds: 1, folds: dates.map((row, at) => [row, row, dates[at + 1] ?? end]) };
  }
  const { times } = panel;
  const rows = times.length;
  const window = job.window === "all" ? Math.max(3, rows) : job.window;
  if (rows < window || rows <= firstRow) {
    throw new InputError(
      `${job.panel} has ${rows} rows of returns, and the window needs ${rows < window ? window : firstRow + 1}. Give a longer panel or a shorter --window.`,
    );
  }
  const { step, firstFold } = job;
  const isAllowed = (row: number): boolean =>
    row >= Math.max(window - 1, firstRow) && !(firstFold && formatTime(times[row], false) < firstFold);
  const allowed = [...times.keys()].filter(isAllowed);
  if (allowed.length === 0)
    throw new InputError(`--first-fold ${firstFold} is after the last row of ${job.panel}. Give an earlier date.`);
  const isCalendar = typeof step === "string" && job.window !== "all";
  const stride = isCalendar ? rowsPerPeriod(job, times.subarray(0, window), step) : Number(step) || 1;
  // A calendar's period ends where the next begins. The panel's last row makes a fold too, which is today's model.
  const ends = allowed.filter((row, at) =>
    isCalendar ? row === rows - 1 || periodOf(times[row], step) !== periodOf(times[row + 1], step) : at % stride === 0,
  );
  const folds = ends.map(
    (last, at): FoldRows => [
      job.expanding ? 0 : last + 1 - window,
      last,
      ends[at + 1] ?? last + (isCalendar ? 1 : stride),
    ],
  );
  return { window, stride, driftFolds: Math.ceil(job.driftLag / stride), folds };
}

/** From the first window alone, so that it stays the same as the panel grows. */
function rowsPerPeriod({ panel, frequency }: Job, times: Float64Array, period: Period): number {
  const rows = rowsPerYear(times) / PERIODS_A_YEAR[period];
  if (rows > 0.8) return Math.round(rows);
  const slower = frequency ? `--frequency ${frequency}` : `the rows of ${panel}`;
  throw new InputError(`--step ${period} is finer than ${slower}. Give a longer --step, or 1 for a fold on every row.`);
}
