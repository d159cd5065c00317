import { greatest, group } from "d3-array";
import { categories } from "../report/draw/axes.ts";
import { basisPoints, decimals, type Format, percents } from "../report/draw/format.ts";
import { type Field, grid, Track } from "../report/draw/grid.ts";
import type { Content } from "../report/draw/markup.ts";
import { figure, fileName, note, panels, renderPage, type Section } from "../report/draw/page.ts";
import { legend, lineChart } from "../report/draw/plot.ts";
import { GREY, PALETTE } from "../report/draw/style.ts";
import { accountFigures } from "../report/sections/inputs.ts";
import type { CompareOptions, Comparison, ComparisonRow } from "./compare.ts";

interface Figure {
  key: Exclude<keyof ComparisonRow, "method" | "factorSet" | "proximate" | "sample">;
  name: string;
  format: Format;
  /** For those that are charted. `times` turns the figure into `unit`. */
  axis?: { unit: string; times: number };
}

const PERCENT = { unit: "%", times: 100 };

const FIGURES: Figure[] = [
  { key: "leftOutRSquared", name: "Left-out R²", format: percents(1), axis: PERCENT },
  { key: "annualSharpe", name: "Sharpe ratio", format: decimals(2), axis: { unit: "a year", times: 1 } },
  { key: "sharpe", name: "one period", format: decimals(3) },
  { key: "annualRmsAlpha", name: "RMS alpha", format: percents(1), axis: { unit: "% a year", times: 100 } },
  { key: "rmsAlpha", name: "one period, bp", format: basisPoints },
  {
    key: "annualIdioVolatility",
    name: "Residual volatility",
    format: percents(1),
    axis: { unit: "% a year", times: 100 },
  },
  { key: "idioVariance", name: "one period", format: (variance) => percents(2)(Math.sqrt(variance ?? NaN)) },
  { key: "totalRSquared", name: "Total R²", format: percents(1), axis: PERCENT },
  { key: "predictiveRSquared", name: "Predictive R²", format: percents(2), axis: PERCENT },
  {
    key: "correlation",
    name: "Correlation (cosine)",
    format: decimals(3),
    axis: { unit: "with the factors", times: 1 },
  },
  { key: "squared", name: "Squared", format: decimals(3) },
  { key: "kept", name: "Kept", format: decimals(1) },
];

const nameOf = ({ method, proximate }: ComparisonRow): string =>
  method === null ? "reference" : proximate ? `${method}, proximate ${proximate}` : method;

/** Each figure against the number of factors. The reference set has its own number, and is drawn as a level. */
function charts(rows: ComparisonRow[], names: string[]): Content {
  const counts = [...new Set(rows.flatMap(({ method, factors }) => (method ? factors : [])))].sort((a, b) => a - b);
  const sets = [...group(rows, nameOf)].map(([name, own]) => {
    const [index, hues] = [names.indexOf(name), PALETTE.indexOf(GREY)];
    const style = own[0].method
      ? { colour: PALETTE[index % hues], dashed: index >= hues }
      : { colour: GREY, dashed: true };
    return { name, ...style, byCount: counts.map((count) => own.find((row) => !row.method || row.factors === count)) };
  });
  const x = categories(counts, "factors");
  const titled = FIGURES.map(({ key, name, axis }): [string, Content] => {
    const lines = sets.map((set) => ({ ...set, values: set.byCount.map((row) => row?.[key] ?? NaN) }));
    return [name, axis && lineChart({ x, ...axis, lines, holds: [], small: true })];
  });
  return counts.length > 1 && panels(titled, legend(sets));
}

function table(rows: ComparisonRow[]): Content {
  const shown = FIGURES.filter(({ key }) => rows.some((row) => row[key] !== null));
  const [first, ...rest] = shown.map(
    ({ key, name, format }): Field<ComparisonRow> => [name, (row) => format(row[key])],
  );
  const lead = (row: ComparisonRow): number => row[shown[0].key] ?? NaN;
  if (!first) return false;
  const track = new Track(rows.map(lead));
  return grid(rows, [
    ["Factor set", nameOf],
    ["K", (row) => row.factors],
    first,
    ["", (row) => track.bar(lead(row))],
    ...rest,
  ]);
}

function findingsOf(rows: ComparisonRow[]): string[] {
  const out = rows.filter(({ sample }) => sample === "out");
  if (out.length === 0) return ["Every figure here is in sample, and says nothing of what could have been earned."];
  const best = (key: Figure["key"], phrase: string, format: Format, sign = 1): string[] => {
    const row = greatest(out, (one) => sign * (one[key] ?? NaN));
    return row
      ? [`The ${phrase} out of sample is ${format(row[key])}, of ${nameOf(row)} with K = ${row.factors}.`]
      : [];
  };
  return [
    ...best("leftOutRSquared", "highest left-out R-squared", percents(1)),
    ...best("annualSharpe", "highest Sharpe ratio", (value) => `${decimals(2)(value)} a year`),
    ...best("annualRmsAlpha", "lowest pricing error", (value) => `${percents(1)(value)} a year`, -1),
    "The best of several is picked in hindsight, and no difference here has been tested for significance.",
  ];
}

export function renderComparison({ rows, window, rowName, account }: Comparison, options: CompareOptions): string {
  const names = [...new Set(rows.map(nameOf))];
  const section = (sample: ComparisonRow["sample"], title: string, how: string): Section => {
    const own = rows.filter((row) => row.sample === sample);
    const better = "A higher Sharpe ratio and R-squared are better, as are a lower alpha and residual volatility.";
    const key =
      `Figures are for a year, or for one period, which is a ${rowName}. In left-out R² no asset helps to fit itself. ` +
      "Correlations are the mean generalized ones of proximate with full factors. A dash has no meaning for that set.";
    const figures = [
      figure("By number of factors", better, charts(own, names), "wide"),
      figure("Every factor set", key, table(own), "wide"),
    ];
    return { title, figures: own.length > 0 ? [note(how), ...figures] : [] };
  };
  return renderPage({
    kind: "Comparison",
    title: fileName(options.panel),
    subtitle: `${options.methods.join(", ")} · K = ${options.factors.join(", ")}`,
    findings: findingsOf(rows),
    warnings: account.warnings,
    sections: [
      section(
        "out",
        "Out of sample",
        `Refitted on each window of ${window} ${rowName}s, and scored on the ${rowName}s after it.`,
      ),
      section("in", "In sample", "One fit on the whole panel, scored on itself. It has seen the future."),
      { title: "What went in?", figures: accountFigures(account, options) },
    ],
  });
}
