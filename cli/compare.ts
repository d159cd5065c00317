import type { Command } from "commander";
import type { CompareOptions, Comparison, ComparisonRow } from "../shared/compare/compare.ts";
import { percent } from "../shared/text.ts";
import { counts, list } from "./flag-parsers.ts";
import { addJobFlags, jobFromFlags } from "./job-flags.ts";
import { onThisMachine } from "./local.ts";
import { fixed, grid, paragraph, printJson } from "./print.ts";
import { describeAccount } from "./print-run.ts";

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

function describe({ account, rows, window, rowName, out }: Comparison): string {
  const titles = {
    in: "In sample: one fit on the whole panel, scored on itself. It has seen the future.",
    out: `Out of sample: refitted on each window of ${window} ${rowName}s, scored on the ${rowName}s after it.`,
  };
  const tables = Object.entries(titles).flatMap(([sample, title]) => {
    const shown = rows.filter((row) => row.sample === sample);
    const figures = FIGURES.filter(([, cell]) => shown.some((row) => cell(row) !== "-"));
    const cells = shown.map((row) => [
      row.method === null ? "reference" : row.proximate ? `${row.method}, proximate ${row.proximate}` : row.method,
      `${row.factors}`,
      ...figures.map(([, cell]) => cell(row)),
    ]);
    return shown.length > 0
      ? ["", title, grid([["Factor set", "K", ...figures.map(([heading]) => heading)], ...cells])]
      : [];
  });
  const key =
    `Figures are for a year, and in brackets for one ${rowName}. In left-out R2 no asset helps to fit itself, so noise scores about 0 or less. ` +
    "Correlation is the mean generalized correlation of the proximate factors " +
    "with their factors, as a cosine; Squared is the mean of the squares. A dash has no meaning for that set.";
  return [...describeAccount(account), ...tables, "", paragraph(key), `Each fit is a run under ${out}/.`].join("\n");
}

export function addCompare(program: Command): void {
  const command = program
    .command("compare")
    .description(
      "Compare methods and numbers of factors, in and out of sample. No noise bound masks unless --noise is given",
    )
    .option("--methods <list>", "Such as pca,rp-pca,ipca (default: pca,rp-pca)", list)
    .option("--factors <list>", "Counts or ranges, such as 3-7 (default: 5)", counts)
    .option("--proximate <list>", "Sizes of the proximate factors, such as 1,2,4,8 or 5% (default: 10%)", list)
    .option("--out <folder>", "Where the runs go (default: factorfold-compare)");
  addJobFlags(command, [
    "out",
    "method",
    "factors",
    "proximate",
    "signals",
    "signalsLag",
    "costBps",
    "tradeLag",
    "horizons",
    "riskFactors",
    "riskHalfLife",
    "riskCorrelationHalfLife",
    "driftLag",
    "tables",
    "report",
    "groups",
    "recompute",
  ])
    .addHelpText(
      "after",
      "\nExample:\n  factorfold compare anomalies.csv --window 240 --methods pca,rp-pca --factors 3-7",
    )
    .action(async (panel: string | undefined, flags: Partial<CompareOptions> & { json?: boolean }) => {
      const { compare } = await import("../shared/compare/compare.ts");
      const { method, factors = 5, proximate, ...job } = jobFromFlags(panel, flags);
      const options: CompareOptions = {
        out: "factorfold-compare",
        ...job,
        methods: flags.methods ?? (method ? [method] : ["pca", "rp-pca"]),
        factors: [factors].flat(),
        proximate: proximate === undefined ? undefined : [proximate].flat(),
      };
      const report = `${options.out}/compare.html`;
      const { pageWriter } = await import("../shared/results/page-writer.ts");
      const writePage = await pageWriter(report, "Comparison");
      const comparison = await onThisMachine((run) => compare(options, run));
      const { renderComparison } = await import("../shared/compare/render-comparison.ts");
      await writePage(renderComparison(comparison, options));
      if (flags.json) printJson({ ...comparison, report });
      else console.log(`${describe(comparison)}\nThe charts are in ${report}.`);
    });
}
