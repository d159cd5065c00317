import { columnsOf } from "../columns.ts";
import { icMeasure, readIc, signalsOf } from "./ic.ts";
import type { Rows } from "./rows.ts";
import type { Table } from "./table.ts";
import { Tape } from "./tape.ts";

/** Adds the row for one signal, given by its label's code, and one horizon. */
export async function addIcSummary(
  rows: Rows,
  signal: number,
  horizon: number,
  series: ArrayLike<number>,
): Promise<void> {
  const { icStatistics } = await import("../evaluate/ic-statistics.ts");
  const { periods, mean, std, ir, hitRate, t, df, p, tNeweyWest } = icStatistics(series, horizon);
  rows.add(signal, horizon, periods, mean, std, ir, hitRate, t, df, p, tNeweyWest);
}

export const icSummary: Table = {
  name: "ic_summary",
  about: "The mean IC of each signal and horizon, and whether it differs from zero.",
  columns: () =>
    columnsOf({
      signal: "text",
      horizon: "int",
      n_periods: "int",
      mean: "float",
      std: "float",
      ir: "float",
      hit_rate: "float",
      t: "float",
      df: "int",
      p: "float",
      t_newey_west: "float",
    }),
  key: ["signal", "horizon"],
  knownAt: "end",
  reported: "all",
  measures: () => [icMeasure],
  assemble(rows, { job, labels, panel }) {
    const signals = signalsOf(job);
    const series = signals.map(() => job.horizons.map(() => new Tape(panel.rows)));
    return {
      fold: (fold) =>
        readIc(fold, signals.length, (_date, signal, horizon, _count, ic) => series[signal][horizon].push(ic)),
      async finish() {
        for (const [signal, name] of signals.entries()) {
          for (const [index, values] of series[signal].entries()) {
            if (values.length > 0) await addIcSummary(rows, labels.codeOf(name), job.horizons[index], values.values());
          }
        }
      },
    };
  },
};
