import { type Columns, rowsOf } from "../columns.ts";
import type { PanelSummary } from "../panel/panel-summary.ts";

/** One signal at one horizon. `adjustedP` allows for all the tests of the run, by Holm's method. */
export interface SignalTest {
  signal: string;
  horizon: number;
  mean: number;
  t: number;
  p: number;
  adjustedP: number;
}

/** Shares are of the folds that have a fit. Null is what the method does not define or the job did not compute. */
export interface ComponentSummary {
  component: number;
  kept: number;
  overBound: number | null;
  overRobustBound: number | null;
  varianceShare: number | null;
  /** Of its own premium signal, at the shortest horizon. */
  ic: SignalTest | null;
}

export interface Summary {
  panel: PanelSummary;
  folds: {
    count: number;
    fitted: number;
    unconverged: number;
    first: string;
    last: string;
    minAssets: number;
    maxAssets: number;
  };
  components: ComponentSummary[];
  /** How many components pass each bound in the median fold. */
  passing: { bound: number | null; robustBound: number | null };
  /** The mean over folds of the kept components' share of variance. */
  keptVarianceShare: number | null;
  /** Most significant first. */
  tests: SignalTest[] | null;
  /** Means over all folds and ranks of the `proximate` comparison. */
  proximate: { correlation: number; squared: number } | null;
  /** In `totalLeftOut`, no asset helps to fit itself. */
  rSquared: { totalLeftOut: number; total: number; predictive: number } | null;
}

export const SIGNIFICANCE = 0.05;

/** The rows of `ic_summary` that have a p-value. */
export function signalTests(icSummary: Columns): SignalTest[] {
  const rows = rowsOf<Omit<SignalTest, "adjustedP">>(icSummary).filter(({ p }) => p >= 0);
  let adjustedP = 0;
  return rows
    .sort((a, b) => a.p - b.p)
    .map(({ signal, horizon, mean, t, p }, rank) => {
      adjustedP = Math.min(1, Math.max(adjustedP, (rows.length - rank) * p));
      return { signal, horizon, mean, t, p, adjustedP };
    });
}
