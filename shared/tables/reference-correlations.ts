import { columnsOf } from "../columns.ts";
import { withLoadings } from "../recording/fold.ts";
import { recorder } from "../recording/recorder.ts";
import { partOf } from "../recording/recording.ts";
import { needsFixedLoadings, type Table } from "../recording/table.ts";

/** Each is `components × reference factors`. */
const referenceRecorder = recorder({
  name: "reference",
  fields: ["factors", "proximate"],
  start: (out) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      const reference = fold.reference();
      if (!fit || !reference) return;
      out.factors.append(reference.correlations(fit.factors));
      out.proximate.append(reference.correlations(fit.proximate().portfolios));
    },
  }),
});

export const referenceCorrelations = {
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
} satisfies Table;
