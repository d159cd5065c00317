import type { Columns } from "../../columns.ts";
import type { JobInput } from "../../job/schema.ts";
import type { Timeline } from "../draw/axes.ts";
import type { Content } from "../draw/markup.ts";
import { lineChart } from "../draw/plot.ts";
import { BLUE, GREEN, GREY, ORANGE, PINK } from "../draw/style.ts";
import type { IcEstimate } from "../estimates.ts";
import type { History } from "../history.ts";
import type { Summary } from "../summary.ts";

/** What the sections of a run's report are drawn from. */
export interface Run {
  job: JobInput;
  summary: Summary;
  tables: Partial<Record<string, Columns>>;
  histories: Partial<Record<string, History>>;
  folds: Timeline;
  estimates: IcEstimate[];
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

const RANKS_SHOWN = 4;

/**
 * One comparison's generalized correlations through time. Folds keep different numbers of components, so the lowest of
 * each fold has a line of its own. Of many other ranks it shows an even spread.
 */
export function ranksChart(run: Run, comparison: string): Content {
  const { folds } = run;
  const ranks = [...byFold(run, "correlations", "correlation", comparison)];
  const lowest = folds.times.map((_, at) => ranks.findLast(([, values]) => values[at] >= 0)?.[1][at] ?? NaN);
  const others = ranks.slice(0, -1);
  const stride = Math.max(1, (others.length - 1) / (RANKS_SHOWN - 1));
  const lines = others.slice(0, RANKS_SHOWN).map((_, i) => {
    const [rank, values] = others[Math.round(i * stride)];
    return { name: `rank ${rank}`, values, colour: [BLUE, GREEN, PINK, GREY][i] };
  });
  const all = [{ name: "lowest rank", values: lowest, colour: ORANGE }, ...lines];
  return folds.count > 1 && lineChart({ x: folds, unit: "correlation (cosine, not squared)", lines: all, holds: [1] });
}
