// The backtest while a task runs. A task trades on its own dates, and follows each trade until the next is due, even
// past its last fold. So only the turnover of its first trade depends on another task, and `firstTrades` gives that.

import { earn, emptyBook, rebalance, turnoverOf } from "../evaluate/book.ts";
import { lazy, part, scoped } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { absolute, place, sum } from "../linalg/elements.ts";
import { scale } from "../linalg/vector.ts";
import { signalsOf, strategiesOf } from "../models/strategies.ts";
import type { SignalDate } from "./fold.ts";
import { recorder } from "./recorder.ts";
import { GrowingArray } from "./recording.ts";

/** Strategies by the block's assets, each at a gross exposure of 1 or all 0. */
function targetsOn(date: SignalDate, strategies: number, signals: number, width: number): Dense {
  const targets = Dense.zeros(strategies, width);
  for (let k = 0; k < strategies; k++) {
    const weights = date.weights(k, signals);
    const gross = weights ? scoped(() => sum(absolute(weights))) : 0;
    if (weights && gross > 0) scoped(() => place(scale(1 / gross, weights), date.fold.universe.assets, targets.row(k)));
  }
  return targets;
}

/**
 * At the task's end, for each horizon in turn: how many `trades` it made and `rows` it followed; `returns` of those rows
 * and `turnover` of all trades but the first, by strategy; the `targets` of its first trade and, if it made more, of
 * its last; and the `growth` and `values` of its last book.
 */
export const tradesRecorder = recorder({
  name: "trades",
  fields: ["trades", "rows", "returns", "turnover", "targets", "growth", "values"],
  detailFields: ["targets", "growth"],
  rowsAhead: ({ horizons, tradeLag }) => Math.max(...horizons) + tradeLag,
  start(out, { block, job, origin }) {
    const [strategies, signals, width] = [strategiesOf(job).length, signalsOf(job).length, block.assets.length];
    const cadences = job.horizons.map((horizon) => ({
      horizon,
      trades: 0,
      book: emptyBook(strategies, width),
      first: new Dense(strategies, width),
      returns: new GrowingArray(),
      turnover: new GrowingArray(),
    }));
    return {
      trade(date) {
        const targets = lazy(() => targetsOn(date, strategies, signals, width));
        for (const cadence of cadences) {
          const { horizon, book } = cadence;
          if ((date.row - origin) % horizon !== 0) continue;
          if (cadence.trades++ === 0) cadence.first.values.set(targets().values);
          else cadence.turnover.append(turnoverOf(book, targets()));
          rebalance(book, targets());
          const traded = date.row + job.tradeLag;
          for (let row = traded + 1; row <= traded + horizon && row < block.times.length; row++)
            scoped(() => cadence.returns.append(earn(book, part(block.returns, row * width, width))));
        }
      },
      finish() {
        for (const { trades, book, first, returns, turnover } of cadences) {
          out.trades.push(trades);
          out.rows.push(returns.length / strategies);
          if (trades === 0) continue;
          out.returns.append(returns.values());
          out.turnover.append(turnover.values());
          if (trades > 1) out.targets.append(first.values);
          out.targets.append(book.targets.values);
          out.growth.append(book.growth);
          out.values.append(book.values);
        }
      },
    };
  },
});
