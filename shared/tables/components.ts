import { columnsOf } from "../columns.ts";
import { PcaFit } from "../models/pca-fit.ts";
import { recorder } from "../recording/recorder.ts";
import type { Table } from "../recording/table.ts";

/** Each component's robust bound, and each kept one's gross exposure. */
const boundsRecorder = recorder({
  name: "bounds",
  fields: ["robustBound", "gross"],
  start: (out) => ({
    fold({ fit }) {
      if (!(fit instanceof PcaFit)) return;
      for (const test of fit.robustTests()) out.robustBound.push(test.bound());
      out.gross.append(fit.factors.gross);
    },
  }),
});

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
  recorders: [boundsRecorder],
  assemble: (rows, { job }) => ({
    fold(fold) {
      // The summary of any run is made from these rows, also when the table and its costly bounds were not asked for.
      const bounds = fold.task.has(boundsRecorder) ? fold.read(boundsRecorder) : undefined;
      const { variance, varianceShare, noiseBound } = fold.basics;
      for (let k = 0; k < job.factors; k++) {
        const rank = fold.kept.indexOf(k);
        const [gross, alignment] = [bounds?.gross[rank], fold.orientation.factors[rank]?.alignment];
        const [robustBound, kept] = [bounds?.robustBound[k], Number(rank >= 0)];
        rows.add(fold.asOf, k + 1, variance[k], varianceShare[k], noiseBound[0], robustBound, kept, gross, alignment);
      }
    },
  }),
};
