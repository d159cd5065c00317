import { columnsOf } from "../columns.ts";
import { QuintileSums, UNRANKED } from "../evaluate/quintiles.ts";
import { allocateIndexes, indexesOf, scoped } from "../linalg/arena.ts";
import { spreadIndexes } from "../linalg/elements.ts";
import { signalsOf } from "../models/strategies.ts";
import { recorder } from "../recording/recorder.ts";
import { partOf } from "../recording/recording.ts";
import type { Table } from "../recording/table.ts";
import { icRecorder } from "./ic.ts";

/**
 * At the task's end, by signal: its sums, and its quintiles on the task's first and last dates, by column of the block.
 * From those the reducer finds the turnover between tasks.
 */
const quintilesRecorder = recorder({
  name: "quintiles",
  fields: ["sums", "first", "last"],
  rowsAhead: icRecorder.rowsAhead,
  start(out, { block, job }) {
    const width = block.assets.length;
    const signals = signalsOf(job).map(() => ({
      sums: new QuintileSums(job.horizons.length),
      first: allocateIndexes(width).fill(UNRANKED),
      last: allocateIndexes(width).fill(UNRANKED),
    }));
    let isFirst = true;
    return {
      date(date) {
        for (const [index, { sums, first, last }] of signals.entries()) {
          const quintiles = date.quintiles(index);
          if (!quintiles) {
            last.fill(UNRANKED);
            continue;
          }
          for (const [h, { values }] of date.forward().entries()) sums.addReturns(h, quintiles, values);
          const now = spreadIndexes(quintiles, date.fold.universe.assets, width);
          if (hasRanks(last)) sums.addTurnover(last, now);
          if (isFirst) first.set(now);
          last.set(now);
        }
        isFirst = false;
      },
      finish() {
        for (const { sums, first, last } of signals) {
          out.sums.append(sums.values);
          out.first.append(first);
          out.last.append(last);
        }
      },
    };
  },
});

const hasRanks = (quintiles: Int32Array): boolean => quintiles.some((quintile) => quintile !== UNRANKED);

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
  recorders: [quintilesRecorder],
  assemble(rows, { job, labels }) {
    const signals = signalsOf(job).map((name) => ({
      name,
      sums: new QuintileSums(job.horizons.length),
      /** By label. */
      last: new Int32Array(0),
    }));
    return {
      task(task) {
        const recorded = task.read(quintilesRecorder);
        for (const [index, signal] of signals.entries()) {
          const [sums, first, last] = [recorded.sums, recorded.first, recorded.last].map((all) =>
            partOf(all, index, signals.length),
          );
          for (let i = 0; i < sums.length; i++) signal.sums.values[i] += sums[i];
          scoped(() => {
            const before = task.labels.map((label) => signal.last[label] ?? UNRANKED);
            if (hasRanks(signal.last)) signal.sums.addTurnover(indexesOf(before), indexesOf(first));
            signal.last = spreadIndexes(indexesOf(last), indexesOf(task.labels), labels.texts.length).slice();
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
