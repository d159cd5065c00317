import type { Job } from "../job/schema.ts";

/** What `--by` names. */
export type Measure = { kind: "left-out" | "sharpe" } | { kind: "strategy"; strategy: string; horizon: number };

export function measureOf({ compare }: Pick<Job, "compare">): Measure {
  const by = compare?.by ?? "left-out";
  if (by === "left-out" || by === "sharpe") return { kind: by };
  const [, strategy, horizon = 1] = /^(.*?)(?::(\d+))?$/s.exec(by) ?? [];
  return { kind: "strategy", strategy, horizon: Number(horizon) };
}

export function describeMeasure(measure: Measure): string {
  if (measure.kind === "strategy") return `net Sharpe ratio of ${measure.strategy} at a horizon of ${measure.horizon}`;
  return measure.kind === "sharpe" ? "pricing Sharpe ratio" : "left-out R-squared";
}
