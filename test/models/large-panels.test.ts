// From 160 assets on, folds after a task's first are iterated in single precision. One fold a task never is.
import { expect, test } from "vitest";
import { simulate } from "../../shared/panel/simulate.ts";
import { Random } from "../../shared/random.ts";
import { expectSameRows, grid, market, runOn } from "../support/runs.ts";

const tables = ["components", "factors", "loadings", "correlations", "pricing", "predictions"];

async function expectAsExact(data, options) {
  const job = { window: 150, factors: 3, tables, ...options };
  const [float32, exact] = [await runOn(data, job), await runOn(data, { ...job, foldsPerTask: 1 })];
  for (const name of tables) expectSameRows(float32[name], exact[name], name);
  return [float32, exact];
}

test.each([
  ["from the Gram matrix", 201, {}],
  ["from the rows", 900, { window: 149 }],
  ["with RP-PCA", 200, { method: "rp-pca", gamma: 100, scale: "covariance" }],
  ["among components of noise", 200, { factors: 8, noise: "none" }],
])("single precision stays within the tolerance %s", async (_, assets, options) => {
  const { returns } = simulate({ rows: 180, assets, factors: 3, seed: 2, gaps: 0.01, churn: 0.2 });
  const [float32, exact] = await expectAsExact(returns, options);
  expect(float32.loadings).not.toEqual(exact.loadings);
});

test("and while a return of 1e6 enters and leaves the window", async () => {
  const rows = market({ rows: 110, assets: 200, factors: 3 });
  rows[50][7] = 1e6;
  await expectAsExact(rows, { window: 40 });
});

test("duplicate assets still tie", async () => {
  const rows = market({ rows: 170, assets: 200, factors: 3 }).map((values) => [values[0], ...values]);
  const { predictions } = await runOn(rows, { window: 150, factors: 3, tables: ["predictions"] });
  const [first, second] = ["A0000", "A0001"].map((name) => predictions.filter(({ asset }) => asset === name));
  expect(first).toHaveLength(21);
  for (const [i, { momentum }] of first.entries()) expect(Math.abs(momentum - second[i].momentum)).toBeLessThan(1e-13);
});

test.each([0.3, 0.1, 0.01])("what is left of returns keeps its digits where noise is %f of a factor", async (noise) => {
  const random = new Random(3);
  const exposures = grid(200, 3, () => random.normal());
  const rows = grid(200, 3, (_, k) => random.normal() / (k + 1)).map((moves) =>
    exposures.map((own) => 0.01 * moves.reduce((sum, move, k) => sum + move * own[k], noise * random.normal())),
  );
  await expectAsExact(rows, {});
});
