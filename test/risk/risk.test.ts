import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { describe, expect, test } from "vitest";
import { Random } from "../../shared/random.ts";
import { findings } from "../../shared/report/findings.ts";
import { riskSettings } from "../../shared/risk/settings.ts";
import { grid, market, nameOf, runOn, timeOf } from "../support/runs.ts";

const total = (values) => values.reduce((a, b) => a + b, 0);
const rootMeanSquare = (values) => Math.sqrt(total(values.map((value) => value ** 2)) / values.length);
const exposuresOf = (row) =>
  Object.entries(row).flatMap(([name, value]) => (/^exposure/.test(name) && value !== null ? value : []));
const varianceOf = (row) => row.specific_variance + total(exposuresOf(row).map((value) => value ** 2));
const biasesOf = ({ risk_summary }) => Object.fromEntries(risk_summary.map(({ portfolio, bias }) => [portfolio, bias]));
const JOB = { window: 252, step: 21, factors: 1, tables: ["risk"] };

/** `loadingsOn(row)` is assets by factors, and factors have a variance of 1. */
function simulated(rows, loadingsOn, specific, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: rows }, (_, row) => {
    const loadings = loadingsOn(row);
    const moves = loadings[0].map(() => random.fatTailed());
    return loadings.map(
      (own, i) => total(own.map((loading, k) => loading * moves[k])) + specific[i] * random.fatTailed(),
    );
  });
}

const draws = new Random(7);
const stocks = (count) => grid(count, 3, (_, k) => (k ? 0.003 * draws.normal() : 0.01 + 0.003 * draws.normal()));
const steady = stocks(80);
const stockRisk = steady.map(() => 0.008 + 0.012 * draws.uniform());
const traits = Array.from({ length: 30 }, () => stocks(80));
/** Betas that are half a lasting trait, and half one that is drawn again every quarter. */
const drifting = (row) =>
  steady.map(([beta, ...rest], i) => [(beta + traits[Math.floor(row / 63)][i][0]) / 2, ...rest]);
const durations = Array.from({ length: 20 }, (_, i) => 0.1 + i / 14);
const assetClasses = [
  ...steady.slice(0, 40).map((own) => [...own, 0, 0]),
  ...durations.map((duration) => [-0.0008 * duration, 0, 0, 0.003 * duration, 0]),
  ...durations.map(() => [0.001 * draws.normal(), 0, 0, 0, 0.004 + 0.001 * draws.normal()]),
];
const classRisk = [
  ...stockRisk.slice(0, 40),
  ...durations.map((duration) => 0.0005 * duration),
  ...durations.map(() => 0.003),
];
const curve = Array.from({ length: 11 }, (_, i) => [0.0005, 0.0003 * (i / 5 - 1), 0.0002 * ((i / 5 - 1) ** 2 - 0.4)]);

const MARKETS = {
  "pure noise": simulated(1500, () => grid(60, 1, () => 0), Array(60).fill(0.01)),
  "steady betas": simulated(1500, () => steady, stockRisk),
  "drifting betas": simulated(1500, drifting, stockRisk),
  "stocks, bonds and currencies": simulated(1500, () => assetClasses, classRisk),
  "changes of yields": simulated(1500, () => curve, Array(11).fill(0.0001)),
};

describe("forecasts are calibrated out of sample", () => {
  test.each(Object.keys(MARKETS))("on %s", async (name) => {
    const result = await runOn(MARKETS[name], JOB);
    const { equal_weighted, random, minimum_variance } = biasesOf(result);
    expect(Math.abs(equal_weighted - 1)).toBeLessThan(0.1);
    expect(Math.abs(random - 1)).toBeLessThan(0.1);
    expect(Math.abs(minimum_variance - 1)).toBeLessThan(0.15);
    expect(findings(result.manifest.summary).join(" ")).toContain("The risk model is calibrated");
  });

  test("and say so when they are not", async () => {
    const surprising = MARKETS["steady betas"].map((values, row) =>
      values.map((value) => (row < 252 ? value : 3 * value)),
    );
    const { manifest } = await runOn(surprising, { ...JOB, step: 2000 });
    expect(findings(manifest.summary).join(" ")).toContain("The risk model understates");
  });

  test("for young listings, and for assets with gaps, each apart", async () => {
    const random = new Random(3);
    const listedOn = (i) => (i < 40 ? 0 : 250 + 28 * (i - 40));
    const hasGap = (i) => i < 8 && random.uniform() < 0.4;
    const rows = MARKETS["steady betas"].map((values, row) =>
      values.map((value, i) => (row < listedOn(i) || hasGap(i) ? NaN : value)),
    );
    const { risk } = await runOn(rows, { ...JOB, step: 7 });
    const groups = { newest: [], young: [], gappy: [], hedged: [] };
    for (const [asOf, fold] of Map.groupBy(risk, ({ as_of }) => as_of)) {
      const end = (asOf - timeOf(0)) / (timeOf(1) - timeOf(0));
      const old = fold.find(({ asset }) => asset === nameOf(20));
      for (const own of fold) {
        const i = Number(own.asset.slice(1));
        const age = end - listedOn(i);
        const group = i < 8 ? "gappy" : i >= 40 && age < 21 ? "newest" : i >= 40 && age < 200 && "young";
        const difference = exposuresOf(own).map((exposure, k) => (exposure - exposuresOf(old)[k]) ** 2);
        for (const values of group ? rows.slice(end + 1, end + 8).filter((values) => !Number.isNaN(values[i])) : []) {
          groups[group].push(values[i] / Math.sqrt(varianceOf(own)));
          groups.hedged.push(
            (values[i] - values[20]) / Math.sqrt(total(difference) + own.specific_variance + old.specific_variance),
          );
        }
      }
    }
    for (const [name, scores] of Object.entries(groups)) {
      expect(scores.length, name).toBeGreaterThan(500);
      expect(Math.abs(rootMeanSquare(scores) - 1), name).toBeLessThan(0.1);
    }
  });
});

