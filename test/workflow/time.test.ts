import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Random } from "../../shared/random.ts";
import { inNaturalOrder } from "../../shared/report/sections/curve.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { preview } from "../../shared/workflow/plan.ts";
import { runHere } from "../support/run-here.ts";
import {
  csvOf,
  expectSameRows,
  expectSameTables,
  grid,
  inputsOf,
  market,
  panelOf,
  runOn,
  scratchFolder,
  tablesOf,
  timeOf,
} from "../support/runs.ts";

const folder = scratchFolder();
const dateOf = (time) => new Date(time).toISOString().slice(0, 10);
const weekdays = grid(1500, 1, (row) => timeOf(row))
  .flat()
  .filter((time) => new Date(time).getUTCDay() % 6);
const onWeekdays = (rows) => ({ ...panelOf(rows), times: Float64Array.from(weekdays.slice(0, rows.length)) });

function write(name, rows, names?, times = weekdays) {
  const lines = csvOf(rows, names)
    .split("\n")
    .map((line, at) => (at > 0 && line ? dateOf(times[at - 1]) + line.slice(10) : line));
  writeFileSync(join(folder, name), lines.join("\n"));
  return join(folder, name);
}

async function runFiles(job) {
  const store = new MemoryStore();
  const { manifest } = await runHere(store, job);
  return { store, manifest, ...(await tablesOf(store, manifest)) };
}

describe("a calendar step", () => {
  const rows = market({ rows: 700, assets: 14, gaps: 0.01 });
  const job = { window: 50, factors: 2 };

  test.each([
    ["week", ["2020-03-13", "2020-03-20", "2020-03-27"]],
    ["month", ["2020-03-31", "2020-04-30", "2020-05-29"]],
    ["quarter", ["2020-03-31", "2020-06-30", "2020-09-30"]],
    ["year", ["2020-12-31", "2021-12-31", "2022-09-06"]],
  ])("of a %s refits on each period's last row and on the panel's, and scores every row once", async (step, dates) => {
    const { folds, factors, loadings } = await runOn(onWeekdays(rows), { ...job, step, foldsPerTask: 4 });
    expect(folds.slice(0, 3).map(({ as_of }) => dateOf(as_of))).toEqual(dates);
    expect(folds.at(-1).as_of).toBe(weekdays[699]);
    const scored = factors.filter(({ component }) => component === 1).map(({ date }) => date);
    expect(scored).toEqual(weekdays.slice(weekdays.indexOf(folds[0].as_of) + 1, 700));
    const alone = await runOn(onWeekdays(rows), { ...job, step: 1000, firstFold: dates[1] });
    const sizes = (table) =>
      table.filter(({ as_of }) => dateOf(as_of) === dates[1]).map((row) => ({ size: Math.abs(row.loading_1) }));
    expectSameRows(sizes(loadings), sizes(alone.loadings), step);
  });

  test("keeps its tasks as the panel grows over a month's end", async () => {
    const [store, options] = [new MemoryStore(), { ...job, step: "month", foldsPerTask: 4 }];
    await runOn(onWeekdays(rows.slice(0, 692)), options, { store });
    for (let length = 693; length <= 700; length++)
      expect(
        (await runOn(onWeekdays(rows.slice(0, length)), options, { store })).manifest.tasks.computed,
      ).toBeLessThanOrEqual(2);
    expectSameTables(await runOn(onWeekdays(rows), options, { store }), await runOn(onWeekdays(rows), options));
  });
});

describe("an expanding window", () => {
  test.each([
    ["cross products", 20, { step: 1 }],
    ["gaps", 20, { step: 7, method: "rp-pca" }],
    ["single precision", 200, { step: 1 }],
    ["the rows themselves", 900, { step: 3 }],
  ])("gives each fold as if it were fitted alone on all earlier rows, with %s", async (name, assets, options) => {
    const rows = market({ rows: 82, assets, gaps: name === "gaps" ? 0.03 : 0 });
    const job = {
      factors: 2,
      tables: ["components", "factor_covariance", "folds", "risk"],
      riskFactors: 3,
      ...options,
    };
    const grown = await runOn(rows, { ...job, window: 40, expanding: true });
    const alone = await runOn(rows, { ...job, window: "all" });
    for (const table of ["folds", "components", "risk"]) {
      const want = alone[table].map(({ alignment, ...row }) => row);
      expectSameRows(grown[table].slice(-want.length), want, table, 1e-4);
    }
    expect(new Set(grown.folds.map((fold) => fold.train_start))).toEqual(new Set([timeOf(0)]));
  });

  test("reads each row a bounded number of times, however long the panel", async () => {
    const inputs = inputsOf(panelOf(grid(60_000, 3, () => 0.01)));
    const { tasks } = await preview(new MemoryStore(), parseJob({ panel: "p", factors: 1, expanding: true }), {
      inputs,
    });
    expect(tasks.reduce((rows, task) => rows + task.pace.window, 0) / 60_000).toBeLessThan(11);
  });
});

