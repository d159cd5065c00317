import { columnsOf } from "../columns.ts";
import { partOf } from "../recording/recording.ts";
import { riskRecorder } from "../recording/risk-recorders.ts";
import type { Table } from "../recording/table.ts";
import { riskColumns } from "../risk/settings.ts";

export const risk: Table = {
  name: "risk",
  about: "A forecast of the next row's covariance: exposures times their transpose, plus specific variances.",
  columns: (job) =>
    columnsOf(
      { as_of: "time", asset: "text", specific_variance: "float" },
      Array.from({ length: riskColumns(job) }, (_, k) => `exposure_${k + 1}`),
    ),
  key: ["as_of", "asset"],
  knownAt: { column: "as_of" },
  onRequest: true,
  isPerAsset: true,
  recorders: [riskRecorder],
  assemble: (rows, { job }) => ({
    fold(fold) {
      const { columns, specific, exposures } = fold.read(riskRecorder);
      const used = exposures.length / columns.length;
      const byFactor = Array.from({ length: riskColumns(job) }, (_, k) =>
        k < used ? partOf(exposures, k, used) : NaN,
      );
      rows.addMany(columns.length, fold.asOf, fold.task.labelsOf(columns), specific, ...byFactor);
    },
  }),
};
