import { columnsOf } from "../columns.ts";
import { assetsMeasure } from "./common-measures.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** For each scored row: its returns, then 0, or 1 and its residuals. */
const residualsMeasure: Measure = {
  name: "residuals",
  start: (tape) => ({
    row(row) {
      const residual = row.fold.fit?.kept.length ? row.explanation()?.residual : undefined;
      tape.append(row.returns);
      tape.push(residual ? 1 : 0);
      if (residual) tape.append(residual);
    },
  }),
};

export const residuals: Table = {
  name: "residuals",
  about: "Each scored return, as cleaned, and what it earns when hedged against the kept factors.",
  columns: () => columnsOf({ date: "time", asset: "text", return: "float", residual: "float" }),
  key: ["date", "asset"],
  knownAt: { column: "date" },
  onRequest: true,
  measures: () => [assetsMeasure, residualsMeasure],
  assemble: (rows) => ({
    fold(fold) {
      const cursor = fold.read(residualsMeasure);
      const assets = fold.assets();
      for (let offset = 1; offset <= fold.scoredRows; offset++) {
        const returns = cursor.take(assets.length);
        const residual = cursor.next() ? cursor.take(assets.length) : undefined;
        for (let i = 0; i < assets.length; i++) {
          if (!Number.isNaN(returns[i]))
            rows.add(fold.timeAt(offset), assets[i], returns[i], residual ? residual[i] : NaN);
        }
      }
    },
  }),
};
