import { columnsOf } from "../columns.ts";
import { filled } from "../linalg/elements.ts";
import { signalsOf } from "../models/strategies.ts";
import { universeRecorder } from "../recording/common-recorders.ts";
import { recorder } from "../recording/recorder.ts";
import { partOf } from "../recording/recording.ts";
import type { Table } from "../recording/table.ts";

/** Dates by signals by assets. */
const signalsRecorder = recorder({
  name: "signals",
  fields: ["values"],
  isPerAsset: true,
  start(out, { job }) {
    const count = signalsOf(job).length;
    return {
      date(date) {
        for (let index = 0; index < count; index++)
          out.values.append(date.signals()[index]?.values ?? filled(date.fold.universe.assets.length, NaN));
      },
    };
  },
});

export const predictions: Table = {
  name: "predictions",
  about: "Each signal's prediction for each asset, made on that date for the rows after it.",
  columns: (job) => columnsOf({ date: "time", asset: "text" }, signalsOf(job)),
  key: ["date", "asset"],
  knownAt: { column: "date" },
  onRequest: true,
  isPerAsset: true,
  recorders: [universeRecorder, signalsRecorder],
  assemble: (rows, { job }) => ({
    fold(fold) {
      const { values } = fold.read(signalsRecorder);
      for (let offset = 0; offset < fold.signalDates; offset++) {
        const ofDate = partOf(values, offset, fold.signalDates);
        const signals = signalsOf(job).map((_, index, { length }) => partOf(ofDate, index, length));
        rows.addMany(fold.assetCount, fold.timeAt(offset), fold.assets(), ...signals);
      }
    },
  }),
};
