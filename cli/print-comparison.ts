import { type Comparison, type ComparisonRow, namer } from "../shared/compare/comparison.ts";
import { comparisonFindings, formatOf } from "../shared/compare/render-comparison.ts";
import type { RunResult } from "../shared/output/manifest.ts";
import { pValue } from "../shared/report/findings.ts";
import { percent } from "../shared/text.ts";
import { fixed, grid, paragraph, printJson } from "./print.ts";
import { describeAccount } from "./print-account.ts";

const asPercent = (value: number | null, digits: number): string => (value === null ? "-" : percent(value, digits));

/** `0.52 (0.033)`: for a year, and for one period. */
const both = (annual: string, periodic: string): string => (annual === "-" ? "-" : `${annual} (${periodic})`);

const FIGURES: [heading: string, cell: (row: ComparisonRow) => string][] = [
  ["Left-out R2", (row) => asPercent(row.leftOutRSquared, 1)],
  ["Total R2", (row) => asPercent(row.totalRSquared, 1)],
  ["Predictive R2", (row) => asPercent(row.predictiveRSquared, 2)],
  ["Sharpe", (row) => both(fixed(row.annualSharpe, 2), fixed(row.sharpe, 3))],
  ["RMS alpha", (row) => both(asPercent(row.annualRmsAlpha, 1), asPercent(row.rmsAlpha, 3))],
  [
    "Idio volatility",
    (row) => both(asPercent(row.annualIdioVolatility, 1), percent(Math.sqrt(row.idioVariance ?? 0), 2)),
  ],
  ["Correlation", (row) => fixed(row.correlation, 3)],
  ["Squared", (row) => fixed(row.squared, 3)],
  ["Kept", (row) => (row.kept === null || Math.abs(row.kept - row.factors) < 1e-9 ? "-" : fixed(row.kept, 1))],
];

function describeSets({ rows, rowName }: Comparison): string[] {
  const titles = {
    in: "In sample: one fit on the whole panel, scored on itself. It has seen the future.",
    out: `Out of sample: refitted on each window, and scored on the same later ${rowName}s.`,
  };
  const tables = Object.entries(titles).flatMap(([sample, title]) => {
    const shown = rows.filter((row) => row.sample === sample);
    const figures = FIGURES.filter(([, cell]) => shown.some((row) => cell(row) !== "-"));
    const nameOf = namer(shown);
    const cells = shown.map((row) => [nameOf(row), `${row.factors}`, ...figures.map(([, cell]) => cell(row))]);
    return shown.length > 0
      ? ["", title, grid([["Factor set", "K", ...figures.map(([heading]) => heading)], ...cells])]
      : [];
  });
  const key =
    `Figures are for a year, and in brackets for one ${rowName}. In left-out R2 no asset helps to fit itself, so noise scores about 0 or less. ` +
    "Correlation is the mean generalized correlation of the proximate factors " +
    "with their factors, as a cosine; Squared is the mean of the squares. A dash has no meaning for that set.";
  return [...tables, "", paragraph(key)];
}

function describeChoice({ jobs, walkForward, by }: Comparison): string[] {
  if (!jobs || !walkForward) return [];
  const rows = [...jobs, { ...walkForward, job: "walkForward", adjustedP: walkForward.p, chosen: null }];
  const cells = rows.map(({ job, value, t, adjustedP, chosen }) => [
    ...[job, formatOf(by)(value).replace("−", "-"), fixed(t, 2)],
    ...[Number.isFinite(adjustedP) ? pValue(adjustedP) : "-", asPercent(chosen, 0)],
  ]);
  return ["", grid([["Job", `By ${by}`, "t", "Adjusted p", "Dates chosen"], ...cells])];
}

/** `report` is where the page is, if not in `latest/`. */
export function printComparison(
  { out, manifest }: RunResult,
  json: boolean,
  report = `${out}/latest/report.html`,
): void {
  const comparison = manifest.summary as unknown as Comparison;
  const { sources, omissions, warnings, tasks } = manifest;
  const lines = [
    ...describeAccount(manifest),
    ...describeSets(comparison),
    ...describeChoice(comparison),
    "",
    ...comparisonFindings(comparison).map((finding) => paragraph(finding)),
    "",
    `Tables    ${out}/latest/<table>/data.parquet`,
    `          ${Object.keys(manifest.tables).join(", ")}`,
    `Report    ${report}`,
  ];
  if (json) printJson({ out, account: { sources, omissions, warnings }, tasks, ...comparison, report });
  else console.log(lines.join("\n"));
}
