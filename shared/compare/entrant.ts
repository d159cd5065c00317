import { type Columns, Mean, type RowOf, rowsOf } from "../columns.ts";
import type { Job } from "../job/schema.ts";
import { modelOf } from "../models/index.ts";
import type { TaskRecord } from "../recording/fold-record.ts";
import { ledgerOf } from "../recording/ledger.ts";
import { GrowingArray } from "../recording/recording.ts";
import { Rows } from "../recording/rows.ts";
import { firstTrades } from "../recording/stored-books.ts";
import type { Assembler, RunContext, Table } from "../recording/table.ts";
import { cosinesRecorder } from "../tables/correlations.ts";
import { pricing, pricingRecorder } from "../tables/pricing.ts";
import { errorsRecorder, rSquared } from "../tables/r-squared.ts";
import type { ComparisonRow } from "./comparison.ts";
import { measureOf } from "./measure.ts";
import type { Candidate } from "./selection.ts";

const orNull = (value: number | undefined): number | null => (Number.isFinite(value) ? (value as number) : null);

/** Gathers the figures of one job of a comparison, from its tasks in order. */
export class Entrant {
  readonly job: Job;
  readonly sample: ComparisonRow["sample"];
  /** Of the rows that it scores. */
  readonly times = new GrowingArray();
  private readonly gains = new GrowingArray();
  private readonly squares = new GrowingArray();
  private readonly refits: number[] = [];
  private readonly means = { correlation: new Mean(), squared: new Mean(), kept: new Mean() };
  private readonly tables: { name: string; rows: Rows; assembler: Assembler }[];
  private readonly run: RunContext;
  private lastToTrade: TaskRecord[] = [];

  constructor(run: RunContext) {
    this.run = run;
    this.job = run.job;
    this.sample = run.job.window === "all" ? "in" : "out";
    this.tables = ([pricing, rSquared] as Table[])
      .filter(({ name }) => run.job.tables.includes(name))
      .map(({ name, columns, assemble }) => {
        const rows = new Rows(columns(run.job));
        return { name, rows, assembler: assemble(rows, run) };
      });
  }

  add(task: TaskRecord): void {
    const { job, means } = this;
    const { kind } = measureOf(job);
    for (const { assembler } of this.tables) assembler.task?.(task);
    if (job.tables.includes("backtest")) this.addTrades(task);
    for (const fold of task.folds) {
      if (fold.assetCount > job.factors) means.kept.add(fold.kept.length);
      for (const cosine of task.has(cosinesRecorder) ? fold.read(cosinesRecorder).proximate : []) {
        means.correlation.add(cosine);
        means.squared.add(cosine ** 2);
      }
      this.refits.push(this.times.length);
      for (let offset = 1; offset <= fold.scoredRows; offset++) this.times.push(fold.timeAt(offset));
      const { squares, explained } = fold.read(errorsRecorder);
      this.squares.append(squares);
      this.gains.append(kind === "sharpe" ? fold.read(pricingRecorder).earned : explained);
    }
  }

  /** A comparison has no encode stage, so its results hold the books, and their seams are found here. */
  private addTrades(task: TaskRecord): void {
    const seam = firstTrades.join(task, this.lastToTrade, this.job, this.run.labels.texts.length);
    ledgerOf(this.run).add(task, Float64Array.from(seam));
    if (seam.length > 0) this.lastToTrade = [task];
  }

  /** The options that a comparison may vary, but for the number of factors. */
  setting(): Pick<ComparisonRow, "method" | "window" | "gamma" | "scale" | "proximate"> {
    const { method, window, gamma, scale, proximate, proximateTarget } = this.job;
    const { options, fixedLoadings } = modelOf(this.job);
    return {
      method,
      window: window === "all" ? null : window,
      gamma: options.includes("gamma") ? gamma : null,
      scale: options.includes("scale") ? scale : null,
      proximate: fixedLoadings ? (proximateTarget ? `target ${proximateTarget}` : `${proximate}`) : null,
    };
  }

  /** Its record by the measure, row by row. */
  candidate(name: string): Candidate {
    const { refits } = this;
    const measure = measureOf(this.job);
    if (measure.kind !== "strategy")
      return {
        name,
        refits,
        gains: this.gains.values(),
        squares: measure.kind === "sharpe" ? undefined : this.squares.values(),
      };
    const ledger = ledgerOf(this.run);
    const [cadence] = ledger.cadences;
    const strategy = ledger.strategies.indexOf(measure.strategy);
    const [start] = ledger.span(true);
    // The ledger counts rows from the first fold, which is one before the first that is scored.
    const netOn = (row: number): number =>
      row < start
        ? NaN
        : ledger.afterCosts(ledger.returnOn(row, cadence, strategy), ledger.turnoverOn(row, cadence, strategy));
    return { name, refits, gains: this.times.values().map((_, at) => netOn(at + 1)) };
  }

  /** One for each of its factor sets. Call it once. */
  async rows(): Promise<ComparisonRow[]> {
    const { job, sample, means, run } = this;
    const tables: Record<string, Columns> = {};
    for (const { name, rows, assembler } of this.tables) {
      await assembler.finish?.();
      tables[name] = rows.toColumns(run.labels);
    }
    const prices = rowsOf<RowOf<typeof pricing>>(tables.pricing);
    const [explained] = rowsOf<RowOf<typeof rSquared>>(tables.r_squared);
    const sets: ComparisonRow["factorSet"][] = modelOf(job).fixedLoadings ? ["factors", "proximate"] : ["factors"];
    if (prices.some((row) => row.factor_set === "reference")) sets.push("reference");
    return sets.map((factorSet) => {
      const priced = prices.find((row) => row.factor_set === factorSet && row.sample === sample);
      const only = (set: string, value: number | undefined): number | null =>
        set === factorSet ? orNull(value) : null;
      return {
        ...this.setting(),
        ...(factorSet === "reference" && { method: null, gamma: null, scale: null }),
        ...(factorSet !== "proximate" && { proximate: null }),
        factorSet,
        factors: only("reference", run.referenceNames.length) ?? job.factors,
        sample,
        sharpe: orNull(priced?.sharpe),
        rmsAlpha: orNull(priced?.rms_alpha),
        idioVariance: orNull(priced?.idio_variance),
        annualSharpe: orNull(priced?.annual_sharpe),
        annualRmsAlpha: orNull(priced?.annual_rms_alpha),
        annualIdioVolatility: orNull(priced?.annual_idio_volatility),
        correlation: only("proximate", means.correlation.value),
        squared: only("proximate", means.squared.value),
        leftOutRSquared: only("factors", explained?.total_left_out),
        totalRSquared: only("factors", explained?.total),
        predictiveRSquared: only("factors", explained?.predictive),
        kept: only("factors", means.kept.value),
      };
    });
  }
}
