import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { factorfold } from "../support/cli.ts";
import { csvOf, market, scratchFolder } from "../support/runs.ts";
import { expectToMatch, json, python, REFERENCE } from "./support.ts";

const folder = scratchFolder();
const cases = JSON.parse(readFileSync(join(REFERENCE, "expected/cases.json"), "utf8"));
let runs = 0;
const fresh = () => join(folder, `${runs++}`);

const variants = ["sp500-daily", "sp500-covariance"].flatMap((name) => [
  [name, "--folds-per-task 1"],
  [name, "--workers 1"],
]);

test.each([...Object.keys(cases).map((name) => [name, ""]), ...variants])("%s %s matches", async (name, extra) => {
  const out = fresh();
  await json(`run ${cases[name]} ${extra} --out ${out}`);
  await expectToMatch(out, `expected/${name}`);
});

async function expectOracle(panel, options) {
  const [out, expected] = [fresh(), fresh()];
  const [oracle] = await Promise.all([
    python("reference/oracle.py", panel, expected, ...options.split(" ")),
    json(`run ${panel} ${options} --out ${out}`),
  ]);
  expect(oracle.code, oracle.stderr).toBe(0);
  await expectToMatch(out, expected);
}

test.each([
  ["--rows 330 --assets 90 --gaps 0.03 --churn 0.3", "--window 120 --factors 4 --min-coverage 0.8 --horizons 1,5"],
  ["--rows 120 --assets 400 --gaps 0.02 --churn 0.3", "--window 60 --factors 6 --noise none --horizons 2"],
  ["--rows 500 --assets 120 --factors 0", "--window 200 --factors 10 --horizons 1"],
  ["--rows 500 --assets 60 --shared-volatility", "--window 126 --step 5 --factors 8 --noise mp-robust --values log"],
  [
    "--rows 400 --assets 40 --gaps 0.01",
    "--window 100 --step 3 --method rp-pca --gamma 500 --noise mp --scale covariance",
  ],
  ["--rows 700 --assets 150", "--window 300 --step 21 --factors 30 --noise none --proximate 20"],
  ["--rows 80 --assets 30", "--window 10 --factors 2 --noise none --drift-lag 3"],
])("a panel simulated with %s matches the oracle under %s", async (simulation, options) => {
  const panel = `${fresh()}.parquet`;
  await factorfold(`simulate ${panel} ${simulation}`);
  await expectOracle(panel, options);
});

test("a reference with gaps and a copy matches the oracle", async () => {
  const [panel, reference] = [`${fresh()}.csv`, `${fresh()}.csv`];
  const rows = market({ rows: 200, assets: 30 });
  writeFileSync(panel, csvOf(rows));
  writeFileSync(
    reference,
    csvOf(rows.map(([a, b], row) => [row % 23 === 0 || (row > 150 && row < 170) ? NaN : a, b, 2 * b])),
  );
  await expectOracle(panel, `--window 80 --factors 3 --noise none --reference ${reference}`);
});
