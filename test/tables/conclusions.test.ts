import { describe, expect, test } from "vitest";
import { icStatistics } from "../../shared/evaluate/ic-statistics.ts";
import { DAY } from "../../shared/panel/panel.ts";
import { simulate } from "../../shared/panel/simulate.ts";
import { findings } from "../../shared/report/findings.ts";
import { grid, market, nameOf, panelOf, runOn, timeOf } from "../support/runs.ts";

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const rowOf = (time) => (time - timeOf(0)) / DAY;

test("on noise, no sort on past returns earns anything from the residuals", async () => {
  const rows = market({ rows: 1500, assets: 40, factors: 0, gaps: 0.02 });
  const { residuals } = await runOn(rows, { window: 60, step: 5, factors: 2, noise: "none", tables: ["residuals"] });
  for (const lookback of [1, 5, 60]) {
    const spreads = Array.from(
      Map.groupBy(residuals, ({ date }) => date),
      ([date, own]) => {
        const past = rows.slice(rowOf(date) - lookback, rowOf(date));
        const signs = own.map(({ asset }) => Math.sign(mean(past.map((row) => row[Number(asset.slice(1))] || 0))));
        return mean(own.map(({ residual }, i) => residual * signs[i]));
      },
    );
    expect(Math.abs(icStatistics(spreads, 1).t), `${lookback} rows`).toBeLessThan(2.5);
  }
});

describe("left-out R-squared", () => {
  const options = (method) => ({
    method,
    window: 200,
    step: 200,
    factors: method === "pca" ? 5 : 2,
    tables: ["r_squared"],
    ...(method === "pca" && { noise: "none" }),
    ...(method === "autoencoder" && { seeds: 2, hidden: [8] }),
  });

  test.each(["pca", "ipca", "autoencoder"])("of %s is not positive on noise, where the total is", async (method) => {
    const [{ total, total_left_out }] = (await runOn(market({ rows: 1000, assets: 12, factors: 0 }), options(method)))
      .r_squared;
    expect(total).toBeGreaterThan(method === "pca" ? 0.38 : 0.02);
    expect(total_left_out).toBeLessThan(0);
  });

  test.each(["pca", "ipca", "autoencoder"])("of %s is near the total with planted factors", async (method) => {
    const { returns } = simulate({ rows: 800, assets: 150, factors: 2, seed: 2 });
    const [{ total, total_left_out }] = (await runOn(returns, options(method))).r_squared;
    expect(total_left_out).toBeGreaterThan(Math.max(0.15, total - 0.07));
    expect(total_left_out).toBeLessThan(total);
  });
});

test("coverage is the share of a factor's gross weight that has a value, also on a row that is not scored", async () => {
  const rows = market({ rows: 64, assets: 20 });
  rows[61].fill(NaN, 0, 4);
  rows[62].fill(NaN, 0, 15);
  const { factors, loadings } = await runOn(rows, { window: 60, step: 10, factors: 1 });
  const sizes = loadings.map((row) => Math.abs(row.multiplier * row.loading_1));
  const shareFrom = (first) => expect.closeTo((mean(sizes.slice(first)) * (20 - first)) / (20 * mean(sizes)), 12);
  expect(factors.map(({ coverage }) => coverage)).toEqual([1, shareFrom(4), shareFrom(15), 1]);
  expect(factors[2].factor_return).toBeNull();
});

test("exclusions give each stretch and its reason, whatever the size of tasks", async () => {
  const rows = market({ rows: 300, assets: 12 });
  rows.forEach((values, row) => {
    if (row < 100) values[0] = NaN;
    if (row >= 150) values[1] = NaN;
    values[2] *= 1e-4;
    if (row % 2) values[3] = NaN;
  });
  for (const foldsPerTask of [1, 7, 500]) {
    const { exclusions, manifest } = await runOn(
      rows,
      { window: 100, factors: 2, foldsPerTask },
      { emptyAssets: ["Z"] },
    );
    expect(exclusions.map((row) => [row.asset, row.reason, rowOf(row.first_as_of), rowOf(row.last_as_of)])).toEqual([
      [nameOf(2), "flat", 99, 299],
      [nameOf(3), "low_coverage", 99, 299],
      ["Z", "no_values", 99, 299],
      [nameOf(0), "low_coverage", 100, 188],
      [nameOf(1), "stale", 154, 159],
      [nameOf(1), "low_coverage", 160, 248],
    ]);
    expect(manifest.omissions).toMatchObject([{ kind: "unused_assets", examples: [nameOf(2), nameOf(3), "Z"] }]);
  }
});

test.each([
  ["cap", 0.25],
  ["value", 0.5],
  ["equal", 0],
])("--weighting %s scales an asset by its cap to the power %f", async (weighting, power) => {
  const series = grid(1, 12, (_, i) => ({ first: 0, values: Float64Array.of(1 + 15 * i) }))[0];
  const job = { window: 50, factors: 1, scale: "covariance", noise: "none", caps: "caps", weighting };
  const { loadings } = await runOn(market({ rows: 50, assets: 12 }), job, {
    caps: { ofRow: new Int32Array(50), series },
  });
  expect(loadings[1].multiplier / loadings[0].multiplier).toBeCloseTo(16 ** power, 12);
});

test("thousands of assets without caps are pointed out once", async () => {
  const { manifest } = await runOn(market({ rows: 24, assets: 1200 }), { window: 20, factors: 1, tables: ["folds"] });
  expect(manifest.warnings).toEqual([expect.stringContaining("a microcap weighs as much as a giant")]);
});

test("annual figures use the rows a year that the dates show", async () => {
  const panel = panelOf(market({ rows: 121, assets: 12 }));
  const times = panel.times.map((_, row) => Date.UTC(2000, row + 1, 0));
  const { pricing, manifest } = await runOn({ ...panel, times }, { window: 60, factors: 2 });
  expect(manifest.summary.panel).toMatchObject({ rowName: "month", rowsPerYear: expect.closeTo(12, 2) });
  expect(pricing[1].annual_sharpe / pricing[1].sharpe).toBeCloseTo(Math.sqrt(12), 2);
  expect(pricing[1].annual_rms_alpha / pricing[1].rms_alpha).toBeCloseTo(12, 2);
  expect(pricing[1].annual_idio_volatility ** 2 / pricing[1].idio_variance).toBeCloseTo(12, 2);
  expect(findings(manifest.summary).join()).toMatch(/over \d+ months? \(/);
});
