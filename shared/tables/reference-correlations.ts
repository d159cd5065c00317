import { columnsOf } from "../columns.ts";
import { referenceWindow, unitRows } from "../evaluate/reference-window.ts";
import { needsFixedLoadings } from "./common-measures.ts";
import { withLoadings } from "./fold.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** `components × reference factors` for the factors, then for the proximate factors. */
const referenceMeasure: Measure = {
  name: "reference",
  start: (tape, { block, job, window }) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      const reference = fit && referenceWindow(block, fold.end, window, job.minCoverage);
      if (!fit || !reference) return;
      const units = unitRows(reference.centred);
      for (const { loadings } of [fit.factors, fit.proximate().portfolios]) {
        const scores = fit.parts.window.scores(loadings);
        reference.centre(scores);
        // Exactly 0 is what a constant series gives, and it has no correlation.
        tape.append(
          unitRows(scores)
            .dots(units)
            .values.map((correlation) => correlation || NaN),
        );
      }
    },
  }),
};

export const referenceCorrelations: Table = {
  name: "reference_correlations",
  about: "The correlation of each factor and proximate factor with each reference factor, over the window.",
  columns: () =>
    columnsOf({ as_of: "time", factor_set: "text", component: "int", reference: "text", correlation: "float" }),
  key: ["as_of", "factor_set", "component", "reference"],
  knownAt: { column: "as_of" },
  reported: "last-fold",
  unavailable: (job) => needsFixedLoadings(job) ?? (job.reference ? undefined : "it needs --reference"),
  measures: () => [referenceMeasure],
  assemble: (rows, { labels, referenceNames }) => ({
    fold(fold) {
      const cursor = fold.read(referenceMeasure);
      if (cursor.done) return;
      for (const set of ["factors", "proximate"] as const) {
        const placed = fold.orientation[set].map((place) => ({ ...place, values: cursor.take(referenceNames.length) }));
        for (const { component, sign, values } of placed.sort((a, b) => a.component - b.component)) {
          for (const [k, name] of referenceNames.entries()) {
            rows.add(fold.asOf, labels.codeOf(set), component + 1, labels.codeOf(name), sign * values[k]);
          }
        }
      }
    },
  }),
};
