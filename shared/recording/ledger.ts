import type { Job } from "../job/schema.ts";
import { strategiesOf } from "../models/strategies.ts";
import type { TaskRecord } from "./fold-record.ts";
import { GrowingArray, reader } from "./recording.ts";
import { booksOf, firstTrades, type StoredBook } from "./stored-books.ts";
import type { RunContext } from "./table.ts";
import { tradesRecorder } from "./trades.ts";

/** The strategies of one horizon. */
interface Cadence {
  horizon: number;
  /** By row from the one after the first trade, and by trade; then by strategy. */
  returns: GrowingArray;
  turnover: GrowingArray;
  /** Of the last task that traded, if it came with its details. */
  last?: StoredBook;
}

/** The trades of all tasks, joined into one history for each strategy and horizon. Rows count from the first fold. */
export class Ledger {
  readonly strategies: string[];
  readonly cadences: Cadence[];
  readonly times = new GrowingArray();
  /** How many rows have had their signals. */
  private dates = 0;
  private added?: TaskRecord;
  private readonly job: Job;

  constructor({ job }: RunContext) {
    this.job = job;
    this.strategies = strategiesOf(job);
    this.cadences = job.horizons.map((horizon) => ({
      horizon,
      returns: new GrowingArray(),
      turnover: new GrowingArray(),
    }));
  }

  /** Tasks come in order. Each table may add the same one. */
  add(task: TaskRecord, seam: Float64Array = task.seam(firstTrades)): void {
    if (task === this.added) return;
    this.added = task;
    const known = this.times.values().at(-1) ?? -Infinity;
    this.times.append(task.times.filter((time) => time > known && time >= task.folds[0].asOf));
    for (const fold of task.folds) this.dates += fold.signalDates;

    const { trades, rows, ...stored } = task.read(tradesRecorder);
    const [returns, turnover, first] = [stored.returns, stored.turnover, seam].map(reader);
    const [count, books] = [this.strategies.length, booksOf(task, this.job)];
    this.cadences.forEach((cadence, at) => {
      if (trades[at] === 0) return;
      cadence.turnover.append(first(count));
      cadence.turnover.append(turnover(count * (trades[at] - 1)));
      cadence.returns.append(returns(count * rows[at]));
      cadence.last = books[at];
    });
  }

  /** The rows whose figures are settled: from the first trade's, up to `end`. With `isAll`, no task is to follow. */
  span(isAll: boolean): [start: number, end: number] {
    const start = this.job.tradeLag;
    return [start, Math.max(start, Math.min(this.times.length, start + this.dates + Number(isAll)))];
  }

  /** Before costs. */
  returnOn(row: number, { returns }: Cadence, strategy: number): number {
    const held = row - this.job.tradeLag - 1;
    return held < 0 ? 0 : returns.at(held * this.strategies.length + strategy);
  }

  turnoverOn(row: number, { horizon, turnover }: Cadence, strategy: number): number {
    const date = row - this.job.tradeLag;
    return date % horizon === 0 && date < this.dates
      ? turnover.at((date / horizon) * this.strategies.length + strategy)
      : 0;
  }

  afterCosts(gross: number, turnover: number): number {
    return gross - (turnover * this.job.costBps) / 1e4;
  }

  /** The time of the signals behind the last targets of a horizon. */
  lastDate({ horizon }: Cadence): number {
    return this.times.at(Math.floor((this.dates - 1) / horizon) * horizon);
  }
}

const ledgers = new WeakMap<RunContext, Ledger>();

/** The one that a run's tables share. */
export const ledgerOf = (run: RunContext): Ledger => ledgers.getOrInsertComputed(run, () => new Ledger(run));
