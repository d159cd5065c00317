// What the strategies held at the two ends of a task, from its details.

import { type Book, emptyBook, turnoverOf } from "../evaluate/book.ts";
import type { Job } from "../job/schema.ts";
import { indexesOf, scoped, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { strategiesOf } from "../models/strategies.ts";
import type { TaskRecord } from "./fold-record.ts";
import { reader } from "./recording.ts";
import type { Seam } from "./table.ts";
import { tradesRecorder } from "./trades.ts";

/** The last `Book` of one horizon, the targets of its `first` trade, and the label of each of their assets. */
export type StoredBook = Record<keyof Book | "first", Float64Array> & { assets: Int32Array };

/** For each horizon; undefined if the task made no trade at it. Empty if the task was read without its details. */
export function booksOf(task: TaskRecord, job: Job): (StoredBook | undefined)[] {
  const stored = task.read(tradesRecorder);
  if (!stored.targets) return [];
  const [targets, growth, values] = [stored.targets, stored.growth, stored.values].map(reader);
  const [count, assets] = [strategiesOf(job).length, task.labels];
  return Array.from(stored.trades, (trades) => {
    if (trades === 0) return undefined;
    const first = targets(count * assets.length);
    const last = trades > 1 ? targets(first.length) : first;
    return { assets, first, targets: last, growth: growth(assets.length), values: values(count) };
  });
}

/** The two tasks may have different assets, so both are laid out by label. */
function turnoverFrom(before: StoredBook | undefined, { first, assets, values }: StoredBook, labels: number): number[] {
  const byLabel = (weights: Float64Array, own: Int32Array, rows = values.length): Dense =>
    new Dense(rows, own.length, vectorOf(weights)).spread(indexesOf(own), labels);
  const book = before
    ? {
        targets: byLabel(before.targets, before.assets),
        growth: byLabel(before.growth, before.assets, 1).values,
        values: vectorOf(before.values),
      }
    : emptyBook(values.length, labels);
  return turnoverOf(book, byLabel(first, assets));
}

/** The turnover of a task's first trade: for each horizon at which it made one, by strategy. */
export const firstTrades: Seam = {
  name: "first_trades",
  fields: ["values"],
  join(task, earlier, job, labels) {
    const before = earlier.map((other) => booksOf(other, job));
    return booksOf(task, job).flatMap((book, at) =>
      book ? scoped(() => turnoverFrom(before.find((books) => books[at])?.[at], book, labels)) : [],
    );
  },
};
