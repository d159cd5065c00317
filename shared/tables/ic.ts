import { columnsOf } from "../columns.ts";
import { signalsOf } from "../models/strategies.ts";
import type { FoldRecord } from "../recording/fold-record.ts";
import { recorder } from "../recording/recorder.ts";
import type { Table } from "../recording/table.ts";

/** For each date, how many horizons have passed. `counts` and `ics` are by date, then signal, then those horizons. */
export const icRecorder = recorder({
  name: "ic",
  fields: ["horizons", "counts", "ics"],
  rowsAhead: ({ horizons }) => Math.max(...horizons),
  start(out, { job }) {
    const signals = signalsOf(job).length;
    return {
      date(date) {
        out.horizons.push(date.forward().length);
        for (let signal = 0; signal < signals; signal++) {
          for (const returns of date.forward()) {
            const { count, ic } = date.ic(signal, returns);
            out.counts.push(count);
            out.ics.push(ic);
          }
        }
      },
    };
  },
});

/** Visits a fold's ICs. Signals and horizons are given by their place in the job's lists. */
export function readIc(
  fold: FoldRecord,
  signals: number,
  visit: (date: number, signal: number, horizon: number, count: number, ic: number) => void,
): void {
  const { horizons, counts, ics } = fold.read(icRecorder);
  for (let offset = 0, at = 0; offset < horizons.length; offset++) {
    for (let signal = 0; signal < signals; signal++) {
      for (let horizon = 0; horizon < horizons[offset]; horizon++, at++)
        visit(fold.timeAt(offset), signal, horizon, counts[at], ics[at]);
    }
  }
}

export const ic: Table = {
  name: "ic",
  about: "The rank correlation of each signal with the returns that followed.",
  columns: () => columnsOf({ date: "time", signal: "text", horizon: "int", n_obs: "int", ic: "float" }),
  key: ["date", "signal", "horizon"],
  knownAt: { column: "date", plusRows: "horizon" },
  charted: { within: "horizon", by: "signal", values: ["ic"] },
  recorders: [icRecorder],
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
