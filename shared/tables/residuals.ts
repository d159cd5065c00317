import { columnsOf } from "../columns.ts";
import { filled } from "../linalg/elements.ts";
import { universeRecorder } from "../recording/common-recorders.ts";
import { recorder } from "../recording/recorder.ts";
import type { Table } from "../recording/table.ts";

/** Scored rows by assets. */
const residualsRecorder = recorder({
  name: "residuals",
  fields: ["returns", "residuals"],
  isPerAsset: true,
  start: (out) => ({
    row({ fold, returns, explanation }) {
      const residuals = fold.fit?.kept.length ? explanation()?.residual : undefined;
      out.returns.append(returns);
      out.residuals.append(residuals ?? filled(returns.length, NaN));
    },
  }),
});

export const residuals: Table = {
  name: "residuals",
  about: "Each scored return, as cleaned, and what it earns when hedged against the kept factors.",
  columns: () => columnsOf({ date: "time", asset: "text", return: "float", residual: "float" }),
  key: ["date", "asset"],
  knownAt: { column: "date" },
  onRequest: true,
  isPerAsset: true,
  recorders: [universeRecorder, residualsRecorder],
  assemble: (rows) => ({
    fold(fold) {
      const { returns, residuals } = fold.read(residualsRecorder);
      const assets = fold.assets();
      for (let offset = 1, at = 0; offset <= fold.scoredRows; offset++) {
        for (let i = 0; i < assets.length; i++, at++)
          if (!Number.isNaN(returns[at])) rows.add(fold.timeAt(offset), assets[i], returns[at], residuals[at]);
      }
    },
  }),
};
