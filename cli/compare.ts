import type { Command } from "commander";
import { addCloudFlags, type CloudFlags } from "./cloud.ts";
import { addCompareFlags, comparisonFromFlags } from "./compare-flags.ts";
import { runHere, runOnStack } from "./run.ts";

export function addCompare(program: Command): void {
  const command = program
    .command("compare")
    .description(
      "Compare methods, windows and numbers of factors, and what choosing among them at the time would have given",
    )
    .option("--out <folder>", "Where results go: a folder or s3://bucket/prefix (default: factorfold-compare)");
  addCompareFlags(command, [
    "out",
    "method",
    "horizons",
    "riskFactors",
    "riskHalfLife",
    "riskCorrelationHalfLife",
    "driftLag",
    "tables",
    "report",
    "groups",
  ]);
  addCloudFlags(command.option("--cloud", "Run on the deployed stack, not on this machine"))
    .addHelpText(
      "after",
      "\nNo noise bound masks unless --noise is given.\n\nExample:\n  factorfold compare anomalies.csv --window 120,240 --factors 3-7 --by sharpe",
    )
    .action(async (panel: string | undefined, flags: CloudFlags) => {
      const job = comparisonFromFlags(panel, { ...flags, compare: true });
      if (await runOnStack(job, flags, command)) return;
      const { out = "factorfold-compare" } = job;
      const { pageWriter } = await import("../shared/results/page-writer.ts");
      const { openStore } = await import("../shared/store/open-store.ts");
      const report = `${out}/compare.html`;
      const writePage = await pageWriter(report, "Comparison");
      const result = await runHere({ ...job, out });
      await writePage(new TextDecoder().decode(await (await openStore(out)).read(`${result.manifest.report}`)));
      (await import("./print-comparison.ts")).printComparison(result, flags.json ?? false, report);
    });
}
