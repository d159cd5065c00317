import { columnsOf } from "../columns.ts";
import { assetsMeasure } from "./common-measures.ts";
import { signalsOf } from "./ic.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** For each date and signal: 0, or 1 and its values. */
const signalsMeasure: Measure = {
  name: "signals",
  start(tape, { job }) {
    const count = signalsOf(job).length;
    return {
      date(date) {
        for (let index = 0; index < count; index++) {
          const signal = date.signals()[index];
          tape.push(signal ? 1 : 0);
          if (signal) tape.append(signal.values);
        }
      },
    };
  },
};

export const predictions: Table = {
  name: "predictions",
  about: "Each signal's prediction for each asset, made on that date for the rows after it.",
  columns: (job) =>
    columnsOf({ date: "time", asset: "text", ...Object.fromEntries(signalsOf(job).map((name) => [name, "float"])) }),
  key: ["date", "asset"],
  knownAt: { column: "date" },
  onRequest: true,
  measures: () => [assetsMeasure, signalsMeasure],
  assemble: (rows, { job }) => ({
    fold(fold) {
      const cursor = fold.read(signalsMeasure);
      for (let offset = 0; offset < fold.signalDates; offset++) {
        const signals = signalsOf(job).map(() => (cursor.next() ? cursor.take(fold.assetCount) : NaN));
        rows.addMany(fold.assetCount, fold.timeAt(offset), fold.assets(), ...signals);
      }
    },
  }),
};
