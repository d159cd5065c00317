import { columnsOf } from "../columns.ts";
import { rankCorrelation } from "../evaluate/rank-correlation.ts";
import type { Job } from "../job/schema.ts";
import { MODELS } from "../models/index.ts";
import type { Charted } from "../report/history.ts";
import type { FoldRecord } from "./fold-record.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

export const signalsOf = (job: Job): string[] => MODELS[job.method].signalNames(job);

/** For each date: how many horizons have passed, then a count and an IC for each signal and each of those. */
export const icMeasure: Measure = {
  name: "ic",
  readsForward: true,
  start(tape, { job }) {
    const signals = signalsOf(job).length;
    return {
      date(date) {
        const forward = date.forward();
        const values = [forward.length];
        for (let signal = 0; signal < signals; signal++) {
          for (const returns of forward) {
            const ranks = date.ranks(signal, returns);
            values.push(ranks?.count ?? 0, ranks ? rankCorrelation(ranks, returns.ranks) : NaN);
          }
        }
        tape.append(values);
      },
    };
  },
};

/** Visits a fold's ICs. Signals and horizons are given by their place in the job's lists. */
export function readIc(
  fold: FoldRecord,
  signals: number,
  visit: (date: number, signal: number, horizon: number, count: number, ic: number) => void,
): void {
  const cursor = fold.read(icMeasure);
  for (let offset = 0; offset < fold.signalDates; offset++) {
    const horizons = cursor.next();
    for (let signal = 0; signal < signals; signal++) {
      for (let horizon = 0; horizon < horizons; horizon++)
        visit(fold.timeAt(offset), signal, horizon, cursor.next(), cursor.next());
    }
  }
}

export const IC_CHARTED: Charted = { within: "horizon", by: "signal", values: ["ic"] };

export const ic: Table = {
  name: "ic",
  about: "The rank correlation of each signal with the returns that followed.",
  columns: () => columnsOf({ date: "time", signal: "text", horizon: "int", n_obs: "int", ic: "float" }),
  key: ["date", "signal", "horizon"],
  knownAt: { column: "date", plusRows: "horizon" },
  charted: IC_CHARTED,
  measures: () => [icMeasure],
  assemble(rows, { job, labels }) {
    const codes = signalsOf(job).map((name) => labels.codeOf(name));
    return {
      fold: (fold) =>
        readIc(fold, codes.length, (date, signal, horizon, count, value) =>
          rows.add(date, codes[signal], job.horizons[horizon], count, value),
        ),
    };
  },
};
