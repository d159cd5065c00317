import { describe, expect, test } from "vitest";
import { simulate } from "../../shared/panel/simulate.ts";
import { Random } from "../../shared/random.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { expectSameTables, grid, market, runOn } from "../support/runs.ts";

const keptOf = ({ components }) => components.filter(({ kept }) => kept).map(({ component }) => component);
const once = { window: "all", factors: 8, tables: ["folds", "components"] };

/** A market factor, and three weak ones. */
function dominated(seed, rows = 504, assets = 60) {
  const random = new Random(seed);
  const loadings = grid(assets, 4, (_, k) => (k === 0 ? 1 + 0.1 * random.normal() : 0.07 * random.normal()));
  return grid(rows, 4, () => 0.02 * random.normal()).map((moves) =>
    loadings.map((own) => own.reduce((sum, loading, k) => sum + loading * moves[k], 0.003 * random.normal())),
  );
}

test("beside a dominant factor the default keeps the weak ones, which the plain bound drops", async () => {
  for (const seed of [1, 2, 3]) {
    expect(keptOf(await runOn(dominated(seed), once))).toEqual([1, 2, 3, 4]);
    expect(keptOf(await runOn(dominated(seed), { ...once, noise: "mp" }))).toEqual([1]);
  }
});

test("on noise with shared volatility the default keeps next to nothing", async () => {
  let kept = 0;
  for (let seed = 0; seed < 40; seed++) {
    const { returns } = simulate({ rows: 504, assets: 100, factors: 0, seed, sharedVolatility: true });
    kept += Number(keptOf(await runOn(returns, once)).length > 0);
  }
  expect(kept).toBeLessThanOrEqual(2);
});

describe("a wild row", () => {
  const rows = market({ rows: 330, assets: 80, factors: 3, seed: 3 });
  const random = new Random(8);
  rows[200] = rows[200].map(() => 0.13 * random.normal());
  const job = { window: 300, factors: 5, scale: "covariance", driftLag: 5, tables: ["+residuals", "predictions"] };

  test("leaves a hole in the mask, in every table and in the summary", async () => {
    const store = new MemoryStore();
    const result = await runOn(rows, { ...job, report: true }, { store });
    const { summary, warnings, report } = result.manifest;
    expect(summary.components.map(({ kept }) => kept)).toEqual([1, 0, 1, 1, 0]);
    expect(summary.passing.robustBound).toBe(3);
    expect(warnings).toEqual([expect.stringContaining("2020-07-19 alone make a component in 31 folds")]);
    const named = (table, column) => [
      ...new Set(result[table].filter((row) => row[column] !== null).map((row) => row.component)),
    ];
    for (const [table, column] of [
      ["factors", "score"],
      ["factors", "proximate_return"],
      ["factors", "coverage"],
      ["proximate", "weight"],
      ["turnover", "turnover"],
      ["factor_covariance", "score_covariance"],
    ])
      expect(named(table, column), `${table}.${column}`).toEqual([1, 3, 4]);
    expect(result.loadings[0]).toMatchObject({ loading_2: null, loading_4: expect.any(Number) });
    expect(result.predictions[0]).toMatchObject({ premium_2: null, premium_4: expect.any(Number) });
    const page = Buffer.from(await store.read(report)).toString();
    expect(page).toContain("3 components are real");
    expect(page.replace(/<script>.*<\/script>|data-readings="[^"]*"/gs, "")).not.toMatch(/NaN|undefined/);
  });

  test("is dropped whatever the size of tasks and the tables asked for", async () => {
    const whole = await runOn(rows, job);
    expectSameTables(await runOn(rows, { ...job, foldsPerTask: 1 }), whole);
    const lone = await runOn(rows, { ...job, tables: ["factors"] });
    expect(lone.factors).toEqual(whole.factors);
    expect(lone.manifest.summary.passing).toEqual(whole.manifest.summary.passing);
  });
});
