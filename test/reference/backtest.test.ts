import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/runs.ts";
import { json, python } from "./support.ts";

const folder = scratchFolder();

/** Prints how many strategies were compared, and the largest differences in the two tables. */
const COMPARE = `
import sys
sys.path.insert(0, "reference")
import backtest, oracle, pandas
panel, out, cost, lag = sys.argv[1:]
returns, first = oracle.cleaned(panel, "prices"), backtest.first_fold(out)
rows = pandas.read_parquet(out + "/latest/backtest").groupby(["strategy", "horizon"])
summary = pandas.read_parquet(out + "/latest/backtest_summary").set_index(["strategy", "horizon"])
gaps = []
for name, signal in backtest.signals_of(out).items():
    for horizon in (1, 21):
        want, got = backtest.backtest(returns, signal, first, horizon, float(cost), int(lag)), rows.get_group((name, horizon))
        gaps.append([abs(got[want.columns[1:]].values - want.values[:, 1:]).max(),
                     max(abs(summary.loc[(name, horizon), key] - value) for key, value in backtest.summary(want).items())])
print([len(gaps), *map(float, pandas.DataFrame(gaps).max(skipna=False))])
`;

test.each([
  ["pca", 5, 1, "--factors 3"],
  ["ipca", 2.5, 0, "--factors 3 --folds-per-task 2"],
])("the backtest of %s on the S&P panel matches the reference", async (method, cost, lag, options) => {
  const [panel, out] = ["data/sp500_prices.parquet", join(folder, method)];
  const terms = `--cost-bps ${cost} --trade-lag ${lag} --tables +predictions`;
  await json(`run ${panel} --values prices --method ${method} ${options} ${terms} --out ${out}`);
  const { stdout, stderr } = await python("-c", COMPARE, panel, out, `${cost}`, `${lag}`);
  expect(stdout, stderr).not.toBe("");
  const [strategies, inRows, inSummary] = JSON.parse(stdout);
  expect(strategies).toBe(12);
  expect(inRows).toBeLessThan(1e-12);
  expect(inSummary).toBeLessThan(1e-9);
});
