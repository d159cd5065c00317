import { columnsOf } from "../columns.ts";
import { proximateRecorder } from "../recording/common-recorders.ts";
import { needsFixedLoadings, type Table } from "../recording/table.ts";

export const proximate = {
  name: "proximate",
  about: "The assets and weights of each proximate factor.",
  columns: () => columnsOf({ as_of: "time", component: "int", asset: "text", loading: "float", weight: "float" }),
  key: ["as_of", "component", "asset"],
  knownAt: { column: "as_of" },
  isPerAsset: true,
  reported: "last-fold",
  unavailable: needsFixedLoadings,
  recorders: [proximateRecorder],
  assemble: (rows) => ({
    fold(fold) {
      for (const { component, assets, loadings, weights } of fold.proximate()) {
        rows.addMany(assets.length, fold.asOf, component + 1, assets, loadings, weights);
      }
    },
  }),
} satisfies Table;
