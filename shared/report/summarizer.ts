import { type Columns, Mean, type RowOf, rowsOf } from "../columns.ts";
import type { Job } from "../job/schema.ts";
import { formatTime } from "../panel/panel.ts";
import type { PanelSummary } from "../panel/panel-summary.ts";
import type { rSquared } from "../tables/r-squared.ts";
import type { riskSummary } from "../tables/risk-summary.ts";
import { StabilityTally } from "./stability-tally.ts";
import { type Summary, signalTests, strategyTests } from "./summary.ts";

type Numbers = Record<string, Float64Array>;

const orNull = (value: number): number | null => (Number.isFinite(value) ? value : null);

/** How often each component's variance is over a bound, and how many are in the median fold. */
class Passes {
  private readonly byComponent: Float64Array;
  /** How many folds have each number over the bound. */
  private readonly byCount: Float64Array;
  private hasBound = false;
  private readonly factors: number;

  constructor(factors: number) {
    this.factors = factors;
    [this.byComponent, this.byCount] = [new Float64Array(factors), new Float64Array(factors + 1)];
  }

  /** `passes` is asked about each row of the components table. */
  add(bounds: Float64Array, passes: (row: number) => boolean): void {
    this.hasBound ||= bounds.some(Number.isFinite);
    for (let row = 0; row < bounds.length;) {
      let count = 0;
      for (let k = 0; k < this.factors; k++, row++) {
        if (!passes(row)) continue;
        this.byComponent[k]++;
        count++;
      }
      this.byCount[count]++;
    }
  }

  share(component: number, fitted: number): number | null {
    return this.hasBound ? orNull(this.byComponent[component] / fitted) : null;
  }

  /** Counted from the top, since folds without a fit are among those where none passes. */
  median(fitted: number): number | null {
    let above = 0;
    const count = this.byCount.findLastIndex((folds) => {
      above += folds;
      return 2 * above > fitted;
    });
    return this.hasBound ? count : null;
  }
}

/** Gathers the figures that the closing summary and the report open with, from whichever tables the run assembles. */
export class Summarizer {
  private readonly folds = { count: 0, fitted: 0, unconverged: 0, minAssets: Infinity, maxAssets: 0 };
  private readonly asOf = { first: Infinity, last: -Infinity };
  private readonly components: { kept: number; share: Mean }[];
  private readonly keptShare = new Mean();
  private readonly plain: Passes;
  private readonly robust: Passes;
  private readonly proximate = { correlation: new Mean(), squared: new Mean() };
  private readonly drift = new StabilityTally();
  tests: Summary["tests"] = null;
  backtest: Summary["backtest"] = null;
  private risk: Summary["risk"] = null;
  private rSquared: Summary["rSquared"] = null;

  /** By table: takes its next rows, which are whole folds or all of a summary. */
  readonly readers: Partial<Record<string, (columns: Columns) => void>> = {
    folds: (columns) => this.addFolds(columns as Numbers),
    components: (columns) => this.addComponents(columns as Numbers),
    correlations: (columns) => {
      this.addCorrelations(columns.comparison, columns as Numbers);
      this.drift.addCorrelations(columns);
    },
    identities: (columns) => this.drift.addIdentities(columns as Numbers),
    ic_summary: (columns) => {
      this.tests = signalTests(columns);
    },
    backtest_summary: (columns) => {
      this.backtest = { costBps: this.job.costBps, tradeLag: this.job.tradeLag, strategies: strategyTests(columns) };
    },
    risk_summary: (columns) => {
      this.risk = rowsOf<RowOf<typeof riskSummary>>(columns).map((row) => ({
        portfolio: row.portfolio,
        periods: row.n_periods,
        bias: row.bias,
        forecast: row.annual_forecast_volatility,
        realized: row.annual_realized_volatility,
      }));
    },
    r_squared: (columns) => {
      const [row] = rowsOf<RowOf<typeof rSquared>>(columns);
      if (row) this.rSquared = { totalLeftOut: row.total_left_out, total: row.total, predictive: row.predictive };
    },
  };
  private readonly job: Job;
  private readonly panel: PanelSummary;

  constructor(job: Job, panel: PanelSummary) {
    this.job = job;
    this.panel = panel;
    this.components = Array.from({ length: job.factors }, () => ({ kept: 0, share: new Mean() }));
    [this.plain, this.robust] = [new Passes(job.factors), new Passes(job.factors)];
  }

  summary(): Summary {
    const { job, panel, plain, robust, tests, rSquared } = this;
    const { count, fitted, unconverged, minAssets, maxAssets } = this.folds;
    const [first, last] = [this.asOf.first, this.asOf.last].map((time) => formatTime(time, panel.intraday));
    const [correlation, squared] = [this.proximate.correlation.value, this.proximate.squared.value];
    return {
      panel,
      folds: { count, fitted, unconverged, first, last, minAssets, maxAssets },
      components: this.components.map(({ kept, share }, k) => ({
        component: k + 1,
        kept: kept / fitted,
        overBound: plain.share(k, fitted),
        overRobustBound: robust.share(k, fitted),
        varianceShare: orNull(share.value),
        ic: tests?.find(({ signal, horizon }) => signal === `premium_${k + 1}` && horizon === job.horizons[0]) ?? null,
      })),
      passing: { bound: plain.median(fitted), robustBound: robust.median(fitted) },
      keptVarianceShare: orNull(this.keptShare.value),
      stability: this.drift.stability(job.driftLag),
      tests,
      backtest: this.backtest,
      risk: this.risk,
      isLevels: job.values === "levels",
      signals: job.signalColumns ?? [],
      proximate: Number.isNaN(correlation) ? null : { correlation, squared },
      rSquared,
    };
  }

  private addFolds({ as_of, n_assets, converged }: Numbers): void {
    const { folds, asOf } = this;
    for (let row = 0; row < as_of.length; row++) {
      folds.count++;
      folds.fitted += Number(n_assets[row] > this.job.factors);
      folds.unconverged += Number(converged[row] === 0);
      folds.minAssets = Math.min(folds.minAssets, n_assets[row]);
      folds.maxAssets = Math.max(folds.maxAssets, n_assets[row]);
      asOf.first = Math.min(asOf.first, as_of[row]);
      asOf.last = as_of[row];
    }
  }

  private addComponents({ variance, variance_share, noise_bound, robust_bound, kept }: Numbers): void {
    this.plain.add(noise_bound, (row) => variance[row] > noise_bound[row]);
    // The mask tells which pass even if the bounds themselves were not asked for.
    if (this.job.noise === "mp-robust") this.robust.add(noise_bound, (row) => kept[row] === 1);
    else this.robust.add(robust_bound, (row) => variance[row] > robust_bound[row]);
    for (let row = 0; row < kept.length;) {
      let keptShare = 0;
      for (let k = 0; k < this.job.factors; k++, row++) {
        this.components[k].kept += kept[row];
        this.components[k].share.add(variance_share[row]);
        keptShare += kept[row] * variance_share[row];
      }
      this.keptShare.add(keptShare);
    }
  }

  private addCorrelations(comparison: Columns[string], { correlation, squared }: Numbers): void {
    for (let row = 0; row < comparison.length; row++) {
      if (comparison[row] !== "proximate") continue;
      this.proximate.correlation.add(correlation[row]);
      this.proximate.squared.add(squared[row]);
    }
  }
}