test("the data sets the pull toward a beta of one: none that a bond would notice, and more where betas drift", async () => {
  const sharedIn = async (name) => {
    const { risk } = await runOn(MARKETS[name], JOB);
    return rootMeanSquare(risk.map((row) => exposuresOf(row).at(-1)));
  };
  expect(await sharedIn("drifting betas")).toBeGreaterThan(1.3 * (await sharedIn("steady betas")));
  expect(await sharedIn("stocks, bonds and currencies")).toBeLessThan(0.0001);
});

test("the minimum-variance portfolio comes near the best possible one", async () => {
  const loadings = new Matrix(steady);
  const truth = loadings.mmul(loadings.transpose()).add(Matrix.diag(stockRisk.map((risk) => risk ** 2)));
  const least = Math.sqrt(1 / new CholeskyDecomposition(truth).solve(Matrix.ones(80, 1)).sum());
  const { risk_summary } = await runOn(MARKETS["steady betas"], JOB);
  expect(risk_summary.at(-1).realized_volatility / least).toBeLessThan(1.15);
});

const base = market({ rows: 90, assets: 12 });
test.each([
  ["duplicate assets", base.map((values) => [...values, values[0], values[0], -values[1]]), 60],
  ["cash and a frozen asset", base.map((values) => [...values, 0.0001, 0]), 60],
  ["a window in which nothing moves", [...grid(60, 12, () => 0.001), ...base.slice(60)], 60],
  [
    "a wild row",
    base.with(
      50,
      base[50].map((value) => 50 * Math.abs(value)),
    ),
    60,
  ],
  ["a listing on the last row", base.map((values, row) => [...values, row === 89 ? 0 : NaN]), 60],
  ["two assets", base.map((values) => values.slice(0, 2)), 60],
  ["three rows", base, 3],
  ["more assets than rows", market({ rows: 90, assets: 150, gaps: 0.1 }), 30],
])(
  "every asset with a recent value has a row, and the matrix is positive definite, given %s",
  async (_, rows, window) => {
    const { risk } = await runOn(rows, { ...JOB, window, step: 90 - window });
    const today = risk.filter(({ as_of }) => as_of === timeOf(89));
    expect(today.map(({ asset }) => asset)).toEqual(rows[0].map((_, i) => nameOf(i)));
    expect(new Set(today.map((row) => exposuresOf(row).length)).size).toBe(1);
    expect(risk.filter((row) => !(row.specific_variance > 0 && Number.isFinite(varianceOf(row))))).toEqual([]);
  },
);

test("half-lives follow the frequency, factors follow the width, and all can be set", async () => {
  const every = (days, length) => Float64Array.from({ length }, (_, row) => timeOf(row * days));
  expect(riskSettings({}, every(365.25 / 252, 504), 500)).toEqual({
    factors: 24,
    volatilityHalfLife: 42,
    correlationHalfLife: 252,
  });
  expect(riskSettings({}, every(365.25 / 12, 120), 11)).toEqual({
    factors: 5,
    volatilityHalfLife: 12,
    correlationHalfLife: 72,
  });
  const calmer = MARKETS["steady betas"]
    .slice(0, 252)
    .map((values, row) => values.map((value) => (row < 230 ? value : value / 4)));
  const [quick, slow] = await Promise.all(
    [5, 500].map((riskHalfLife) => runOn(calmer, { ...JOB, riskFactors: 3, riskHalfLife })),
  );
  expect(Object.keys(quick.risk[0]).at(-1)).toBe("exposure_3");
  expect(varianceOf(quick.risk[0])).toBeLessThan(0.6 * varianceOf(slow.risk[0]));
});
