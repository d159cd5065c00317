import { columnsOf } from "../columns.ts";
import { QuintileSums, UNRANKED } from "../evaluate/quintiles.ts";
import { allocateIndexes, type Indexes, indexesOf, scoped } from "../linalg/arena.ts";
import { spreadIndexes } from "../linalg/elements.ts";
import { signalsOf } from "../models/strategies.ts";
import type { TaskRecord } from "../recording/fold-record.ts";
import { recorder } from "../recording/recorder.ts";
import { partOf } from "../recording/recording.ts";
import type { Seam, Table } from "../recording/table.ts";
import { icRecorder } from "./ic.ts";

/**
 * At the task's end, by signal: its sums, and its quintiles on the task's first and last dates, by column of the block.
 */
const quintilesRecorder = recorder({
  name: "quintiles",
  fields: ["sums", "first", "last"],
  detailFields: ["first", "last"],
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

/** By signal: the sums of the turnover from the last date of the task before to this one's first. */
const quintileMoves: Seam = {
  name: "quintile_moves",
  fields: ["values"],
  join: (task, [earlier], job, labels) =>
    signalsOf(job).flatMap((_, index, { length }) => {
      const sums = new QuintileSums(job.horizons.length);
      const byLabel = (own: TaskRecord, end: "first" | "last"): Indexes =>
        spreadIndexes(
          indexesOf(partOf(own.read(quintilesRecorder)[end], index, length)),
          indexesOf(own.labels),
          labels,
        );
      scoped(() => {
        const before = earlier && byLabel(earlier, "last");
        if (before && hasRanks(before)) sums.addTurnover(before, byLabel(task, "first"));
      });
      return [...sums.values];
    }),
};

export const quantiles = {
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
  seams: [quintileMoves],
  assemble(rows, { job, labels }) {
    const signals = signalsOf(job).map((name) => ({
      name,
      sums: new QuintileSums(job.horizons.length),
    }));
    return {
      task(task) {
        for (const all of [task.read(quintilesRecorder).sums, task.seam(quintileMoves)]) {
          for (const [index, { sums }] of signals.entries())
            for (const [at, value] of partOf(all, index, signals.length).entries()) sums.values[at] += value;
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
} satisfies Table;
