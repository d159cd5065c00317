import type { Columns } from "../../columns.ts";
import type { JobInput } from "../../job/schema.ts";
import type { Timeline } from "../draw/axes.ts";
import type { Content } from "../draw/markup.ts";
import { lineChart } from "../draw/plot.ts";
import type { Estimate } from "../estimates.ts";
import type { History } from "../history.ts";
import type { Summary } from "../summary.ts";

/** What the sections of a run's report are drawn from. */
export interface Run {
  job: JobInput;
  summary: Summary;
  tables: Partial<Record<string, Columns>>;
  histories: Partial<Record<string, History>>;
  folds: Timeline;
  estimates: Estimate[];
}

/** A charted column of a table on the folds, for each of its keys. Empty if the run has no such table. */
export function byFold(
  { histories, folds }: Run,
  table: string,
  column: string,
  within?: string,
): Map<number, Float64Array> {
  return histories[table]?.series(column, folds.times, within) ?? new Map();
}

const RANKS_SHOWN = 6;

/** One comparison's generalized correlations through time: a line a rank, or of many an even spread with both ends. */
export function ranksChart(run: Run, comparison: string): Content {
  const { folds } = run;
  const ranks = [...byFold(run, "correlations", "correlation", comparison)];
  const stride = Math.max(1, (ranks.length - 1) / (RANKS_SHOWN - 1));
  const lines = ranks.slice(0, RANKS_SHOWN).map((_, i) => {
    const [rank, values] = ranks[Math.round(i * stride)];
    return { name: `rank ${rank}`, values };
  });
  return folds.count > 1 && lineChart({ x: folds, unit: "correlation (cosine, not squared)", lines, holds: [1] });
}
