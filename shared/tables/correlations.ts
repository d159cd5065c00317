import { columnsOf } from "../columns.ts";
import { correlationsBetween, correlationsFromProducts } from "../evaluate/generalized-correlations.ts";
import { referenceWindow, unitRows } from "../evaluate/reference-window.ts";
import { allocate, type Indexes, indexesOf, scoped, vectorOf, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, pick, place, select } from "../linalg/elements.ts";
import { assetsMeasure, loadingsMeasure, needsFixedLoadings } from "./common-measures.ts";
import { withLoadings } from "./fold.ts";
import type { Measure } from "./measure.ts";
import type { Table } from "./table.ts";

/** The number of correlations with the proximate factors, those correlations, then any with the reference. */
const correlationsMeasure: Measure = {
  name: "correlations",
  start: (tape, { block, job, window }) => ({
    fold(fold) {
      const fit = withLoadings(fold);
      if (!fit) return;
      const { factors } = fit;
      const { portfolios } = fit.proximate();
      const cosines = correlationsFromProducts(
        factors.gram(),
        factors.loadings.dots(portfolios.images()),
        portfolios.gram(),
      );
      tape.push(cosines.length, ...cosines);
      const reference = referenceWindow(block, fold.end, window, job.minCoverage);
      if (!reference) return;
      const scores = fit.parts.window.scores(factors.loadings);
      reference.centre(scores);
      tape.append(correlationsBetween(scores, unitRows(reference.centred)));
    },
  }),
};

interface Loadings {
  assets: Int32Array;
  vectors: Float64Array[];
}

function restrict({ assets, vectors }: Loadings, shared: Indexes, labels: number): Dense {
  const [out, own, byLabel] = [new Dense(vectors.length, shared.length), indexesOf(assets), allocate(labels)];
  for (let k = 0; k < out.rows; k++) pick(place(vectorOf(vectors[k]), own, byLabel), shared, 0, out.row(k));
  return out;
}

/** On the assets that both folds have, if there are more than `least`. */
function drift(now: Loadings, earlier: Loadings, least: number, labels: number): number[] {
  const wasThere = place(filled(earlier.assets.length, 1), indexesOf(earlier.assets), zeros(labels));
  const shared = select(indexesOf(now.assets), wasThere, ">", 0);
  return shared.length > least
    ? correlationsBetween(restrict(now, shared, labels), restrict(earlier, shared, labels))
    : [];
}

export const correlations: Table = {
  name: "correlations",
  about: "Generalized correlations of the factors with their proximate factors, the reference and an earlier fold.",
  columns: () => columnsOf({ as_of: "time", comparison: "text", rank: "int", correlation: "float", squared: "float" }),
  key: ["as_of", "comparison", "rank"],
  knownAt: { column: "as_of" },
  reported: "last-fold",
  charted: { within: "comparison", by: "rank", values: ["correlation"] },
  unavailable: needsFixedLoadings,
  measures: () => [correlationsMeasure, assetsMeasure, loadingsMeasure],
  assemble(rows, { job, labels }) {
    const lag = Math.ceil(job.driftLag / job.step);
    const recent: Loadings[] = [];
    return {
      fold(fold) {
        const now = { assets: fold.assets(), vectors: fold.loadings().vectors };
        const earlier = recent.push(now) > lag ? recent.shift() : undefined;
        if (fold.kept.length === 0) return;
        const add = (comparison: string, cosines: Iterable<number>): void => {
          let rank = 0;
          for (const cosine of cosines) rows.add(fold.asOf, labels.codeOf(comparison), ++rank, cosine, cosine * cosine);
        };
        const cursor = fold.read(correlationsMeasure);
        add("proximate", cursor.take(cursor.next()));
        add("reference", cursor.take());
        if (earlier?.vectors.length)
          add(
            "drift",
            scoped(() => drift(now, earlier, job.factors, labels.texts.length)),
          );
      },
    };
  },
};
