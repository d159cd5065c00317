import { type Columns, type RowOf, rowsOf } from "../columns.ts";
import type { PanelSummary } from "../panel/panel-summary.ts";
import type { backtestSummary } from "../tables/backtest-summary.ts";

/** One signal at one horizon. `adjustedP` allows for all the tests of the run, by Holm's method. */
export interface SignalTest {
  signal: string;
  horizon: number;
  mean: number;
  t: number;
  p: number;
  adjustedP: number;
}

/** One strategy at one horizon. `p` is two-sided. `adjustedP` is for a gain after costs, allowing for all that were tried. */
export interface StrategyTest {
  strategy: string;
  horizon: number;
  sharpeGross: number;
  sharpeNet: number;
  breakEvenBps: number;
  t: number;
  p: number;
  adjustedP: number;
}

export interface BacktestSummary {
  costBps: number;
  tradeLag: number;
  /** The surest gain first. */
  strategies: StrategyTest[];
}

/** Volatilities are annual. `bias` is the root mean square of returns over their forecast volatility: 1 is right. */
export interface RiskCheck {
  portfolio: string;
  periods: number;
  forecast: number;
  realized: number;
  bias: number;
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

/** A direction holds if its generalized correlation with the loadings a drift lag earlier is at least this. */
export const HOLDS = 0.9;
/** Under this cosine, most of a component's squared loadings lie outside what it was before. */
export const SAME_IDENTITY = Math.SQRT1_2;

/** Over the folds that can be set against one a drift lag earlier. */
export interface Stability {
  lag: number;
  /** The share of them in which every direction holds. */
  held: number;
  /** The median number of directions that are compared, and how many hold in nine folds of ten. */
  directions: number;
  steady: number;
  /** The components that have another identity than a drift lag earlier in over a tenth of their folds. */
  changing: number[];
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
  stability: Stability | null;
  /** Most significant first. */
  tests: SignalTest[] | null;
  backtest: BacktestSummary | null;
  /** Whether the panel holds levels, whose changes stand in for returns. */
  isLevels: boolean;
  /** The columns of `--signals`. */
  signals: string[];
  /** For each portfolio that the risk model was tried on. */
  risk: RiskCheck[] | null;
  /** Means over all folds and ranks of the `proximate` comparison. */
  proximate: { correlation: number; squared: number } | null;
  /** In `totalLeftOut`, no asset helps to fit itself. */
  rSquared: { totalLeftOut: number; total: number; predictive: number } | null;
}

export const SIGNIFICANCE = 0.05;

/** The one-sided p-value for a gain, from a two-sided one. */
export const gainP = ({ t, p }: { t: number; p: number }): number => (t > 0 ? p / 2 : 1 - p / 2);

/** Holm's method. Returns the tests that have a p-value, the most significant first. */
export function adjusted<Test>(tests: Test[], pOf: (test: Test) => number): (Test & { adjustedP: number })[] {
  const sorted = tests.filter((test) => pOf(test) >= 0).sort((a, b) => pOf(a) - pOf(b));
  let adjustedP = 0;
  return sorted.map((test, rank) => {
    adjustedP = Math.min(1, Math.max(adjustedP, (sorted.length - rank) * pOf(test)));
    return { ...test, adjustedP };
  });
}

/** From the rows of `ic_summary`. */
export function signalTests(icSummary: Columns): SignalTest[] {
  const rows = rowsOf<Omit<SignalTest, "adjustedP">>(icSummary);
  return adjusted(
    rows.map(({ signal, horizon, mean, t, p }) => ({ signal, horizon, mean, t, p })),
    ({ p }) => p,
  );
}

/** A row of `backtest_summary`. */
export type StrategyRow = RowOf<typeof backtestSummary>;

/** From the rows of `backtest_summary`. Only a gain counts: a strategy that surely loses is no finding. */
export function strategyTests(backtestSummary: Columns): StrategyTest[] {
  const tests = rowsOf<StrategyRow>(backtestSummary).map((row) => {
    const { strategy, horizon, sharpe_gross: sharpeGross, sharpe_net: sharpeNet, t, p } = row;
    return { strategy, horizon, sharpeGross, sharpeNet, breakEvenBps: row.break_even_bps, t, p };
  });
  return adjusted(tests, gainP);
}
