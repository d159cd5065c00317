import { vectorOf } from "../linalg/arena.ts";
import { pick, support } from "../linalg/elements.ts";
import { multiply, scale } from "../linalg/vector.ts";
import { withLoadings } from "./fold.ts";
import { recorder } from "./recorder.ts";

/** What every task writes for every fold. The fields from `converged` on are empty if the fold has no fit. */
export const foldRecorder = recorder({
  name: "fold",
  fields: [
    "rows",
    "assetCount",
    "excluded",
    "converged",
    "noiseBound",
    "boundSetter",
    "wildRow",
    "variance",
    "varianceShare",
    "kept",
  ],
  start: (out) => ({
    fold({ rows, universe, fit }) {
      out.rows.append(rows);
      out.assetCount.push(universe.assets.length);
      out.excluded.append(universe.excluded);
      if (!fit) return;
      out.converged.push(Number(fit.converged));
      out.noiseBound.push(fit.noiseBound);
      if (fit.boundSetter !== undefined) out.boundSetter.push(fit.boundSetter);
      if (fit.wildRow !== undefined) out.wildRow.push(fit.wildRow);
      out.variance.append(fit.variance);
      out.varianceShare.append(fit.varianceShare);
      out.kept.append(fit.kept);
    },
  }),
});

/** The universe, as columns of the task's block. */
export const universeRecorder = recorder({
  name: "universe",
  fields: ["columns"],
  isPerAsset: true,
  start: (out) => ({ fold: ({ universe }) => out.columns.append(universe.assets) }),
});

/** `loadings` is kept components by assets. Both are empty if none is kept. */
export const loadingsRecorder = recorder({
  name: "loadings",
  fields: ["multiplier", "loadings"],
  isPerAsset: true,
  start: (out) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      out.multiplier.append(fit.parts.multiplier);
      out.loadings.append(fit.factors.loadings.values);
    },
  }),
});

/** How many assets each proximate factor holds, and those holdings one factor after another. */
export const proximateRecorder = recorder({
  name: "proximate",
  fields: ["counts", "columns", "loadings", "weights"],
  isPerAsset: true,
  start: (out) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      const { loadings, gross } = fit.proximate().portfolios;
      const columns = vectorOf(fold.universe.assets);
      for (let k = 0; k < loadings.rows; k++) {
        const held = support(loadings.row(k));
        const values = pick(loadings.row(k), held);
        out.counts.push(held.length);
        out.columns.append(pick(columns, held));
        out.loadings.append(values);
        out.weights.append(multiply(scale(1 / gross[k], values), pick(fit.parts.multiplier, held)));
      }
    },
  }),
});
