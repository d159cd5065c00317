import { correlationsFromProducts } from "../evaluate/generalized-correlations.ts";
import { allocate, type Indexes, indexesOf, vectorOf, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, pick, place, select } from "../linalg/elements.ts";
import type { FoldRecord } from "./fold-record.ts";
import type { FoldComparison } from "./table.ts";

/** A fold's loadings on some of its assets, given by label. */
function loadingsOn(fold: FoldRecord, shared: Indexes, labels: number): Dense {
  const { vectors } = fold.loadings();
  const [out, own, byLabel] = [new Dense(vectors.length, shared.length), indexesOf(fold.assets()), allocate(labels)];
  for (let k = 0; k < out.rows; k++) pick(place(vectorOf(vectors[k]), own, byLabel), shared, 0, out.row(k));
  return out;
}

/**
 * A fold's loadings against those a drift lag earlier, on the assets that both have, if there are more than the job's
 * factors. `cosines` are between the two spans. The rest have a value for each kept component: its cosine with itself
 * as it was, and the earlier component that is most like it, with their cosine.
 */
export const drift: FoldComparison<"cosines" | "own" | "closest" | "closestCosines"> = {
  name: "drift",
  fields: ["cosines", "own", "closest", "closestCosines"],
  against: "lagged",
  compare(out, fold, earlier, job, labels) {
    if (fold.kept.length === 0 || !earlier?.kept.length) return;
    const wasThere = place(filled(earlier.assetCount, 1), indexesOf(earlier.assets()), zeros(labels));
    const shared = select(indexesOf(fold.assets()), wasThere, ">", 0);
    if (shared.length <= job.factors) return;
    const [now, then] = [loadingsOn(fold, shared, labels), loadingsOn(earlier, shared, labels)];
    const [nowGram, cross, thenGram] = [now.dots(now), now.dots(then), then.dots(then)];
    out.cosines.append(correlationsFromProducts(nowGram, cross, thenGram));
    const thenSquares = earlier.kept.map((_, j) => thenGram.row(j)[j]);
    for (let k = 0; k < now.rows; k++) {
      const square = nowGram.row(k)[k];
      const cosines = Array.from(
        cross.row(k),
        (dot, j) => Math.min(1, Math.abs(dot) / Math.sqrt(square * thenSquares[j])) || 0,
      );
      const largest = Math.max(...cosines);
      out.own.push(cosines[earlier.kept.indexOf(fold.kept[k])] ?? NaN);
      out.closest.push(earlier.kept[cosines.indexOf(largest)]);
      out.closestCosines.push(largest);
    }
  },
};
