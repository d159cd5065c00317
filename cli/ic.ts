import type { Command } from "commander";
import type { PredictionsManifest } from "../shared/local/score-predictions.ts";
import { pValue } from "../shared/report/findings.ts";
import { counted } from "../shared/text.ts";
import { addFlags, jobFromFlags } from "./job-flags.ts";
import { onThisMachine } from "./local.ts";
import { fixed, grid, paragraph, printJson } from "./print.ts";
import { describeAccount } from "./print-account.ts";
import { describeOutput } from "./print-run.ts";

/** The strongest tests are listed; the ic_summary table has all. */
const LISTED = 30;

async function describe(out: string, manifest: PredictionsManifest): Promise<string> {
  const { predictionsFindings, predictionsScope } = await import("../shared/report/render-predictions.ts");
  const { tests } = manifest.summary;
  const cells = tests
    .slice(0, LISTED)
    .map(({ signal, horizon, mean, t, p, adjustedP }) => [
      signal,
      `${horizon}`,
      fixed(mean, 4),
      fixed(t, 2),
      pValue(p),
      pValue(adjustedP),
    ]);
  const folder = `${out.replace(/\/$/, "")}/latest/`;
  return [
    ...describeAccount(manifest),
    paragraph(predictionsScope(manifest.summary), "Scored    "),
    ...(tests.length > 0 ? ["", grid([["Signal", "Horizon", "Mean IC", "t", "p", "Adjusted p"], ...cells])] : []),
    ...(tests.length > LISTED ? [`and ${counted(tests.length - LISTED, "weaker test")}`] : []),
    "",
    ...predictionsFindings(manifest).map((finding) => paragraph(finding)),
    "",
    ...(await describeOutput(out, manifest)),
    `Tables    ${folder}<table>/data.parquet`,
    `          ${Object.keys(manifest.tables).join(", ")}`,
    `Report    ${folder}report.html`,
  ].join("\n");
}

export function addIc(program: Command): void {
  const command = program
    .command("ic")
    .description("Test your own predictions against the returns that followed them")
    .argument(
      "<predictions>",
      "Wide, or long with a column for each signal; each dated by the last row that it has seen",
    )
    .argument("[returns]", "A panel; not needed if the predictions have a forward_return column")
    .option("--out <folder>", "Where results go: a folder or s3://bucket/prefix (default: factorfold-ic)");
  addFlags(command, [
    "horizons",
    "costBps",
    "tradeLag",
    "values",
    "frequency",
    "sheet",
    "dateColumn",
    "assetColumn",
    "valueColumn",
    "dateFormat",
    "minRowCoverage",
  ])
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold ic forecasts.csv prices.parquet --values prices --horizons 1,21")
    .action(async (predictions: string, returns: string | undefined, flags: { json?: boolean }) => {
      const { scorePredictions } = await import("../shared/local/score-predictions.ts");
      const { out, manifest } = await onThisMachine((run) =>
        scorePredictions({ predictions, ...jobFromFlags(returns, flags) }, run),
      );
      if (flags.json) printJson(manifest);
      else console.log(await describe(out, manifest));
    });
}
