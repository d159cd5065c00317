import { columnsOf } from "../columns.ts";
import { PcaFit } from "../models/pca-fit.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** Each component's robust bound, then each kept one's gross exposure. */
const boundsMeasure: Measure = {
  name: "bounds",
  start: (tape, { job }) => ({
    fold({ fit }) {
      if (!(fit instanceof PcaFit)) return;
      for (let k = 0; k < job.factors; k++) tape.push(fit.robustTests()[k]?.bound() ?? NaN);
      tape.append(fit.factors.gross);
    },
  }),
};

export const components: Table = {
  name: "components",
  about: "Each component's variance against the noise bounds, and the mask.",
  columns: () =>
    columnsOf({
      as_of: "time",
      component: "int",
      variance: "float",
      variance_share: "float",
      noise_bound: "float",
      robust_bound: "float",
      kept: "bool",
      gross: "float",
      alignment: "float",
    }),
  key: ["as_of", "component"],
  knownAt: { column: "as_of" },
  charted: { by: "component", values: ["variance", "noise_bound", "robust_bound", "kept", "alignment"] },
  measures: () => [boundsMeasure],
  assemble: (rows, { job }) => ({
    fold(fold) {
      // The summary of any run is made from these rows, also when the table and its costly bounds were not asked for.
      const bounds = fold.task.has(boundsMeasure) ? fold.read(boundsMeasure).take() : [];
      for (let k = 0; k < job.factors; k++) {
        const rank = fold.kept.indexOf(k);
        const [variance, share] = [fold.variance?.[k] ?? NaN, fold.varianceShare?.[k] ?? NaN];
        const gross = rank < 0 ? NaN : (bounds[job.factors + rank] ?? NaN);
        const alignment = rank < 0 ? NaN : fold.orientation.factors[rank].alignment;
        rows.add(
          fold.asOf,
          k + 1,
          variance,
          share,
          fold.noiseBound,
          bounds[k] ?? NaN,
          Number(rank >= 0),
          gross,
          alignment,
        );
      }
    },
  }),
};
