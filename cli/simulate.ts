import { type Command, Option } from "commander";
import { InputError } from "../shared/errors.ts";
import type { SimulationOptions } from "../shared/panel/simulate.ts";
import type { TableStream } from "../shared/results/table-stream.ts";
import { numberFlag } from "./flag-parsers.ts";

interface Flags extends Omit<SimulationOptions, "characteristics"> {
  long?: boolean;
  planted?: string;
  characteristics?: string;
  characteristicCount: number;
  force?: boolean;
}

const MAX_VALUES = 200_000_000;

async function writeSimulation(file: string, flags: Flags): Promise<void> {
  const moves = flags.exposures !== "fixed";
  if (moves !== (flags.characteristics !== undefined)) {
    throw new InputError(
      "--characteristics FILE and --exposures linear or nonlinear go together. Give both or neither.",
    );
  }
  if (flags.planted && flags.factors === 0)
    throw new InputError("--planted has nothing to write with --factors 0. Leave one out.");
  const values = flags.rows * flags.assets * (1 + (moves ? flags.characteristicCount : 0));
  if (values > MAX_VALUES)
    throw new InputError(`That is ${values} values, and the limit is ${MAX_VALUES}. Lower --rows or --assets.`);
  const { simulate } = await import("../shared/panel/simulate.ts");
  const { longTable, wideTable } = await import("../shared/results/table-stream.ts");
  const { writeTables } = await import("../shared/results/write-table.ts");
  const { returns, factors, characteristics } = simulate({ ...flags, characteristics: flags.characteristicCount });
  const files: [string, TableStream][] = [[file, flags.long ? longTable({ return: returns }) : wideTable(returns)]];
  if (flags.planted) files.push([flags.planted, wideTable(factors)]);
  if (flags.characteristics) files.push([flags.characteristics, longTable(characteristics)]);
  await writeTables(files, flags.force);
  console.error(
    `Wrote ${returns.times.length} rows by ${returns.assets.length} assets: ${files.map(([name]) => name).join(", ")}`,
  );
}

export function addSimulate(program: Command): void {
  program
    .command("simulate")
    .description("Write a seeded panel of daily returns with planted factors")
    .argument("<file>", "A path or s3:// address ending in .parquet, .arrow or .csv")
    .option("--rows <n>", "Rows", numberFlag(2, 1_000_000), 1260)
    .option("--assets <n>", "Assets listed at any time", numberFlag(1, 50_000), 200)
    .option("--factors <n>", "Planted factors; 0 is pure noise", numberFlag(0, 100), 3)
    .option("--seed <n>", "The same seed gives the same panel", numberFlag(0, 2 ** 32), 1)
    .option("--gaps <share>", "The share of values that are missing", numberFlag(0, 0.9, "any"), 0)
    .option("--churn <share>", "The share of assets replaced in each 252 rows", numberFlag(0, 1, "any"), 0)
    .option("--shared-volatility", "Calm and wild spells for all assets together")
    .option("--reversal <share>", "The share of noise given back over five rows", numberFlag(0, 1, "any"), 0)
    .addOption(
      new Option("--exposures <kind>", "How exposures follow characteristics")
        .choices(["fixed", "linear", "nonlinear"])
        .default("fixed"),
    )
    .option("--characteristics <file>", "Where to write those characteristics")
    .option("--characteristic-count <n>", "How many there are", numberFlag(2, 200), 5)
    .option("--planted <file>", "Also write the planted factors' returns, for --reference")
    .option("--long", "A row for each date and asset, not a column for each asset")
    .option("--force", "Replace files that exist")
    .addHelpText("after", "\nExample:\n  factorfold simulate market.parquet --rows 2520 --assets 500 --gaps 0.02")
    .action(writeSimulation);
}
