import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { InputError } from "../shared/errors.ts";
import type { FileFormat } from "../shared/results/write-table.ts";

interface Flags {
  output?: string;
  format?: FileFormat;
  wide?: boolean;
  columns?: string;
  run?: string;
  force?: boolean;
}

async function exportTable(
  out: string,
  name: string,
  { output, format, wide, columns, run, force }: Flags,
): Promise<void> {
  const { openStore } = await import("../shared/store/open-store.ts");
  const { findManifest, readTable } = await import("../shared/results/stored-result.ts");
  const { pivot } = await import("../shared/results/pivot.ts");
  const { encodeTable, writeTables } = await import("../shared/results/write-table.ts");
  const store = await openStore(out);
  const manifest = await findManifest(store, run);
  const key = manifest.tables[name]?.key ?? [];
  const long = await readTable(store, manifest, name, columns ? [...key, ...columns.split(",")] : undefined);
  const table = wide ? await pivot(long, key) : long;
  if (output) return writeTables([[output, table, format ?? (extname(output) ? undefined : "csv")]], force);
  if (format && format !== "csv" && process.stdout.isTTY)
    throw new InputError(`${format} is not text. Give --output FILE, or redirect it.`);
  await encodeTable(table, format ?? "csv", (bytes) => pipeline(bytes, process.stdout, { end: false }));
}

export function addExport(program: Command): void {
  program
    .command("export")
    .description("Write a table of a finished run as CSV, Parquet or Arrow")
    .argument("<out>", "The --out of the run")
    .argument("<table>", "The table, such as factors or ic")
    .option("-o, --output <file>", "A path or s3:// address (default: standard output)")
    .addOption(
      new Option("--format <name>", "(default: by the file's name, else csv)").choices(["csv", "parquet", "arrow"]),
    )
    .option("--wide", "One row for each date, and a column for each component, asset or signal")
    .option("--columns <list>", "Only these columns, beside the table's key")
    .option("--run <id>", "An earlier run (default: the latest)")
    .option("--force", "Replace the file if it exists")
    .addHelpText(
      "after",
      "\nExample:\n  factorfold export factorfold-out factors --wide --columns factor_return > returns.csv",
    )
    .action(exportTable);
}
