import { hash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { InputError } from "../shared/errors.ts";
import { LATEST } from "../shared/output/layout.ts";
import type { Manifest } from "../shared/output/manifest.ts";
import type { TableStream } from "../shared/results/table-stream.ts";
import type { FileFormat } from "../shared/results/write-table.ts";
import { openStore } from "../shared/store/open-store.ts";
import type { Store } from "../shared/store/store.ts";
import { fixed, paragraph, printJson } from "./print.ts";
import { runHere } from "./run.ts";

const MARKET = {
  rows: 1512,
  assets: 300,
  factors: 3,
  seed: 1,
  gaps: 0.002,
  churn: 0.03,
  sharedVolatility: true,
  reversal: 0.04,
};

/** A file is replaced only if it has these very bytes, or those that an earlier demo in `out` read from it. */
async function writeUnlessForeign(out: string, files: Map<string, Buffer>): Promise<void> {
  const { readManifest } = await import("../shared/output/manifest.ts");
  const { sources = [] } = (await readManifest(await openStore(out), LATEST)) ?? {};
  const isDemo = sources.length === files.size && sources.every(({ location }) => location.includes("/demo-market/"));
  const digestOf = (bytes: Uint8Array): string => `sha256:${hash("sha256", bytes)}`;
  const missing: [Store, Buffer][] = [];
  for (const [location, bytes] of files) {
    const store = await openStore(location);
    const found = (await store.stat("")) && digestOf(await store.read(""));
    if (found === digestOf(bytes)) continue;
    if (found && !(isDemo && sources.some(({ digest }) => digest === found)))
      throw new InputError(
        `${location} is not the demo's, and the demo would replace it. Move it away, or use another --out.`,
      );
    missing.push([store, bytes]);
  }
  for (const [store, bytes] of missing) await store.write("", bytes);
}

/** Writes the simulated market under `out`, and returns the options that name its files. */
async function writeMarket(out: string): Promise<{ panel: string; reference: string; groups: string }> {
  const { simulate } = await import("../shared/panel/simulate.ts");
  const { wideTable } = await import("../shared/results/table-stream.ts");
  const { encodeTable } = await import("../shared/results/write-table.ts");
  const { returns, factors, sectors } = simulate(MARKET);
  const [panel, reference, groups] = ["returns.parquet", "planted.parquet", "sectors.csv"].map(
    (name) => `${out}/demo-market/${name}`,
  );
  const codes = Float64Array.from(sectors.keys());
  const labels = {
    columns: ["asset", "group"].map((name) => ({ name, type: "text" as const })),
    intraday: false,
    texts: [...returns.assets, ...sectors],
    batches: () => [[codes, codes.map((code) => code + codes.length)]],
  };
  const files: [string, TableStream, FileFormat][] = [
    [panel, wideTable(returns), "parquet"],
    [reference, wideTable(factors), "parquet"],
    [groups, labels, "csv"],
  ];
  const encoded = new Map<string, Buffer>();
  for (const [location, table, format] of files)
    await encodeTable(table, format, async (bytes) => void encoded.set(location, await buffer(bytes)));
  await writeUnlessForeign(out, encoded);
  return { panel, reference, groups };
}

/** For each rank, the mean generalized correlation of the factors with the planted ones. */
async function recovery(out: string, manifest: Manifest): Promise<number[]> {
  const { readRows } = await import("../shared/results/stored-result.ts");
  type Row = { comparison: string; rank: number; correlation: number };
  const means = new Array<number>(MARKET.factors).fill(0);
  for (const { comparison, rank, correlation } of await readRows<Row>(await openStore(out), manifest, "correlations")) {
    if (comparison === "reference") means[rank - 1] += correlation / manifest.summary.folds.count;
  }
  return means;
}

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("Run on a simulated market with planted factors, and say how well they were recovered")
    .option("--out <folder>", "Where the market and the results go", "factorfold-demo")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold demo")
    .action(async ({ out, json }: { out: string; json?: boolean }) => {
      const result = await runHere({ out, step: "week", tables: ["+risk"], ...(await writeMarket(out)) });
      const correlations = await recovery(out, result.manifest);
      if (json) return printJson({ ...result.manifest, recovery: { planted: MARKET.factors, correlations } });
      const { printRun } = await import("./print-run.ts");
      await printRun(result);
      const { robustBound } = result.manifest.summary.passing;
      const verdict =
        `This market has ${MARKET.factors} planted factors, calm and wild spells, and a weak short-term reversal. The robust ` +
        `bound finds ${robustBound}, and their generalized correlations with the planted ones are ` +
        `${correlations.map((value) => fixed(value, 3)).join(", ")} (cosines, not squared; 1 is perfect).`;
      console.log(`\n${paragraph(verdict)}`);
    });
}
