import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openResult } from "../../shared/index.ts";
import { simulate } from "../../shared/panel/simulate.ts";
import { longTable, wideTable } from "../../shared/results/table-stream.ts";
import { writeTables } from "../../shared/results/write-table.ts";
import { startOfflineCloud } from "../cloud/offline-cloud.ts";
import { expectSameTables, factorfold } from "../functions/helpers.ts";
import { ROOT } from "../support/cli.ts";
import { pageText } from "../support/docs.ts";
import { scratchFolder } from "../support/runs.ts";
import { BUCKET } from "../support/template.ts";
import { json, python, REFERENCE } from "./support.ts";

const folder = scratchFolder();

test("IPCA's fitted values are those of plain NumPy, on an unbalanced panel", async () => {
  const [returns, traits, fitted, out] = ["r.parquet", "z.parquet", "fitted", "out"].map((name) => join(folder, name));
  const market = simulate({ rows: 200, assets: 60, factors: 3, seed: 4, exposures: "linear", gaps: 0.02, churn: 0.3 });
  await writeTables([
    [returns, wideTable(market.returns)],
    [traits, longTable(market.characteristics)],
  ]);
  const options = "--window 100 --step 20 --factors 3";
  const peer = await python(
    join(ROOT, "bench/conditional.py"),
    "ipca",
    returns,
    traits,
    ...options.split(" "),
    "--fitted",
    fitted,
  );
  expect(peer.code, peer.stderr).toBe(0);
  await json(`run ${returns} --characteristics ${traits} --method ipca ${options} --tables residuals --out ${out}`);
  const want = new Float64Array(new Uint8Array(readFileSync(fitted)).buffer);
  const { times, assets } = market.returns;
  const errors = (await (await openResult(out)).table("residuals")).toArray().map((row) => {
    const at = (times.indexOf(+row.date) - 100) * assets.length + assets.indexOf(row.asset);
    return Math.abs(row.return - row.residual - want[at]);
  });
  expect(errors.length).toBeGreaterThan(4000);
  expect(Math.max(...errors)).toBeLessThan(1e-6 * Math.max(...want.filter(Number.isFinite).map(Math.abs)));
});

test.each(["pca", "ipca", "autoencoder"])("%s on the S&P panel gives what the docs print", async (method) => {
  const { summary } = await json(
    `run data/sp500_prices.parquet --values prices --method ${method} --out ${folder}/${method}`,
  );
  const { totalLeftOut, total, predictive } = summary.rSquared;
  expect(pageText("docs/conditional-models.md").replace(/ +/g, " ")).toContain(
    `| ${(100 * totalLeftOut).toFixed(1)}% | ${(100 * total).toFixed(1)}% | ${(100 * predictive).toFixed(2)}% |`,
  );
});

test("both give the same on the S&P panel in the offline cloud", { timeout: 400_000 }, async () => {
  const cloud = await startOfflineCloud({ concurrency: 2 });
  try {
    for (const method of ["ipca", "autoencoder"]) {
      const job = `${join(REFERENCE, "data/sp500_prices.parquet")} --values prices --method ${method}`;
      const { code, stderr } = await factorfold(`run ${job} --cloud --out results/${method}`, cloud.folder);
      expect(code, stderr).toBe(0);
      await expectSameTables(`s3://${BUCKET}/results/${method}`, join(folder, method));
    }
  } finally {
    await cloud.close();
  }
});
