import { columnsOf } from "../columns.ts";
import { correlationsFromProducts } from "../evaluate/generalized-correlations.ts";
import { loadingsRecorder, universeRecorder } from "../recording/common-recorders.ts";
import { drift } from "../recording/drift.ts";
import { withLoadings } from "../recording/fold.ts";
import { recorder } from "../recording/recorder.ts";
import { needsFixedLoadings, type Table } from "../recording/table.ts";

export const cosinesRecorder = recorder({
  name: "cosines",
  fields: ["proximate", "reference"],
  start: (out) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      const { factors } = fit;
      const { portfolios } = fit.proximate();
      const cross = factors.loadings.dots(portfolios.images());
      out.proximate.append(correlationsFromProducts(factors.gram(), cross, portfolios.gram()));
      out.reference.append(fold.reference()?.generalizedCorrelations(factors) ?? []);
    },
  }),
});

export const correlations = {
  name: "correlations",
  about: "Generalized correlations of the factors with their proximate factors, the reference and an earlier fold.",
  columns: () => columnsOf({ as_of: "time", comparison: "text", rank: "int", correlation: "float", squared: "float" }),
  key: ["as_of", "comparison", "rank"],
  knownAt: { column: "as_of" },
  reported: "last-fold",
  charted: { within: "comparison", by: "rank", values: ["correlation"] },
  unavailable: needsFixedLoadings,
  recorders: [cosinesRecorder, universeRecorder, loadingsRecorder],
  comparisons: [drift],
  assemble: (rows, { labels }) => ({
    fold(fold) {
      for (const [name, cosines] of Object.entries({
        ...fold.read(cosinesRecorder),
        drift: fold.compared(drift).cosines,
      })) {
        for (const [at, cosine] of cosines.entries())
          rows.add(fold.asOf, labels.codeOf(name), at + 1, cosine, cosine * cosine);
      }
    },
  }),
} satisfies Table;
