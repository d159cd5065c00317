import type { BoundOptions, BoundRow } from "../evaluate/proximate-bound.ts";
import { counted } from "../text.ts";
import { categories } from "./draw/axes.ts";
import { decimals } from "./draw/format.ts";
import { type Field, grid } from "./draw/grid.ts";
import { figure, renderPage } from "./draw/page.ts";
import { lineChart } from "./draw/plot.ts";

const BOUND: Field<BoundRow>[] = [
  ["Size", ({ size }) => size],
  ["Lower bound", ({ bound }) => decimals(6)(bound)],
];
const OBSERVED: Field<BoundRow>[] = [
  ["Observed", ({ observed }) => decimals(3)(observed)],
  ["Standard error", ({ error }) => decimals(3)(error)],
];

export function renderBound(options: BoundOptions, sizes: BoundRow[], findings: string[]): string {
  const { assets, strengths, threshold, simulate } = options;
  const rows = sizes.toSorted((a, b) => a.size - b.size);
  const chart = lineChart({
    x: categories(
      rows.map(({ size }) => size),
      "assets in each proximate factor (not to scale)",
    ),
    unit: "probability",
    holds: [0, 1],
    lines: [
      { name: "lower bound", values: rows.map(({ bound }) => bound) },
      { name: `observed in ${counted(simulate ?? 0, "panel")}`, values: rows.map(({ observed }) => observed ?? NaN) },
    ],
  });
  const figures = [
    figure(
      "The chance of a close fit",
      `That proximate factors of each size exceed a total generalized correlation (squared) of ${threshold}.`,
      chart,
    ),
    figure("By size", "The figures of the chart.", grid(rows, simulate ? [...BOUND, ...OBSERVED] : BOUND)),
  ];
  return renderPage({
    kind: "Probability bound",
    title: "Proximate factors",
    subtitle: `${counted(assets, "asset")} · ${counted(strengths.length, "factor")} of strength ${strengths.join(", ")}`,
    findings,
    sections: [{ title: "How many assets are enough?", lead: figures }],
  });
}
