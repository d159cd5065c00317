import { columnsOf } from "../columns.ts";
import { loadingsRecorder, universeRecorder } from "../recording/common-recorders.ts";
import { withLoadings } from "../recording/fold.ts";
import { recorder } from "../recording/recorder.ts";
import { needsFixedLoadings, type Table } from "../recording/table.ts";

const scalingRecorder = recorder({
  name: "scaling",
  fields: ["mean", "sd", "residualVariance"],
  isPerAsset: true,
  start: (out) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      out.mean.append(fold.universe.mean);
      out.sd.append(fold.universe.sd);
      out.residualVariance.append(fit.residualVariances());
    },
  }),
});

export const loadings: Table = {
  name: "loadings",
  about: "Each asset's scaling and loadings, for every fold that kept a component.",
  columns: ({ factors }) =>
    columnsOf(
      { as_of: "time", asset: "text", mean: "float", sd: "float", multiplier: "float", residual_variance: "float" },
      Array.from({ length: factors }, (_, k) => `loading_${k + 1}`),
    ),
  key: ["as_of", "asset"],
  knownAt: { column: "as_of" },
  isPerAsset: true,
  reported: "last-fold",
  isDrawn: ({ values }) => values === "levels",
  unavailable: needsFixedLoadings,
  recorders: [universeRecorder, scalingRecorder, loadingsRecorder],
  assemble: (rows, { job }) => ({
    fold(fold) {
      if (fold.kept.length === 0) return;
      const { mean, sd, residualVariance } = fold.read(scalingRecorder);
      const { multiplier, vectors } = fold.loadings();
      const byComponent = new Array<Float64Array | number>(job.factors).fill(NaN);
      for (const [k, component] of fold.kept.entries()) byComponent[component] = vectors[k];
      rows.addMany(fold.assetCount, fold.asOf, fold.assets(), mean, sd, multiplier, residualVariance, ...byComponent);
    },
  }),
};
