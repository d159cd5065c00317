import { columnsOf } from "../columns.ts";
import { QuintileSums, quintilesOf, UNRANKED } from "../evaluate/quintiles.ts";
import { allocateIndexes, indexesOf, scoped } from "../linalg/arena.ts";
import { spreadIndexes } from "../linalg/elements.ts";
import { signalsOf } from "./ic.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/**
 * At the task's end, for each signal: its sums, then its quintiles on the task's first and last dates by column of the
 * block, each after a 1, or else a 0. From those the reducer finds the turnover between tasks.
 */
const quintilesMeasure: Measure = {
  name: "quintiles",
  readsForward: true,
  start(tape, { block, job }) {
    const width = block.assets.length;
    const signals = signalsOf(job).map(() => ({
      sums: new QuintileSums(job.horizons.length),
      first: undefined as Int32Array | undefined,
      last: allocateIndexes(width),
      wasRanked: false,
    }));
    let isFirst = true;
    return {
      date(date) {
        const [traded, forward] = [date.traded(), date.forward()];
        signals.forEach((signal, index) => {
          const ranks = date.ranks(index, traded);
          const quintiles = ranks && quintilesOf(ranks, traded.values);
          if (quintiles) {
            for (let h = 0; h < forward.length; h++) signal.sums.addReturns(h, quintiles, forward[h].values);
            const now = spreadIndexes(quintiles, date.fold.universe.assets, width);
            if (signal.wasRanked) signal.sums.addTurnover(signal.last, now);
            if (isFirst) signal.first = now.slice();
            signal.last.set(now);
          }
          signal.wasRanked = quintiles !== undefined;
        });
        isFirst = false;
      },
      finish() {
        for (const { sums, first, last, wasRanked } of signals) {
          tape.append(sums.values);
          for (const quintiles of [first, wasRanked ? last : undefined]) {
            tape.push(quintiles ? 1 : 0);
            tape.append(quintiles ?? []);
          }
        }
      },
    };
  },
};

export const quantiles: Table = {
  name: "quantiles",
  about: "The mean forward return of each quintile of each signal, and its turnover.",
  columns: () =>
    columnsOf({
      signal: "text",
      horizon: "int",
      quantile: "int",
      n_periods: "int",
      mean_return: "float",
      excess_return: "float",
      turnover: "float",
    }),
  key: ["signal", "horizon", "quantile"],
  knownAt: "end",
  reported: "all",
  measures: () => [quintilesMeasure],
  assemble(rows, { job, labels }) {
    const signals = signalsOf(job).map((name) => ({
      name,
      sums: new QuintileSums(job.horizons.length),
      /** By label. */
      last: undefined as Int32Array | undefined,
    }));
    return {
      task(task) {
        const cursor = task.read(quintilesMeasure);
        for (const signal of signals) {
          const { sums, last: before } = signal;
          for (let i = 0; i < sums.values.length; i++) sums.values[i] += cursor.next();
          const [first, last] = [0, 1].map(() => cursor.next() && cursor.take(task.labels.length));
          scoped(() => {
            const columns = indexesOf(task.labels);
            if (before && first)
              sums.addTurnover(indexesOf(task.labels.map((label) => before[label] ?? UNRANKED)), indexesOf(first));
            signal.last = last ? spreadIndexes(indexesOf(last), columns, labels.texts.length).slice() : undefined;
          });
        }
      },
      finish() {
        for (const { name, sums } of signals) {
          for (const [h, horizon] of job.horizons.entries()) {
            for (const figures of sums.figures(h)) rows.add(labels.codeOf(name), horizon, ...figures);
          }
        }
      },
    };
  },
};
