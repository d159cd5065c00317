import { columnsOf } from "../columns.ts";
import { referenceWindow, unitRows } from "../evaluate/reference-window.ts";
import { withLoadings } from "../recording/fold.ts";
import { recorder } from "../recording/recorder.ts";
import { partOf } from "../recording/recording.ts";
import type { Table } from "../recording/table.ts";
import { needsFixedLoadings } from "../recording/table.ts";

/** Each is `components × reference factors`. */
const referenceRecorder = recorder({
  name: "reference",
  fields: ["factors", "proximate"],
  start: (out, { block, job }) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      const reference = fit && referenceWindow(block, fit.parts.end, fit.parts.window.rows, job.minCoverage);
      if (!fit || !reference) return;
      const units = unitRows(reference.centred);
      for (const [into, { loadings }] of [
        [out.factors, fit.factors],
        [out.proximate, fit.proximate().portfolios],
      ] as const) {
        const scores = fit.parts.window.scores(loadings);
        reference.centre(scores);
        // Exactly 0 is what a constant series gives, and it has no correlation.
        into.append(
          unitRows(scores)
            .dots(units)
            .values.map((correlation) => correlation || NaN),
        );
      }
    },
  }),
});

export const referenceCorrelations: Table = {
  name: "reference_correlations",
  about: "The correlation of each factor and proximate factor with each reference factor, over the window.",
  columns: () =>
    columnsOf({ as_of: "time", factor_set: "text", component: "int", reference: "text", correlation: "float" }),
  key: ["as_of", "factor_set", "component", "reference"],
  knownAt: { column: "as_of" },
  reported: "last-fold",
  unavailable: (job) => needsFixedLoadings(job) ?? (job.reference ? undefined : "it needs --reference"),
  recorders: [referenceRecorder],
  assemble: (rows, { labels, referenceNames }) => ({
    fold(fold) {
      const recorded = fold.read(referenceRecorder);
      if (recorded.factors.length === 0) return;
      for (const set of ["factors", "proximate"] as const) {
        const placed = fold.orientation[set].map((place, k) => ({
          ...place,
          values: partOf(recorded[set], k, fold.kept.length),
        }));
        for (const { component, sign, values } of placed.sort((a, b) => a.component - b.component)) {
          for (const [k, name] of referenceNames.entries()) {
            rows.add(fold.asOf, labels.codeOf(set), component + 1, labels.codeOf(name), sign * values[k]);
          }
        }
      }
    },
  }),
};
