import * as fc from "fast-check";
import { Matrix } from "ml-matrix";
import { describe, expect, test } from "vitest";
import { simulate } from "../../shared/panel/simulate.ts";
import { Random } from "../../shared/random.ts";
import { descendingEigenvalues, scaledWindow } from "../support/dense-oracle.ts";
import { grid, market, nameOf, runOn, timeOf } from "../support/runs.ts";

/** Holds every fold against a dense decomposition of its own window. */
async function expectExact(rows, options) {
  const result = await runOn(rows, { noise: "none", factors: 3, ...options });
  const { window, factors, scale } = result.manifest.job;
  for (const { as_of, n_kept, n_assets } of result.folds.filter((fold) => fold.n_kept > 0)) {
    const end = (as_of - timeOf(0)) / (timeOf(1) - timeOf(0));
    const loadings = result.loadings.filter((row) => row.as_of === as_of);
    expect(loadings.length).toBe(n_assets);
    const z = scaledWindow(
      rows.slice(end + 1 - window, end + 1),
      loadings.map(({ asset }) => Number(asset.slice(1))),
      scale,
    );
    const covariance = z
      .transpose()
      .mmul(z)
      .div(window - 1);
    const want = descendingEigenvalues(covariance);
    const variances = result.components.filter((row) => row.as_of === as_of).map(({ variance }) => variance);
    for (let k = 0; k < factors; k++) expect(Math.abs(variances[k] - want[k])).toBeLessThan(1e-9 * want[0]);
    const v = new Matrix(grid(n_kept, n_assets, (k, i) => loadings[i][`loading_${k + 1}`]));
    expect(v.mmul(v.transpose()).sub(Matrix.eye(n_kept)).norm()).toBeLessThan(1e-9);
    expect(
      v
        .mmul(covariance)
        .sub(Matrix.diag(variances.slice(0, n_kept)).mmul(v))
        .norm(),
    ).toBeLessThan(1e-7 * want[0]);
  }
  return result;
}

const keptCounts = ({ folds }) => [...new Set(folds.map(({ n_kept }) => n_kept))];

test("loadings are orthonormal and satisfy the eigen equation, with gaps, entries and exits", async () => {
  const shape = fc.record({
    assets: fc.integer({ min: 8, max: 45 }),
    window: fc.integer({ min: 12, max: 50 }),
    step: fc.constantFrom(1, 1, 2, 7, 30),
    gaps: fc.constantFrom(0, 0.01, 0.08),
    scale: fc.constantFrom("correlation", "covariance"),
    seed: fc.nat(),
  });
  const property = fc.property(shape, async ({ assets, gaps, seed, ...options }) => {
    const rows = market({ rows: options.window + 60, assets, gaps, seed });
    for (const [row, values] of rows.entries()) {
      if (row < 15) values[1] = NaN;
      if (row > options.window + 10) values[2] = NaN;
    }
    const { folds } = await expectExact(rows, {
      ...options,
      minCoverage: 0.8,
      tables: ["folds", "components", "loadings"],
    });
    expect(folds.some(({ n_kept }) => n_kept === 3)).toBe(true);
  });
  await fc.assert(property, { seed: 3, numRuns: 25 });
});

