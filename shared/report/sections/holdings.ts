import { group, max, rollup, sum } from "d3-array";
import { meanOf, type RowOf, rowsOf } from "../../columns.ts";
import type { characteristicLoadings } from "../../tables/characteristic-loadings.ts";
import type { correlations } from "../../tables/correlations.ts";
import type { groups } from "../../tables/groups.ts";
import type { proximate } from "../../tables/proximate.ts";
import { counted } from "../../text.ts";
import { crossTable } from "../cross-table.ts";
import { decimals, percents } from "../draw/format.ts";
import { type Field, grid, heatmap, label, Track } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { figure, folded, MOST_CHARTS, panels, type Section, wideFigure } from "../draw/page.ts";
import { proximateFinding } from "../findings.ts";
import { curveFigure } from "./curve.ts";
import { byFold, type Run, ranksChart } from "./run.ts";

const BARS = 10;
const GROUPS = 25;

type Holding = RowOf<typeof proximate>;
type GroupRow = RowOf<typeof groups>;
type Exposure = RowOf<typeof characteristicLoadings>;
type Correlation = RowOf<typeof correlations>;

function portfolio(holdings: Holding[]): Content {
  const sorted = holdings.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  // Both legs are shown, even where one has all the largest weights.
  const legs = [1, -1].map((side) => sorted.filter(({ weight }) => side * weight > 0).slice(0, BARS / 2));
  const largest = new Set([...new Set([...legs.flat(), ...sorted])].slice(0, BARS));
  const rest = sorted.filter((holding) => !largest.has(holding));
  const track = new Track(sorted.slice(0, 1).flatMap(({ weight }) => [weight, -weight]));
  const listed = rest.map(({ asset, weight }) => `${asset} ${percents(1)(weight)}`);
  const fields: Field<Holding>[] = [
    ["Asset", ({ asset }) => label(asset)],
    ["", ({ weight }) => track.bar(weight)],
    ["Weight", ({ weight }) => percents(1)(weight)],
  ];
  return [
    grid(
      [...largest].sort((a, b) => b.weight - a.weight),
      fields,
    ),
    rest.length > 0 && folded(counted(rest.length, "more asset"), html`<p>${listed.join(", ")}</p>`),
  ];
}

function groupFigures({ tables }: Run): Content[] {
  const all = rowsOf<GroupRow>(tables.groups);
  const totals = rollup(
    all,
    (rows) => sum(rows, (row) => row.absolute_weight),
    (row) => row.group,
  );
  const order = [...totals].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const rows = order.slice(0, GROUPS).flatMap((name) => all.filter((row) => row.group === name));
  const chart = (column: "net_weight" | "absolute_weight"): Content =>
    heatmap({
      across: "Component",
      ...crossTable(rows, (row) => [row.group, row.component, row[column]]),
      limit: max(rows, (row) => Math.abs(row[column])) ?? 1,
      format: decimals(0, 100),
    });
  const cut = order.length > GROUPS ? ` These are the ${GROUPS} largest of ${order.length} groups.` : "";
  return [
    figure(
      "Net weight by group",
      `Longs less shorts, in percent of gross exposure.${cut}`,
      chart("net_weight"),
      "groups",
    ),
    figure(
      "Gross weight by group",
      `Longs plus shorts, in percent of gross exposure.${cut}`,
      chart("absolute_weight"),
      "groups",
    ),
  ];
}

function trackingGrid({ tables }: Run): Content {
  const rows = rowsOf<Correlation>(tables.correlations).filter(({ comparison }) => comparison === "proximate");
  return grid(rows, [
    ["Rank, in the last fold", ({ rank }) => rank],
    ["Correlation (cosine)", ({ correlation }) => decimals(3)(correlation)],
    ["Squared", ({ squared }) => decimals(3)(squared)],
  ]);
}

function turnoverGrid(run: Run): Content {
  const means = ["factors", "proximate"].map((set) => {
    const series = byFold(run, "turnover", "turnover", set);
    return new Map([...series].map(([component, values]) => [component, meanOf(values)]));
  });
  const track = new Track(means.flatMap((set) => [...set.values()]));
  const fields = ["Factor", "Proximate"].flatMap((heading, set): Field<number>[] => [
    [heading, (component) => percents(1)(means[set].get(component))],
    ["", (component) => track.bar(means[set].get(component) ?? NaN)],
  ]);
  const components = [...means[0]].flatMap(([component, mean]) => (Number.isNaN(mean) ? [] : component));
  return grid(
    components.sort((a, b) => a - b),
    [["Component", (component) => component], ...fields],
  );
}

export function holdings(run: Run): Section {
  const { job, tables, summary } = run;
  const portfolios = [...group(rowsOf<Holding>(tables.proximate), ({ component }) => component)];
  const exposures = rowsOf<Exposure>(tables.characteristic_loadings);
  const why = tables.proximate
    ? "The last fold kept no component, so there are no portfolios today."
    : `Under --method ${job.method}, an asset's exposure to each factor moves with its characteristics, so no fixed portfolio stands for a factor.`;
  const held = wideFigure(
    `Proximate portfolios on ${summary.folds.last}`,
    "The few assets that stand for each factor: its largest long and short positions, as shares of gross exposure.",
    panels(
      portfolios
        .slice(0, MOST_CHARTS)
        .map(([k, held]) => [`Component ${k} · ${counted(held.length, "asset")}`, portfolio(held)]),
    ),
    "proximate",
  );
  const loadings = figure(
    `Characteristic loadings on ${summary.folds.last}`,
    "How an asset's exposure to each factor moves with its rank on each characteristic.",
    heatmap({
      across: "Factor",
      ...crossTable(exposures, (row) => [row.characteristic, row.component, row.loading]),
      limit: max(exposures, ({ loading }) => Math.abs(loading)) ?? 1,
      format: decimals(2),
    }),
    "characteristic_loadings",
  );
  return {
    title: "What are they?",
    findings: [portfolios.length === 0 && why, proximateFinding(summary)],
    lead: [summary.isLevels ? curveFigure(run) : held, loadings],
    details: {
      label: "How closely the portfolios follow the factors, and their turnover",
      figures: [
        summary.isLevels && held,
        ...groupFigures(run),
        figure(
          "How closely they follow the factors",
          "Generalized correlations of the proximate with the full factors, over each training window. At 1 nothing is lost.",
          [ranksChart(run, "proximate"), trackingGrid(run)],
          "correlations",
        ),
        figure(
          "Turnover",
          "The mean share of each portfolio that is traded, one way, from one fold to the next.",
          turnoverGrid(run),
          "turnover",
        ),
      ],
    },
  };
}
