import { expect, test } from "vitest";
import { select } from "../../shared/compare/selection.ts";
import { yearlyStability } from "../../shared/results/stability.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { expectSameRows, inputsOf, market, panelOf, runOn, timeOf } from "../support/runs.ts";

const rows = market({ rows: 260, assets: 20, factors: 3, gaps: 0.01 });
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const compared = (data, compare, options = {}, sides = {}) =>
  runOn(data, { step: 10, report: undefined, ...options, compare }, sides);
const firstFold = new Date(timeOf(99)).toISOString().slice(0, 10);

test("each job has the figures of a run of its own, on the dates after the longest window", async () => {
  const lists = { method: ["pca", "rp-pca"], window: [60, 100], gamma: [0, 50], factors: [1, 3], proximate: [3, 8] };
  const { comparison, manifest } = await compared(rows, lists);
  // Three settings of the method, each fitted in sample and on two windows.
  expect(manifest.tasks.total).toBe(9);
  expect(manifest.summary.jobs.length).toBe(12);
  const proximate = comparison.filter((row) => row.factor_set === "proximate");
  expect(proximate.length).toBe(36);
  for (const row of proximate) {
    const walk = row.window ? { window: row.window, step: 10, firstFold } : { window: "all" };
    const own = await runOn(rows, {
      ...walk,
      method: row.method,
      gamma: row.gamma ?? undefined,
      factors: row.factors,
      proximate: row.proximate,
      noise: "none",
    });
    const isFull = (other) =>
      other.factor_set === "factors" &&
      ["method", "window", "gamma", "factors"].every((key) => other[key] === row[key]);
    const priced = own.pricing.filter(({ sample }) => sample === row.sample);
    const want = priced.map(({ sharpe, rms_alpha }) => ({ sharpe, rms_alpha }));
    expectSameRows([comparison.find(isFull), row], want, "pricing");
    expect(row.correlation).toBeCloseTo(own.manifest.summary.proximate.correlation, 6);
    expect(comparison.find(isFull).left_out_r_squared ?? 0).toBeCloseTo(own.r_squared[0]?.total_left_out ?? 0, 6);
  }
});

test("the walk forward holds the job with the best record at each refit, and pays to change", async () => {
  const options = { window: 100, costBps: 3 };
  const { choices, manifest } = await compared(
    rows,
    { method: ["pca"], factors: [1, 2, 3], by: "reversal:2" },
    options,
  );
  const records = [];
  for (const factors of [1, 2, 3]) {
    const { backtest, backtest_summary } = await runOn(rows, {
      ...options,
      step: 10,
      factors,
      noise: "none",
      horizons: [2],
    });
    records.push(backtest.filter(({ strategy }) => strategy === "reversal").map((row) => row.net_return));
    expect(manifest.summary.jobs[factors - 1].value).toBeCloseTo(
      backtest_summary.find(({ strategy }) => strategy === "reversal").sharpe_net,
      6,
    );
  }
  const sharpe = (values) => mean(values) / Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)));
  const heldOn = (row) => {
    const known = 10 * Math.floor(Math.max(0, row - 1) / 10);
    const sharpes = records.map((record) => (known ? sharpe(record.slice(0, known)) : 0));
    return sharpes.indexOf(Math.max(...sharpes));
  };
  const want = records[0].map((_, row) => ({
    job: `pca, K = ${heldOn(row) + 1}`,
    gain: records[heldOn(row)][row] - (heldOn(row) === heldOn(row - 1) ? 0 : 6e-4),
  }));
  expectSameRows(choices, want, "choices");
  expect(manifest.summary.walkForward.switches).toBeGreaterThan(0);
});

test("on pure noise the best in hindsight looks good, and the walk forward does not", async () => {
  const summaries = [];
  for (let seed = 1; seed <= 40; seed++) {
    const lists = { method: ["pca"], window: [30, 45, 60], factors: [1, 2, 4, 7], by: "sharpe" };
    summaries.push((await compared(market({ rows: 300, assets: 16, factors: 0, seed }), lists)).manifest.summary);
  }
  const count = (passes) => summaries.filter(passes).length;
  expect(mean(summaries.map(({ best }) => best.t))).toBeGreaterThan(1.2);
  expect(Math.abs(mean(summaries.map(({ walkForward }) => walkForward.t)))).toBeLessThan(0.4);
  expect(count(({ best }) => best.p < 0.05)).toBeGreaterThanOrEqual(10);
  expect(count(({ best }) => best.adjustedP < 0.05)).toBeLessThanOrEqual(4);
  expect(count(({ walkForward }) => walkForward.p < 0.05)).toBeLessThanOrEqual(4);
});