describe("hard panels", () => {
  test("an exactly repeated top eigenvalue", async () => {
    // Waves of different frequencies are orthogonal over any whole period, so the two blocks are mirror images.
    const wave = (frequency, row) => 0.01 * Math.cos((2 * Math.PI * frequency * row) / 64);
    const rows = grid(100, 20, (row, i) => 2 * wave(i < 10 ? 1 : 2, row) + (1 + (i % 10) / 10) * wave(3 + i, row));
    const { components } = await expectExact(rows, { window: 64 });
    expect(components).toHaveLength(37 * 3);
    for (let at = 0; at < components.length; at += 3)
      expect(components[at].variance).toBeCloseTo(components[at + 1].variance, 10);
  });

  test("duplicate assets get equal loadings, and tie in every signal", async () => {
    const rows = market({ rows: 70, assets: 15 }).map((row) => [...row, ...row]);
    const [twice, once] = [
      await expectExact(rows, { window: 50 }),
      await runOn(
        rows.map((row) => row.slice(15)),
        { window: 50, factors: 3, noise: "none" },
      ),
    ];
    expect(twice.loadings[0].loading_3).toBeCloseTo(twice.loadings[15].loading_3, 12);
    expect(twice.ic.map(({ ic }) => ic)).toEqual(once.ic.map(({ ic }) => expect.closeTo(ic, 12)));
  });

  test("more assets than rows, and far fewer", async () => {
    expect(keptCounts(await expectExact(market({ rows: 30, assets: 120, gaps: 0.01 }), { window: 20 }))).toEqual([3]);
    expect(keptCounts(await expectExact(market({ rows: 620, assets: 4 }), { window: 600 }))).toEqual([3]);
  });

  test("rank under K keeps only what is there, and ranks no rounding noise", async () => {
    const rows = market({ rows: 60, assets: 2 }).map(
      ([a, b]) => grid(1, 14, (_, i) => a * (1 + i) + b * Math.sin(i))[0],
    );
    const result = await expectExact(rows, { window: 40, factors: 4 });
    expect(keptCounts(result)).toEqual([2]);
    expect(new Set(result.ic.filter(({ signal }) => signal === "reversal").map(({ ic }) => ic))).toEqual(
      new Set([null]),
    );
  });

  test("a return of 1e6 leaves no trace once it has left the window", async () => {
    for (const scale of ["correlation", "covariance"]) {
      const rows = market({ rows: 130, assets: 12, gaps: 0.01 });
      rows[50][3] = 1e6;
      await expectExact(rows, { window: 40, scale });
    }
  });

  test("a mean 1e5 times the spread", async () => {
    const rows = market({ rows: 90, assets: 12, gaps: 0.02 }).map((row) => row.map((value) => 1 + value / 1000));
    await expectExact(rows, { window: 40, minCoverage: 0.8 });
  });

  test("an asset that is constant for one stretch is out for just that stretch", async () => {
    const rows = market({ rows: 130, assets: 12 });
    for (let row = 40; row < 90; row++) rows[row][5] = 0.0007;
    const { folds } = await expectExact(rows, { window: 30 });
    const without = folds.filter(({ n_flat, n_assets }) => n_flat === 1 && n_assets === 11).map(({ as_of }) => as_of);
    expect(without).toEqual(grid(1, 21, (_, i) => timeOf(69 + i))[0]);
  });

  test("a fold with too few assets keeps nothing, and signs carry over it", async () => {
    const rows = market({ rows: 150, assets: 12 });
    for (let row = 60; row < 70; row++) rows[row].fill(NaN, 2);
    const { folds, components, factors } = await expectExact(rows, { window: 30, foldsPerTask: 7 });
    const thin = folds.filter(({ n_assets }) => n_assets === 2);
    expect(thin.length).toBeGreaterThan(20);
    expect(thin.every(({ n_kept, n_low_coverage }) => n_kept === 0 && n_low_coverage === 10)).toBe(true);
    expect(factors.filter(({ as_of }) => as_of === thin[0].as_of).map(({ score }) => score)).toEqual([
      null,
      null,
      null,
    ]);
    expect(components.find(({ as_of }) => as_of > thin.at(-1).as_of).alignment).toBeGreaterThan(0.9);
  });

  test("tied predictions have no IC", async () => {
    // Every asset has the same mean, spread and loading over any whole period.
    const wave = (frequency, row) => 0.01 * Math.cos((2 * Math.PI * frequency * row) / 64);
    const { ic } = await runOn(
      grid(90, 12, (row, i) => 0.001 + 2 * wave(1, row) + wave(2 + i, row)),
      { window: 64, factors: 1 },
    );
    const tied = ic.filter(({ signal }) => signal !== "reversal");
    expect(tied.length).toBeGreaterThan(100);
    expect(tied.every((row) => row.ic === null && row.n_obs === 12)).toBe(true);
  });
});

describe("noise", () => {
  const share = (rows, test) => rows.filter(test).length / rows.length;

  test("pure noise keeps next to nothing, and the variances are still right", async () => {
    const rows = market({ rows: 1500, assets: 40, factors: 0 });
    const { folds, components } = await runOn(rows, { window: 100, step: 4, factors: 3 });
    expect(share(folds, ({ n_kept }) => n_kept === 0)).toBeGreaterThan(0.9);
    for (let fold = 0; fold < 60; fold++) {
      const z = scaledWindow(rows.slice(4 * fold, 4 * fold + 100), [...rows[0].keys()]);
      const want = descendingEigenvalues(z.transpose().mmul(z).div(99));
      for (let k = 0; k < 3; k++) expect(components[3 * fold + k].variance / want[k]).toBeCloseTo(1, 3);
    }
  });

  test("shared volatility fools the plain bound, and not the robust one", async () => {
    const options = { window: 504, step: 252, factors: 8, tables: ["components"] };
    for (const factors of [0, 3]) {
      const { returns } = simulate({ rows: 3000, assets: 200, factors, seed: 5, sharedVolatility: true });
      const { passing } = (await runOn(returns, options)).manifest.summary;
      expect(passing.bound).toBeGreaterThanOrEqual(3);
      expect(passing.robustBound).toBe(factors);
    }
    const { returns } = simulate({ rows: 504, assets: 200, factors: 0, seed: 5, sharedVolatility: true });
    expect(keptCounts(await runOn(returns, { factors: 8, noise: "mp-robust" }))).toEqual([0]);
  });

  test("one asset that sets the bound is pointed out", async () => {
    const rows = market({ rows: 260, assets: 12 });
    const random = new Random(2);
    for (const row of rows) row[7] = 0.2 * random.normal();
    const { manifest } = await runOn(rows, { window: 250, scale: "covariance" });
    expect(manifest.warnings).toEqual([expect.stringContaining(`${nameOf(7)} alone sets the noise bound in 11 folds`)]);
  });
});
