import type { Job } from "../job/schema.ts";
import { vectorOf } from "../linalg/arena.ts";
import { pick, support } from "../linalg/elements.ts";
import { multiply, scale } from "../linalg/vector.ts";
import { MODELS } from "../models/index.ts";
import { withLoadings } from "./fold.ts";
import type { Measure } from "./measure.ts";

/** The universe, as columns of the task's block. */
export const assetsMeasure: Measure = {
  name: "assets",
  start: (tape) => ({ fold: ({ universe }) => tape.append(universe.assets) }),
};

/** If a component is kept: the multipliers, then each kept component's loadings. */
export const loadingsMeasure: Measure = {
  name: "loadings",
  start: (tape) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      tape.append(fit.parts.multiplier);
      tape.append(fit.factors.loadings.values);
    },
  }),
};

/** For each proximate factor: how many assets it holds, then their columns, their loadings and their weights. */
export const proximateMeasure: Measure = {
  name: "proximate",
  start: (tape) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      const { loadings, gross } = fit.proximate().portfolios;
      const columns = vectorOf(fold.universe.assets);
      for (let k = 0; k < loadings.rows; k++) {
        const held = support(loadings.row(k));
        const values = pick(loadings.row(k), held);
        tape.push(held.length);
        tape.append(pick(columns, held));
        tape.append(values);
        tape.append(multiply(scale(1 / gross[k], values), pick(fit.parts.multiplier, held)));
      }
    },
  }),
};

/** The reason for tables that describe one set of loadings for each fold. */
export function needsFixedLoadings(job: Job): string | undefined {
  return MODELS[job.method].fixedLoadings ? undefined : `the exposures of --method ${job.method} change on every row`;
}
