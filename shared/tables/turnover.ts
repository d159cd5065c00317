import { columnsOf } from "../columns.ts";
import { type Indexes, indexesOf, type Vector, vectorOf, zeros } from "../linalg/arena.ts";
import { absolute, pick, place, sum } from "../linalg/elements.ts";
import { addScaled, multiply, scale } from "../linalg/vector.ts";
import { loadingsRecorder, proximateRecorder, universeRecorder } from "../recording/common-recorders.ts";
import type { FoldRecord } from "../recording/fold-record.ts";
import { type FoldComparison, needsFixedLoadings, type Table } from "../recording/table.ts";

/** Weights at a gross exposure of 1, and the labels of their assets. */
interface Portfolio {
  assets: Indexes;
  weights: Vector;
}

/** In order of component. */
function portfoliosOf(fold: FoldRecord): Record<"factors" | "proximate", Portfolio[]> {
  const { multiplier, vectors } = fold.loadings();
  const [assets, multipliers] = [indexesOf(fold.assets()), vectorOf(multiplier)];
  return {
    factors: vectors.map((vector) => {
      const weights = multiply(vectorOf(vector), multipliers);
      return { assets, weights: scale(1 / sum(absolute(weights)), weights, weights) };
    }),
    proximate: fold.proximate().map((held) => ({ assets: indexesOf(held.assets), weights: vectorOf(held.weights) })),
  };
}

/** Summed in the portfolios' own order, so that no bit depends on how labels were numbered. */
function traded(before: Portfolio, now: Portfolio, labels: number): number {
  const held = place(before.weights, before.assets, zeros(labels));
  const changes = sum(absolute(addScaled(pick(held, now.assets), -1, now.weights)));
  const sold = pick(place(zeros(now.assets.length), now.assets, held), before.assets);
  return (changes + sum(absolute(sold))) / 2;
}

/** One for each kept component; NaN if the fold before did not keep it. */
const trading: FoldComparison<"factors" | "proximate"> = {
  name: "turnover",
  fields: ["factors", "proximate"],
  against: "previous",
  compare(out, fold, earlier, _job, labels) {
    const [now, before] = [portfoliosOf(fold), earlier && portfoliosOf(earlier)];
    for (const set of trading.fields) {
      for (const [k, component] of fold.kept.entries()) {
        const last = before?.[set][earlier?.kept.indexOf(component) ?? -1];
        out[set].push(last ? traded(last, now[set][k], labels) : NaN);
      }
    }
  },
};

export const turnover: Table = {
  name: "turnover",
  about: "How much of each factor's and proximate factor's portfolio changes from one fold to the next.",
  columns: () => columnsOf({ as_of: "time", factor_set: "text", component: "int", turnover: "float" }),
  key: ["as_of", "factor_set", "component"],
  knownAt: { column: "as_of" },
  charted: { within: "factor_set", by: "component", values: ["turnover"] },
  unavailable: needsFixedLoadings,
  recorders: [universeRecorder, loadingsRecorder, proximateRecorder],
  comparisons: [trading],
  assemble: (rows, { labels }) => ({
    fold(fold) {
      for (const [set, shares] of Object.entries(fold.compared(trading))) {
        for (const [k, share] of shares.entries()) rows.add(fold.asOf, labels.codeOf(set), fold.kept[k] + 1, share);
      }
    },
  }),
};
