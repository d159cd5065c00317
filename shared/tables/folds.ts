import { columnsOf } from "../columns.js";
import { InputError } from "../errors.js";
import { EXCLUSIONS } from "../models/universe.js";
import { counted } from "../text.js";
import type { Table } from "./table.js";

export const folds: Table = {
  name: "folds",
  about: "Each fold's window, universe and exclusions.",
  columns: () =>
    columnsOf({
      as_of: "time",
      train_start: "time",
      n_assets: "int",
      n_kept: "int",
      ...Object.fromEntries(EXCLUSIONS.map((reason) => [`n_${reason}`, "int"])),
      converged: "bool",
    }),
  key: ["as_of"],
  knownAt: { column: "as_of" },
  charted: { values: ["n_assets", ...EXCLUSIONS.map((reason) => `n_${reason}`)] },
  measures: () => [],
  assemble(rows, { job, labels, warn }) {
    let largest = 0;
    const boundSetters = new Map<number, number>();
    return {
      fold(fold) {
        rows.add(fold.asOf, fold.trainStart, fold.assetCount, fold.kept.length, ...fold.excluded, fold.converged);
        largest = Math.max(largest, fold.assetCount);
        const setter = fold.task.labels[fold.boundSetter];
        if (setter !== undefined && job.noise !== "none") boundSetters.set(setter, (boundSetters.get(setter) ?? 0) + 1);
      },
      finish() {
        if (largest <= job.factors) {
          throw new InputError(
            `No fold of ${job.panel} can be fitted: --factors ${job.factors} needs ${job.factors + 1} assets, and at most ` +
              `${largest} vary and have ${100 * job.minCoverage}% of a window${job.caps ? " and a large enough cap" : ""}. ` +
              "Lower --factors, --window or --min-coverage, or give more assets.",
          );
        }
        for (const [asset, count] of [...boundSetters].sort((a, b) => b[1] - a[1]).slice(0, 5)) {
          warn(
            `The variance of ${labels.texts[asset]} alone sets the noise bound in ${counted(count, "fold")}, ` +
              "which can hide real components. Check its returns, or use --scale correlation with equal weights.",
          );
        }
      },
    };
  },
};