describe("--frequency", () => {
  const rows = market({ rows: 400, assets: 12, gaps: 0.02 });
  const factors = market({ rows: 400, assets: 2, seed: 4 });
  const rates = grid(400, 1, (row) => 1e-4 + 1e-7 * row);
  const byMonth = [
    ...Map.groupBy(weekdays.slice(0, 400).keys(), (row) => dateOf(weekdays[row]).slice(0, 7)).values(),
  ].slice(0, -1);
  const monthEnds = byMonth.map((own) => weekdays[own.at(-1)]);
  const monthly = (daily) =>
    byMonth.map((own) => daily[0].map((_, i) => own.reduce((value, row) => value * (1 + (daily[row][i] || 0)), 1) - 1));
  const job = { window: 10, factors: 2, noise: "none", tables: ["residuals", "correlations"] };

  test("gives what files compounded by hand do, whichever frequency the side files have", async () => {
    const slow = {
      riskFree: write("rf-m.csv", monthly(rates), ["RF"], monthEnds),
      reference: write("ref-m.csv", monthly(factors), undefined, monthEnds),
    };
    const fast = { riskFree: write("rf.csv", rates, ["RF"]), reference: write("ref.csv", factors) };
    const want = await runFiles({ ...job, ...slow, panel: write("monthly.csv", monthly(rows), undefined, monthEnds) });
    for (const sides of [fast, slow]) {
      const got = await runFiles({ ...job, ...sides, panel: write("daily.csv", rows), frequency: "month" });
      for (const table of job.tables) expectSameRows(got[table], want[table], table, 1e-9);
      expect(got.manifest.omissions.find(({ kind }) => kind === "unfinished_period").count).toBe(8);
    }
  });

  test.each([
    ["month", "2021-01-28", "2020-12-31"],
    ["month", "2021-01-29", "2021-01-29"],
    ["week", "2021-01-28", "2021-01-22"],
    ["week", "2021-01-31", "2021-01-29"],
  ])("%s, up to %s, ends on %s", async (frequency, to, last) => {
    const { manifest } = await runFiles({ ...job, panel: write("daily.csv", rows), frequency, to });
    expect(manifest.summary.panel).toMatchObject({ last, rowName: frequency });
  });

  test.each([
    [{ frequency: "month", step: "week" }, /--step week is finer than --frequency month/],
    [{ values: "levels", riskFree: "rf.csv" }, /--risk-free.*--values levels/],
    [{ values: "levels", tables: ["backtest"] }, /backtest.*needs returns, and --values levels/],
    [{ window: "all", expanding: true }, /--expanding.*--window all/],
  ])("%o is refused, by the names of both", async (options, message) => {
    await expect(runFiles({ ...job, panel: write("daily.csv", rows), ...options })).rejects.toThrow(message);
  });
});

describe("levels", () => {
  const names = ["3M", "6M", "1Y", "2Y", "3Y", "4Y", "5Y", "7Y", "10Y", "20Y", "30Y"];
  const random = new Random(2);
  const changes = Array.from({ length: 300 }, () => {
    const [level, slope, bend] = [5, 3, 2].map((size) => size * random.normal());
    return names.map((_, i) => level + slope * (i / 5 - 1) + bend * ((i / 5 - 1) ** 2 - 0.4) + 0.2 * random.normal());
  });
  const levels = changes.map((_, end) =>
    names.map((_, i) => changes.slice(0, end + 1).reduce((sum, row) => sum + row[i], 0)),
  );
  const panel = write("yields.csv", levels, names);

  test("are differenced and summed, and the report shows level, slope and curvature", async () => {
    const { store, manifest, residuals, quantiles } = await runFiles({
      panel,
      values: "levels",
      window: 200,
      step: 1000,
      horizons: [50],
      tables: ["+residuals"],
    });
    expect(residuals.find(({ asset }) => asset === "3M").return).toBeCloseTo(changes[201][0], 9);
    const ahead = grid(50, 11, (row, i) => levels[250 + row][i] - levels[200 + row][i]).flat();
    const [first] = quantiles;
    expect(first.mean_return - first.excess_return).toBeCloseTo(ahead.reduce((a, b) => a + b) / ahead.length, 8);
    expect(Object.keys(manifest.tables).filter((name) => /backtest|pricing|positions/.test(name))).toEqual([]);
    const page = new TextDecoder().decode(await store.read(manifest.report));
    expect(page).toMatch(/1: level.*2: slope.*3: curvature/s);
    expect(page).toContain("There is no backtest or pricing");
  });

  test("given as returns are refused, even as small decimals", async () => {
    const small = write(
      "decimals.csv",
      levels.map((row) => row.map((level) => level / 1e4)),
      names,
    );
    await expect(runFiles({ panel: small, window: 100 })).rejects.toThrow(/--values levels for yields/);
  });

  test.each([[names], [["1 Mo", "1.5 Month", "1 Yr", "10 Yr"]], [["DGS1MO", "DGS6MO", "DGS2", "DGS10"]]])(
    "%j are in their natural order",
    (assets) => {
      expect(inNaturalOrder(assets.toSorted().map((asset) => ({ asset }))).map(({ asset }) => asset)).toEqual(assets);
    },
  );
});
