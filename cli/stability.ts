import type { Command } from "commander";
import { InputError } from "../shared/errors.ts";
import { addFlags, jobFromFlags } from "./job-flags.ts";
import { grid, paragraph, printJson } from "./print.ts";
import { describeAccount } from "./print-account.ts";

const KEY =
  "Generalized correlations of each year's own factors, as cosines and largest first. Those with the whole sample's " +
  "factors are in sample: that fit has seen this year and every later one. A dash is a year with too few rows or assets.";

async function showStability(panel: string, flags: { json?: boolean }): Promise<void> {
  const { parseJob } = await import("../shared/workflow/parse-job.ts");
  const { loadInputs } = await import("../shared/input/load-inputs.ts");
  const { yearlyStability } = await import("../shared/results/stability.ts");
  const input = jobFromFlags(panel, flags);
  if (input.method === "ipca" || input.method === "autoencoder")
    throw new InputError(`--method ${input.method} has no fixed loadings to compare. Use pca or rp-pca.`);
  const job = parseJob({ noise: "none", ...input });
  const inputs = await loadInputs(job);
  const years = yearlyStability(job, inputs);
  if (flags.json) return printJson({ years, ...inputs.account });
  const cosines = (values: number[] | null): string => values?.map((value) => value.toFixed(2)).join(" ") ?? "-";
  const rows = [
    ["Year", "Rows", "Assets", "With the whole sample (in sample)", "With the reference"],
    ...years.map(({ year, rows, assets, wholeSample, reference }) => [
      `${year}`,
      `${rows}`,
      `${assets}`,
      cosines(wholeSample),
      cosines(reference),
    ]),
  ];
  const table = grid(rows.map((cells) => cells.slice(0, job.reference ? 5 : 4)));
  console.log([...describeAccount(inputs.account), "", table, "", paragraph(KEY)].join("\n"));
}

export function addStability(program: Command): void {
  const command = program
    .command("stability")
    .description("For each calendar year, how near its factors are to the reference and to the whole sample's")
    .argument("<panel>", "A file, a folder, or an S3 object or prefix");
  addFlags(command, ["reference", "factors", "method", "gamma", "scale", "noise", "minCoverage", "caps", "weighting"]);
  addFlags(command, [
    "values",
    "sheet",
    "dateColumn",
    "assetColumn",
    "valueColumn",
    "dateFormat",
    "minRowCoverage",
    "from",
    "to",
  ])
    .option("--json", "Print the result as JSON")
    .addHelpText(
      "after",
      "\nNo noise bound masks unless --noise is given.\n\nExample:\n  factorfold stability prices.parquet --values prices --reference sectors.csv",
    )
    .action(showStability);
}
