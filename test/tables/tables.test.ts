import { Matrix, solve } from "ml-matrix";
import { expect, test } from "vitest";
import { informationCoefficient } from "../../shared/library/building-blocks.ts";
import { TABLES } from "../../shared/tables/index.ts";
import { expectSameTables, grid, market, nameOf, runOn, timeOf } from "../support/runs.ts";

const [ROWS, ASSETS, WINDOW] = [110, 20, 60];
const rows = market({ rows: ROWS, assets: ASSETS, seed: 4 });
rows[70][3] = NaN;
const known = market({ rows: ROWS, assets: 1, seed: 9 }).map(([noise], row) => noise + rows[row][0]);
const sides = {
  emptyAssets: ["empty"],
  reference: { names: ["known"], returns: [Float64Array.from(known)] },
  groups: new Map([[nameOf(0), "first"]]),
};
const tables = TABLES.filter((table) => !table.unavailable?.({ method: "rp-pca", reference: "r", groups: "g" })).map(
  ({ name }) => name,
);
const job = {
  window: WINDOW,
  step: 3,
  factors: 2,
  method: "rp-pca",
  horizons: [1, 4],
  driftLag: 6,
  reference: "r",
  groups: "g",
  tables,
};
const result = await runOn(rows, job, sides);

/** Never empty, so a loop over it always asserts. */
function where(table, match) {
  const found = result[table].filter((row) => Object.entries(match).every(([name, value]) => row[name] === value));
  expect(found.length, `${table} ${JSON.stringify(match)}`).toBeGreaterThan(0);
  return found;
}
const sum = (values) => values.reduce((a, b) => a + b, 0);
const mean = (values) => sum(values) / values.length;
const covariance = (a, b) => sum(a.map((value, i) => (value - mean(a)) * (b[i] - mean(b)))) / (a.length - 1);
const rowOf = (time) => (time - timeOf(0)) / (timeOf(1) - timeOf(0));

/** A component's portfolio in the fold that ends at a row. */
function weightsAt(end, k) {
  const raw = where("loadings", { as_of: timeOf(end) }).map((row) => row.multiplier * row[`loading_${k}`]);
  return raw.map((weight) => weight / sum(raw.map(Math.abs)));
}
const trainingReturns = (k) =>
  rows.slice(0, WINDOW).map((row) => sum(weightsAt(WINDOW - 1, k).map((weight, i) => weight * row[i])));

test("task size changes no table", async () => {
  for (const foldsPerTask of [1, 5]) expectSameTables(await runOn(rows, { ...job, foldsPerTask }, sides), result);
});

test("no key repeats, and each table has the columns that it declares", () => {
  for (const table of TABLES.filter(({ name }) => tables.includes(name))) {
    const found = result[table.name];
    expect(Object.keys(found[0])).toEqual(table.columns({ ...result.manifest.job }).map(({ name }) => name));
    expect(new Set(found.map((row) => table.key.map((name) => row[name]).join())).size).toBe(found.length);
  }
});

test("predictions are the signals whose IC is reported", () => {
  for (const { date, signal, n_obs, ic } of where("ic", { horizon: 1 })) {
    const forward = rows[rowOf(date) + 1].map((value, i) => (Number.isNaN(rows[rowOf(date)][i]) ? NaN : value));
    const predictions = where("predictions", { date }).map((row) => row[signal]);
    expect(informationCoefficient(predictions, forward)).toEqual({ count: n_obs, ic: expect.closeTo(ic, 12) });
  }
});

