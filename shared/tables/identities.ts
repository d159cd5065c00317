import { columnsOf } from "../columns.ts";
import { loadingsRecorder, universeRecorder } from "../recording/common-recorders.ts";
import { drift } from "../recording/drift.ts";
import { needsFixedLoadings, type Table } from "../recording/table.ts";

export const identities: Table = {
  name: "identities",
  about: "How like each kept component is to itself a drift lag earlier, and which component it was closest to.",
  columns: () =>
    columnsOf({ as_of: "time", component: "int", cosine: "float", closest: "int", closest_cosine: "float" }),
  key: ["as_of", "component"],
  knownAt: { column: "as_of" },
  charted: { by: "component", values: ["cosine", "closest"] },
  unavailable: needsFixedLoadings,
  recorders: [universeRecorder, loadingsRecorder],
  comparisons: [drift],
  assemble: (rows) => ({
    fold(fold) {
      const { own, closest, closestCosines } = fold.compared(drift);
      for (let rank = 0; rank < own.length; rank++)
        rows.add(fold.asOf, fold.kept[rank] + 1, own[rank], closest[rank] + 1, closestCosines[rank]);
    },
  }),
};
