import { columnsOf } from "../columns.ts";
import { signalsOf } from "../models/strategies.ts";
import { GrowingArray } from "../recording/recording.ts";
import type { Table } from "../recording/table.ts";
import { icRecorder, readIc } from "./ic.ts";

export const icSummary = {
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
  recorders: [icRecorder],
  assemble(rows, { job, labels, rowsPerPrediction }) {
    const signals = signalsOf(job);
    const series = signals.map(() => job.horizons.map(() => new GrowingArray()));
    return {
      fold: (fold) =>
        readIc(fold, signals.length, (_date, signal, horizon, _count, ic) => series[signal][horizon].push(ic)),
      async finish() {
        const { icStatistics } = await import("../evaluate/ic-statistics.ts");
        for (const [signal, name] of signals.entries()) {
          for (const [index, horizon] of job.horizons.entries()) {
            const ics = series[signal][index].values();
            if (ics.length === 0) continue;
            // The test allows for how many predictions a horizon spans: monthly ones, over 21 daily rows, do not overlap.
            const { periods, mean, std, ir, hitRate, t, df, p, tNeweyWest } = icStatistics(
              ics,
              Math.ceil(horizon / rowsPerPrediction),
            );
            rows.add(labels.codeOf(name), horizon, periods, mean, std, ir, hitRate, t, df, p, tNeweyWest);
          }
        }
      },
    };
  },
} satisfies Table;
