import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DAY, type Panel } from "../shared/panel/panel.ts";
import { simulate } from "../shared/panel/simulate.ts";
import { wideTable } from "../shared/results/table-stream.ts";
import { writeTables } from "../shared/results/write-table.ts";
import {
  execute,
  factorfold,
  here,
  inTurn,
  memory,
  node,
  type Program,
  remove,
  runOf,
  SCRATCH,
  seconds,
  show,
} from "./measure.ts";

const OPTIONS = [
  ...["--window 504", "--window 60", "--window 2520", "--step 21", "--step 252", "--window all"],
  ...["--factors 1", "--factors 15 --noise none", "--factors 30 --noise none", "--noise mp"],
  ...["--method rp-pca", "--scale covariance", "--caps prices.parquet --size-floor 20%", "--reference planted.parquet"],
  ...["--proximate-method rotate", "--proximate-target 0.95", "--tables predictions,residuals"],
  ...["--step month", "--expanding", "--frequency week --window 104", "--signals noise.parquet"],
  ...["--step 21 --tables +risk", "--folds-per-task 1", "--method ipca", "--method autoencoder"],
];

function compounded(panel: Panel): Panel {
  const series = panel.series.map(({ first, values }) => {
    let price = 100;
    const grow = (value: number): number => {
      price *= 1 + (value || 0) / 10;
      return price;
    };
    return { first, values: values.map(grow) };
  });
  return { ...panel, series };
}

/** A program that uses the built library on `market.arrow`. */
function library(call: string): Program {
  const [index, arrow] = [pathToFileURL(here("../dist/library/index.js")).href, import.meta.resolve("apache-arrow")];
  const imports = `import * as f from "${index}"; import { tableFromIPC } from "${arrow}"; import { readFileSync } from "node:fs";`;
  return { command: node("--input-type=module", "-e", `${imports} await f.${call};`) };
}

async function programsFor(rows: number, assets: number): Promise<Record<string, Program>> {
  const { returns, factors } = simulate({ rows, assets, factors: 8, seed: 7, gaps: 0.002, churn: 0.03 });
  const prices = compounded(returns);
  const times = prices.times.map((_, row) => prices.times[Math.floor(row / 78)] + (DAY * (114 + (row % 78))) / 288);
  const noise = simulate({ rows, assets, factors: 0, seed: 7 }).returns;
  const files = {
    "market.parquet": returns,
    "market.arrow": returns,
    "planted.parquet": factors,
    "noise.parquet": noise,
  };
  const all = { ...files, "prices.parquet": prices, "bars.parquet": { ...prices, times, intraday: true } };
  await writeTables(
    Object.entries(all).map(([name, panel]) => [join(SCRATCH, name), wideTable(panel)]),
    true,
  );
  for (const name of ["stored", "forecast"]) remove(name);
  execute(factorfold("run market.parquet --out stored"));
  execute(factorfold("run market.parquet --out stored --cost-bps 10"));
  execute(factorfold("run market.parquet --out forecast --step 21 --tables risk"));
  const held = returns.assets.filter((_, at) => returns.series[at].first + returns.series[at].values.length === rows);
  writeFileSync(
    join(SCRATCH, "weights.csv"),
    `asset,weight\n${held
      .slice(0, 20)
      .map((asset) => `${asset},0.05\n`)
      .join("")}`,
  );
  return {
    ...Object.fromEntries(OPTIONS.map((options) => [`run ${options}`, runOf(`market.parquet ${options}`)])),
    "run on pure noise": runOf("noise.parquet"),
    "compare --factors 3-7": factorfold("compare market.parquet --factors 3-7 --out out"),
    ic: factorfold("ic noise.parquet noise.parquet --out out"),
    split: factorfold("split bars.parquet --out out"),
    stability: factorfold("stability market.parquet"),
    risk: factorfold("risk forecast weights.csv"),
    runs: factorfold("runs stored"),
    diff: factorfold("diff stored"),
    "export loadings": factorfold("export stored loadings"),
    "export factors --wide": factorfold("export stored factors --wide"),
    "library: run": library('run({ panel: "market.parquet", out: "out" })'),
    "library: walkForward": library('walkForward(tableFromIPC(readFileSync("market.arrow")))'),
    "library: openResult": library('openResult("stored").then((result) => result.table("loadings"))'),
  };
}

/** Every feature once, with all default tables, on a small and a large market with gaps and listings. */
export async function features(): Promise<void> {
  const rows = new Map<string, string[]>();
  for (const assets of [40, 700]) {
    for (const [name, program] of Object.entries(await programsFor(3000, assets))) {
      const [timing] = inTurn([program], 1);
      rows.set(name, [...(rows.get(name) ?? [name]), seconds(timing), memory(timing)]);
    }
  }
  show("Features, on 3,000 rows", ["Feature", "40 assets", "Peak", "700 assets", "Peak"], [...rows.values()]);
}
