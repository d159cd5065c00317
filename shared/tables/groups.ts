import { columnsOf } from "../columns.ts";
import { proximateRecorder } from "../recording/common-recorders.ts";
import type { Table } from "../recording/table.ts";

/** The group of the assets that the file does not label. */
const UNLABELLED = "(unlabelled)";

export const groups = {
  name: "groups",
  about: "Each proximate factor's absolute and net weight by group.",
  columns: () =>
    columnsOf({
      as_of: "time",
      component: "int",
      group: "text",
      n_assets: "int",
      absolute_weight: "float",
      net_weight: "float",
    }),
  key: ["as_of", "component", "group"],
  knownAt: { column: "as_of" },
  isPerAsset: true,
  reported: "last-fold",
  unavailable: (job) => (job.groups ? undefined : "it needs --groups"),
  recorders: [proximateRecorder],
  assemble(rows, { labels, groups: pairs }) {
    const groups = new Map(pairs);
    return {
      fold(fold) {
        for (const { component, assets, weights } of fold.proximate()) {
          const sums = new Map<string, [count: number, absolute: number, net: number]>();
          for (const [i, weight] of weights.entries()) {
            const group = groups.get(labels.texts[assets[i]]) ?? UNLABELLED;
            const [count, gross, net] = sums.get(group) ?? [0, 0, 0];
            sums.set(group, [count + 1, gross + Math.abs(weight), net + weight]);
          }
          for (const [group, sum] of [...sums].sort(([a], [b]) => (a < b ? -1 : 1))) {
            rows.add(fold.asOf, component + 1, labels.codeOf(group), ...sum);
          }
        }
      },
    };
  },
} satisfies Table;