test("the walk forward finds the planted number of factors, and a second comparison reuses the fits", async () => {
  const store = new MemoryStore();
  const lists = { method: ["pca"], window: [100], factors: [1, 2, 3, 6, 9] };
  const { summary } = (await compared(rows, lists, {}, { store })).manifest;
  expect(summary.best).toMatchObject({ job: "pca, K = 3", chosen: expect.toSatisfy((share) => share > 0.9) });
  expect(summary.walkForward.p).toBeLessThan(0.001);
  const again = await compared(rows, { ...lists, method: ["pca", "ipca"], by: "left-out" }, {}, { store });
  expect(again.manifest.tasks.reused).toBe(2);
});

test.each([
  [{ factors: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], window: [30, 40, 50, 60, 70], gamma: [1, 2, 3, 4] }, /over 200 jobs/],
  [{ window: [60, "wide"] }, /Each item of --window must be/],
  [{ window: [60, 400] }, /the window needs 400/],
  [{ method: ["ipca"], by: "sharpe" }, /--by sharpe.*--method ipca/],
  [{ window: [60], factors: [2, 4], by: "premium_3" }, /--by premium_3 is no measure of pca with 2 factors/],
])("%j is refused", async (lists, message) => {
  await expect(compared(rows, lists)).rejects.toThrow(message);
});

test("the stability table shows the year in which a factor changes, and none in noise", () => {
  const [before, quiet] = [1, 0].map((factors) => market({ rows: 1096, assets: 40, factors }));
  // The factor moves most assets for two years, and then the others.
  const changing = before.map((values, row) =>
    values.map((value, i) => (row < 731 === i < 30 ? value : quiet[row][i])),
  );
  const reference = { names: ["first"], returns: [Float64Array.from(changing, (values) => values[0])] };
  const job = parseJob({ panel: "p", factors: 2, noise: "none" });
  const steady = yearlyStability({ ...job, factors: 1 }, inputsOf(panelOf(before)));
  expect(steady.map(({ year, rows, wholeSample }) => [year, rows, wholeSample[0] > 0.999])).toEqual([
    [2020, 366, true],
    [2021, 365, true],
    [2022, 365, true],
  ]);
  const changed = yearlyStability({ ...job, factors: 1 }, inputsOf(panelOf(changing), { reference }));
  expect(changed.map(({ wholeSample }) => wholeSample[0] > 0.99)).toEqual([true, true, false]);
  const noise = yearlyStability(job, inputsOf(panelOf(market({ rows: 1096, assets: 200, factors: 0 })), { reference }));
  expect(Math.max(...noise.map((year) => year.reference[0]))).toBeLessThan(0.2);
});

test.each(["rotate", "threshold-rotate", "lasso"])(
  "proximate factors made by %s are compared too",
  async (proximateMethod) => {
    const { comparison } = await compared(
      rows,
      { method: ["pca"], window: [100], factors: [2, 3] },
      { proximateMethod },
    );
    const { pricing } = await runOn(rows, { window: 100, step: 10, factors: 2, noise: "none", proximateMethod });
    const isOwn = (row) => row.factor_set === "proximate" && row.sample === "out";
    expect(comparison.find(isOwn).sharpe).toBeCloseTo(pricing.find(isOwn).sharpe, 6);
  },
);

test("rounding never decides between jobs that keep the same components", async () => {
  const one = market({ rows: 200, assets: 200, factors: 1 });
  const lists = { method: ["pca"], window: [60], factors: [1, 3], by: "tangency" };
  const { summary } = (await compared(one, lists, { step: 1, noise: "mp-robust", scale: "covariance" })).manifest;
  expect(summary.jobs[1].value).toBeCloseTo(summary.jobs[0].value, 5);
  expect([summary.walkForward.switches, summary.best.job]).toEqual([0, "pca, K = 1"]);
  const record = (gain) => ({ name: `${gain}`, refits: [0, 4], gains: Float64Array.of(0.01, -0.02, gain, 0.01, 0.02) });
  const terms = { rowsPerYear: 252, lag: 0, switchCost: 0.001 };
  expect([...select([record(0.03), record(0.03 + 1e-12)], terms).held]).toEqual([0, 0, 0, 0, 0]);
  expect([...select([record(0.03), record(0.031)], terms).held]).toEqual([0, 0, 0, 0, 1]);
});
