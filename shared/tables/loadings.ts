import { columnsOf } from "../columns.ts";
import { assetsMeasure, loadingsMeasure, needsFixedLoadings } from "./common-measures.ts";
import { withLoadings } from "./fold.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** Means, standard deviations and residual variances. */
const scalingMeasure: Measure = {
  name: "scaling",
  start: (tape) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (fit)
        for (const values of [fold.universe.mean, fold.universe.sd, fit.residualVariances()]) tape.append(values);
    },
  }),
};

export const loadings: Table = {
  name: "loadings",
  about: "Each asset's scaling and loadings, for every fold that kept a component.",
  columns: ({ factors }) =>
    columnsOf({
      as_of: "time",
      asset: "text",
      mean: "float",
      sd: "float",
      multiplier: "float",
      residual_variance: "float",
      ...Object.fromEntries(Array.from({ length: factors }, (_, k) => [`loading_${k + 1}`, "float"])),
    }),
  key: ["as_of", "asset"],
  knownAt: { column: "as_of" },
  unavailable: needsFixedLoadings,
  measures: () => [assetsMeasure, scalingMeasure, loadingsMeasure],
  assemble: (rows, { job }) => ({
    fold(fold) {
      if (fold.kept.length === 0) return;
      const count = fold.assetCount;
      const scaling = fold.read(scalingMeasure);
      const [mean, sd, residualVariance] = [scaling.take(count), scaling.take(count), scaling.take(count)];
      const { multiplier, vectors } = fold.loadings();
      const byComponent = new Array<Float64Array | number>(job.factors).fill(NaN);
      for (const [k, component] of fold.kept.entries()) byComponent[component] = vectors[k];
      rows.addMany(count, fold.asOf, fold.assets(), mean, sd, multiplier, residualVariance, ...byComponent);
    },
  }),
};