test("a residual is what the row's regression leaves, and R-squared adds them up, with and without each asset", () => {
  let [squares, unexplained, leftOut, unpredicted] = [0, 0, 0, 0];
  for (const [date, own] of Map.groupBy(result.residuals, (row) => row.date)) {
    const [{ as_of }] = where("factors", { date });
    const assets = own.map(({ asset }) => where("loadings", { as_of, asset })[0]);
    const v = new Matrix(assets.map((asset) => [asset.loading_1, asset.loading_2]));
    const x = Matrix.columnVector(own.map((row, i) => row.return * assets[i].multiplier));
    const residualOf = (i, among) => {
      const slopes = solve(v.subMatrixRow(among), x.subMatrixRow(among));
      return own[i].return - v.getRowVector(i).dot(slopes) / assets[i].multiplier;
    };
    for (const [i, row] of own.entries()) {
      expect(row.return).toBe(rows[rowOf(date)][Number(row.asset.slice(1))]);
      expect(row.residual).toBeCloseTo(residualOf(i, [...own.keys()]), 12);
      const [{ premium }] = where("predictions", { date: as_of, asset: row.asset });
      squares += row.return ** 2;
      unexplained += row.residual ** 2;
      leftOut += residualOf(i, [...own.keys()].toSpliced(i, 1)) ** 2;
      unpredicted += (row.return - premium) ** 2;
    }
  }
  expect(result.residuals.length).toBe((ROWS - WINDOW) * ASSETS - 1);
  expect(result.r_squared[0].total).toBeCloseTo(1 - unexplained / squares, 10);
  expect(result.r_squared[0].total_left_out).toBeCloseTo(1 - leftOut / squares, 10);
  expect(result.r_squared[0].predictive).toBeCloseTo(1 - unpredicted / squares, 10);
});

test("factor covariances and reference correlations are those of the portfolios over the window", () => {
  const as_of = timeOf(WINDOW - 1);
  for (const { component, other_component, return_covariance } of where("factor_covariance", { as_of })) {
    expect(return_covariance / covariance(trainingReturns(component), trainingReturns(other_component))).toBeCloseTo(
      1,
      5,
    );
  }
  for (const { component, correlation } of where("reference_correlations", { as_of, factor_set: "factors" })) {
    const [a, b] = [trainingReturns(component), known.slice(0, WINDOW)];
    expect(correlation).toBeCloseTo(covariance(a, b) / Math.sqrt(covariance(a, a) * covariance(b, b)), 10);
  }
});

test("turnover is half the change in weights", () => {
  const [none, next] = where("turnover", { factor_set: "factors", component: 2 });
  const [before, after] = [weightsAt(WINDOW - 1, 2), weightsAt(WINDOW + 2, 2)];
  expect([none.turnover, next.turnover]).toEqual([
    null,
    expect.closeTo(sum(after.map((weight, i) => Math.abs(weight - before[i]))) / 2, 12),
  ]);
});

test("quantiles hold the mean forward return and the turnover of each fifth of the assets", () => {
  const tops = grid(1, ROWS - WINDOW + 1, (_, offset) => {
    const row = WINDOW - 1 + offset;
    const traded = where("predictions", { date: timeOf(row) }).filter(
      ({ asset }) => !Number.isNaN(rows[row][Number(asset.slice(1))]),
    );
    return traded
      .sort((a, b) => b.reversal - a.reversal)
      .slice(0, 4)
      .map(({ asset }) => Number(asset.slice(1)));
  })[0];
  const returns = tops
    .slice(0, -1)
    .map((top, offset) => mean(top.map((i) => rows[WINDOW + offset][i]).filter(Number.isFinite)));
  const entered = tops.slice(1).map((top, offset) => top.filter((i) => !tops[offset].includes(i)).length / 4);
  const [found] = where("quantiles", { signal: "reversal", horizon: 1, quantile: 5 });
  expect([found.mean_return, found.turnover]).toEqual([
    expect.closeTo(mean(returns), 10),
    expect.closeTo(mean(entered), 10),
  ]);
});

test("exclusions are counted by reason, and breakpoint assets alone set the size floor", async () => {
  const thin = market({ rows: 100, assets: 20 });
  thin.forEach((values, row) => {
    if (row < 30) values[0] = NaN;
    if (row >= 94) values[1] = NaN;
    values[2] *= 1e-4;
    values[3] = NaN;
  });
  const series = grid(1, 20, (_, i) => ({ first: 0, values: Float64Array.of(i === 4 ? NaN : i) }))[0];
  const caps = { ofRow: new Int32Array(100), series };
  const options = { window: 100, factors: 2, caps: "caps", sizeFloor: "50%" };
  const [all] = (await runOn(thin, options, { caps })).folds;
  expect(all).toMatchObject({
    n_low_coverage: 1,
    n_stale: 1,
    n_flat: 1,
    n_no_cap: 1,
    n_under_size_floor: 7,
    n_assets: 8,
  });
  const breakpointAssets = new Set([13, 15, 17].map(nameOf));
  const [large] = (await runOn(thin, { ...options, breakpointAssets: "list" }, { caps, breakpointAssets })).folds;
  expect(large).toMatchObject({ n_under_size_floor: 10, n_assets: 5 });
});
