import { Matrix } from "ml-matrix";
import { describe, expect, test } from "vitest";
import { limitsOf } from "../../shared/cloud/deployment.ts";
import { generalizedCorrelations } from "../../shared/index.ts";
import { allocate, scoped, vectorOf } from "../../shared/linalg/arena.ts";
import { Regressions } from "../../shared/linalg/cholesky.ts";
import { Dense } from "../../shared/linalg/dense.ts";
import { singles } from "../../shared/linalg/relu-layers.ts";
import { noise } from "../../shared/linalg/vector.ts";
import { alternate } from "../../shared/models/conditional/alternation.ts";
import { Network, sampleOf } from "../../shared/models/conditional/network.ts";
import { simulate } from "../../shared/panel/simulate.ts";
import { Random } from "../../shared/random.ts";
import { findings } from "../../shared/report/findings.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { preview } from "../../shared/workflow/plan.ts";
import { characteristicsOf, grid, inputsOf, runOn } from "../support/runs.ts";

/** Runs a job on a simulated market, with its characteristics if the method takes them. */
function runOnMarket({ returns, characteristics }, options) {
  const job = { window: 252, factors: 3, horizons: [1, 5], ...options };
  if (job.method === "pca") return runOn(returns, { ...job, noise: "none", step: 21 });
  return runOn(returns, { ...job, characteristics: "file" }, { characteristics: characteristicsOf(characteristics) });
}

const shape = { rows: 630, assets: 300, factors: 3, seed: 5 };
const total = ({ manifest }) => manifest.summary.rSquared.total;
const lastMap = ({ characteristic_loadings: rows }) =>
  [1, 2, 3].map((k) =>
    rows.filter((row) => row.as_of === rows.at(-1).as_of && row.component === k).map((row) => row.loading),
  );

describe("IPCA", async () => {
  const market = simulate({ ...shape, exposures: "linear", gaps: 0.02, churn: 0.1 });
  const result = await runOnMarket(market, { method: "ipca" });

  test("recovers the planted map, with orthonormal columns and descending factors", () => {
    // On c1 to c5 and the constant.
    const planted = [
      [1.5, 0.75, 0, 0, 0, 1],
      [0, 3, 1.5, 0, 0, 0],
      [0, 0, 3, 1.5, 0, 0],
    ];
    const map = lastMap(result);
    expect(Math.min(...generalizedCorrelations(map, planted))).toBeGreaterThan(0.99);
    expect(new Matrix(map).mmul(new Matrix(map).transpose()).sub(Matrix.eye(3)).norm()).toBeLessThan(1e-10);
    const [first, second, third] = result.components.slice(-3).map(({ variance }) => variance);
    expect(first > second && second > third).toBe(true);
    expect(result.folds.every(({ converged }) => converged)).toBe(true);
  });

  test("beats PCA out of sample when exposures move", async () => {
    expect(total(result)).toBeGreaterThan(total(await runOnMarket(market, { method: "pca" })) + 0.02);
  });

  test("fits the same with a copy of a characteristic", async () => {
    const characteristics = { ...market.characteristics, copy: market.characteristics.c1 };
    expect(total(await runOnMarket({ ...market, characteristics }, { method: "ipca" }))).toBeCloseTo(total(result), 8);
  });

  test("has factors with a diagonal second moment, and says when it stopped early", () =>
    scoped(() => {
      const regressions = new Regressions(60, 8);
      for (let row = 0; row < 60; row++) {
        regressions.push(new Dense(8, 12, noise(row, allocate(96))), noise(1000 + row, allocate(12)), 1);
      }
      const { factors, converged } = alternate(regressions, 2);
      const [first, across, , second] = factors.dots(factors).values;
      expect([converged, first > second, Math.abs(across) < 1e-10 * first]).toEqual([true, true, true]);
      expect(alternate(regressions, 2, 3).converged).toBe(false);
      const { summary } = result.manifest;
      expect(findings({ ...summary, folds: { ...summary.folds, unconverged: 2 } }).join()).toMatch(
        /not converge in 2 folds/,
      );
    }));
});

describe("the autoencoder", () => {
  test("beats IPCA when exposures are not linear, and its seeds differ", async () => {
    const market = simulate({ ...shape, exposures: "nonlinear" });
    const result = await runOnMarket(market, { method: "autoencoder", seeds: 3 });
    expect(total(result)).toBeGreaterThan(total(await runOnMarket(market, { method: "ipca" })) + 0.02);
    const bySeed = result.seeds.filter(({ horizon }) => horizon === 1).map((row) => row.total_r_squared);
    expect(new Set(bySeed).size).toBe(3);
    // Squared error is convex, so the mean forecast does no worse than the mean seed.
    expect(total(result)).toBeGreaterThanOrEqual(bySeed.reduce((a, b) => a + b) / 3);
  });

  test.each([[[6]], [[5, 3]]])("with layers of %j has the gradient that finite differences give", (hidden) =>
    scoped(() => {
      const [random, network] = [new Random(3), new Network(4, hidden, 2, 11)];
      const z = vectorOf(grid(4, 11, (field) => (field === 3 ? 1 : random.uniform() - 0.5)).flat());
      const sample = sampleOf(z, Float64Array.of(0.7, -1.1, 0.4, 0.9));
      sample.returns.set(noise(1, allocate(11)));
      const [parameters, gradient] = [network.initial(random), singles(network.size)];
      network.addGradient(parameters, sample, gradient);
      const largest = Math.max(...gradient.map(Math.abs));
      for (const [i, value] of parameters.entries()) {
        // A weight of a padding unit is 0, where the slope is one-sided.
        if (value === 0) continue;
        const [above, below] = [1e-3, -1e-3].map((step) => {
          parameters[i] = value + step;
          return network.forward(parameters, sample) / 2;
        });
        parameters[i] = value;
        expect(Math.abs((above - below) / 2e-3 - gradient[i])).toBeLessThan(2e-3 * largest);
      }
    }),
  );

  test("is refused by the plan where a task could not finish", async () => {
    const inputs = inputsOf(simulate({ ...shape, assets: 2000 }).returns);
    const job = parseJob({ panel: "p", method: "autoencoder", seeds: 100, hidden: [512, 512] });
    const limits = limitsOf({ plan: 4096, fit: 4096, reduce: 4096 });
    await expect(preview(new MemoryStore(), job, { inputs, limits })).rejects.toThrow(/would take about.*--seeds/);
  });
});

test.each(["ipca", "autoencoder"])("%s finds no significant IC in pure noise", async (method) => {
  const { returns } = simulate({ ...shape, rows: 900, assets: 120, factors: 0 });
  const { tests } = (await runOn(returns, { method, window: 252, factors: 3 })).manifest.summary;
  expect(tests.length).toBeGreaterThanOrEqual(9);
  expect(tests[0].adjustedP).toBeGreaterThan(0.05);
});
