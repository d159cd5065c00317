import { type Book, emptyBook, turnoverOf } from "../evaluate/book.ts";
import type { Job } from "../job/schema.ts";
import { indexesOf, scoped, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { strategiesOf } from "../models/strategies.ts";
import type { TaskRecord } from "./fold-record.ts";
import { GrowingArray } from "./recording.ts";
import type { Labels } from "./rows.ts";
import type { RunContext } from "./table.ts";
import { tradesRecorder } from "./trades.ts";

/** A `Book` as a task stored it, with the label of each of its assets. */
export type StoredBook = Record<keyof Book, Float64Array> & { assets: Int32Array };

/** The strategies of one horizon. */
interface Pace {
  horizon: number;
  /** By row from the one after the first trade, and by trade; then by strategy. */
  returns: GrowingArray;
  turnover: GrowingArray;
  last?: StoredBook;
}

/** Each call gives the next so many values. */
function reader(values: Float64Array): (count: number) => Float64Array {
  let end = 0;
  return (count) => {
    end += count;
    return values.subarray(end - count, end);
  };
}

/** The trades of all tasks, joined into one history for each strategy and horizon. Rows count from the first fold. */
export class Ledger {
  readonly strategies: string[];
  readonly paces: Pace[];
  readonly times = new GrowingArray();
  /** How many rows have had their signals. */
  private dates = 0;
  private added?: TaskRecord;
  private readonly job: Job;
  private readonly labels: Labels;

  constructor({ job, labels }: RunContext) {
    this.job = job;
    this.labels = labels;
    this.strategies = strategiesOf(job);
    this.paces = job.horizons.map((horizon) => ({
      horizon,
      returns: new GrowingArray(),
      turnover: new GrowingArray(),
    }));
  }

  /** Tasks come in order. Each table may add the same one. */
  add(task: TaskRecord): void {
    if (task === this.added) return;
    this.added = task;
    const known = this.times.values().at(-1) ?? -Infinity;
    this.times.append(task.times.filter((time) => time > known && time >= task.folds[0].asOf));
    for (const fold of task.folds) this.dates += fold.signalDates;

    const { trades, rows, ...stored } = task.read(tradesRecorder);
    const [returns, turnover] = [reader(stored.returns), reader(stored.turnover)];
    const [targets, growth, values] = [reader(stored.targets), reader(stored.growth), reader(stored.values)];
    const [count, assets] = [this.strategies.length, task.labels];
    this.paces.forEach((pace, at) => {
      if (trades[at] === 0) return;
      const first = targets(count * assets.length);
      pace.turnover.append(scoped(() => this.turnoverFrom(pace.last, first, assets)));
      pace.turnover.append(turnover(count * (trades[at] - 1)));
      pace.returns.append(returns(count * rows[at]));
      const last = trades[at] > 1 ? targets(first.length) : first;
      pace.last = { assets, targets: last, growth: growth(assets.length), values: values(count) };
    });
  }

  /** The rows whose figures are settled: from the first trade's, up to `end`. With `isAll`, no task is to follow. */
  span(isAll: boolean): [start: number, end: number] {
    const start = this.job.tradeLag;
    return [start, Math.max(start, Math.min(this.times.length, start + this.dates + Number(isAll)))];
  }

  /** Before costs. */
  returnOn(row: number, { returns }: Pace, strategy: number): number {
    const held = row - this.job.tradeLag - 1;
    return held < 0 ? 0 : returns.at(held * this.strategies.length + strategy);
  }

  turnoverOn(row: number, { horizon, turnover }: Pace, strategy: number): number {
    const date = row - this.job.tradeLag;
    return date % horizon === 0 && date < this.dates
      ? turnover.at((date / horizon) * this.strategies.length + strategy)
      : 0;
  }

  afterCosts(gross: number, turnover: number): number {
    return gross - (turnover * this.job.costBps) / 1e4;
  }

  /** The time of the signals behind the last targets of a horizon. */
  lastDate({ horizon }: Pace): number {
    return this.times.at(Math.floor((this.dates - 1) / horizon) * horizon);
  }

  /** The two tasks may have different assets, so both are laid out by label. */
  private turnoverFrom(before: StoredBook | undefined, targets: Float64Array, assets: Int32Array): number[] {
    const width = this.labels.texts.length;
    const byLabel = (values: Float64Array, labels: Int32Array, rows = this.strategies.length): Dense =>
      new Dense(rows, labels.length, vectorOf(values)).spread(indexesOf(labels), width);
    const book = before
      ? {
          targets: byLabel(before.targets, before.assets),
          growth: byLabel(before.growth, before.assets, 1).values,
          values: vectorOf(before.values),
        }
      : emptyBook(this.strategies.length, width);
    return turnoverOf(book, byLabel(targets, assets));
  }
}

const ledgers = new WeakMap<RunContext, Ledger>();

/** The one that a run's tables share. */
export const ledgerOf = (run: RunContext): Ledger => ledgers.getOrInsertComputed(run, () => new Ledger(run));
