import { columnsOf } from "../columns.ts";
import { type Indexes, indexesOf, scoped, type Vector, vectorOf, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { absolute, place, sum } from "../linalg/elements.ts";
import { addScaled, multiply, scale } from "../linalg/vector.ts";
import { assetsMeasure, loadingsMeasure, needsFixedLoadings, proximateMeasure } from "./common-measures.ts";
import type { FoldRecord } from "./fold-record.ts";
import type { Table } from "./table.ts";
import { Tape } from "./tape.ts";

/** A portfolio's weights by label, at a gross exposure of 1. */
function positions(assets: Indexes, weights: Vector, labels: number): Vector {
  return place(scale(1 / sum(absolute(weights)), weights, weights), assets, zeros(labels));
}

/** In order of component. */
function portfoliosOf(fold: FoldRecord, labels: number): Record<string, Vector[]> {
  const { multiplier, vectors } = fold.loadings();
  const [assets, multipliers] = [indexesOf(fold.assets()), vectorOf(multiplier)];
  return {
    factors: vectors.map((vector) => positions(assets, multiply(vectorOf(vector), multipliers), labels)),
    proximate: fold.proximate().map((held) => positions(indexesOf(held.assets), vectorOf(held.weights), labels)),
  };
}

export const turnover: Table = {
  name: "turnover",
  about: "How much of each factor's and proximate factor's portfolio changes from one fold to the next.",
  columns: () => columnsOf({ as_of: "time", factor_set: "text", component: "int", turnover: "float" }),
  key: ["as_of", "factor_set", "component"],
  knownAt: { column: "as_of" },
  charted: { within: "factor_set", by: "component", values: ["turnover"] },
  unavailable: needsFixedLoadings,
  measures: () => [assetsMeasure, loadingsMeasure, proximateMeasure],
  assemble(rows, { labels }) {
    /** The last fold's components and, one after another, the positions of its portfolios. */
    let previous = { kept: [] as number[], labels: 0 };
    const held = new Tape();
    const addFold = (fold: FoldRecord): void => {
      const width = labels.texts.length;
      const before = new Dense(2 * previous.kept.length, previous.labels, vectorOf(held.values()));
      held.length = 0;
      Object.entries(portfoliosOf(fold, width)).forEach(([name, portfolios], set) => {
        portfolios.forEach((now, k) => {
          held.append(now);
          const earlier = previous.kept.indexOf(fold.kept[k]);
          if (earlier >= 0) addScaled(now, -1, before.row(set * previous.kept.length + earlier));
          rows.add(fold.asOf, labels.codeOf(name), fold.kept[k] + 1, earlier < 0 ? NaN : sum(absolute(now, now)) / 2);
        });
      });
      previous = { kept: fold.kept, labels: width };
    };
    return { fold: (fold) => scoped(() => addFold(fold)) };
  },
};
