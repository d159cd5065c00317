import type { RowName } from "../panel/calendar.ts";
import type { PanelSummary } from "../panel/panel-summary.ts";

/** One factor set on one sample. Null is a figure that has no meaning for it. */
export interface ComparisonRow {
  /** Null for the reference set. */
  method: string | null;
  /** Null in sample, and for an option that the method lacks. */
  window: number | null;
  gamma: number | null;
  scale: string | null;
  factorSet: "factors" | "proximate" | "reference";
  factors: number;
  /** The size, for a proximate set. */
  proximate: string | null;
  /** `in` is one fit on the whole panel, scored on itself; `out` is the walk forward. */
  sample: "in" | "out";
  /** For one period. */
  sharpe: number | null;
  rmsAlpha: number | null;
  idioVariance: number | null;
  annualSharpe: number | null;
  annualRmsAlpha: number | null;
  annualIdioVolatility: number | null;
  /** The mean generalized correlation of a proximate set with its factors, and the mean of their squares. */
  correlation: number | null;
  squared: number | null;
  /** No asset helps to fit itself. */
  leftOutRSquared: number | null;
  totalRSquared: number | null;
  predictiveRSquared: number | null;
  /** The mean number of components that a fold kept. */
  kept: number | null;
}

/** A record by the measure of `--by`, out of sample. `p` is for a value over 0. */
export interface Score {
  /** Left-out R-squared, or an annual Sharpe ratio. */
  value: number;
  t: number;
  p: number;
}

/** `adjustedP` allows for the number of jobs, by Holm's method. `chosen` is the share of dates on which it was held. */
export type JobScore = Score & { job: string; adjustedP: number; chosen: number };

export interface Selection {
  jobs: JobScore[];
  /** In hindsight. */
  best: JobScore;
  /** The record of choosing, at each refit, the job that had done best until then. It is one test. */
  walkForward: Score & { switches: number };
}

/** The summary of a comparison. Nothing is selected if nothing is out of sample. */
export interface Comparison extends Partial<Selection> {
  panel: PanelSummary;
  /** What one period is. */
  rowName: RowName;
  /** The longest. All jobs are scored on the dates after it. */
  window: number | "all";
  by: string;
  rows: ComparisonRow[];
}

type Setting = Pick<ComparisonRow, "method" | "window" | "gamma" | "scale" | "proximate">;

/** Gives names such as `rp-pca, window 252`, with the options that tell these rows apart. */
export function namer(rows: Setting[]): (row: Setting) => string {
  const varies = (["window", "gamma", "scale"] as const).filter(
    (option) => new Set(rows.flatMap((row) => row[option] ?? [])).size > 1,
  );
  return (row) => {
    const options = [...varies, "proximate" as const].flatMap((option) =>
      row[option] === null ? [] : `${option} ${row[option]}`,
    );
    return [row.method ?? "reference", ...options].join(", ");
  };
}
