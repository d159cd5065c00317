import type { Command } from "commander";
import type { InputOptions } from "../shared/panel/input-options.ts";
import { counted, percent } from "../shared/text.ts";
import { addFlags, jobFromFlags } from "./job-flags.ts";
import { paragraph, printJson } from "./print.ts";
import { describeAccount } from "./print-account.ts";

type Flags = Partial<InputOptions> & { out: string; force?: boolean; json?: boolean };

async function split(panel: string, flags: Flags): Promise<void> {
  const { parseJob } = await import("../shared/workflow/parse-job.ts");
  const { loadPrices } = await import("../shared/input/load-inputs.ts");
  const { splitJumps } = await import("../shared/input/cleaning/split-jumps.ts");
  const { wideTable } = await import("../shared/results/table-stream.ts");
  const { writeTables } = await import("../shared/results/write-table.ts");
  const job = parseJob(jobFromFlags(panel, flags));
  const { prices, account } = await loadPrices(job);
  const { continuous, jumps, counts } = splitJumps(prices, job.minRowCoverage);
  const files = { continuous: `${job.out}/continuous.parquet`, jumps: `${job.out}/jumps.parquet` };
  await writeTables(
    [
      [files.continuous, wideTable(continuous)],
      [files.jumps, wideTable(jumps)],
    ],
    flags.force,
  );
  if (flags.json) return printJson({ files, ...counts, ...account });
  const summary =
    `${counts.jumps} of ${counted(counts.returns, "return")} are jumps (${percent(counts.jumps / counts.returns, 2)}). Left out: ` +
    `all overnight returns, ${counted(counts.outOfHoursBars, "out-of-hours bar")}, and ${counted(counts.warmUpReturns, "return")} ` +
    "with too little before them to be judged.";
  console.log(
    [...describeAccount(account), "", paragraph(summary), "", `Wrote ${files.continuous} and ${files.jumps}`].join(
      "\n",
    ),
  );
}

export function addSplit(program: Command): void {
  const command = program
    .command("split")
    .description("Split intraday prices into a panel of continuous returns and one of jumps, for `run`")
    .argument("<panel>", "Intraday prices: a file, a folder, or an S3 object or prefix")
    .option("--out <folder>", "Where continuous.parquet and jumps.parquet go", "factorfold-split");
  addFlags(command, ["dateColumn", "assetColumn", "valueColumn", "dateFormat", "minRowCoverage", "from", "to"])
    .option("--force", "Replace those files if they exist")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold split five-minute-prices.parquet --out parts")
    .action(split);
}
