import { group, sum } from "d3-array";
import { describe, expect, test } from "vitest";
import { columnsOf } from "../../shared/columns.ts";
import { simulate } from "../../shared/panel/simulate.ts";
import { Random } from "../../shared/random.ts";
import { History } from "../../shared/report/history.ts";
import { cumulative, monthlyMeans, rollingMean, thin } from "../../shared/report/series.ts";
import { verdictsOf } from "../../shared/report/verdicts.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { grid, market, runOn } from "../support/runs.ts";

async function reportOf(market, options) {
  const store = new MemoryStore();
  const { manifest } = await runOn(simulate({ seed: 1, ...market }).returns, { report: true, ...options }, { store });
  return manifest.report && new TextDecoder().decode(await store.read(manifest.report));
}

test("25 years of daily folds take under 2 MB", async () => {
  const page = await reportOf(
    { rows: 6804, assets: 30, factors: 4 },
    { factors: 10, noise: "none", tables: ["report"] },
  );
  expect(page).toContain("6,301 folds");
  expect(Buffer.byteLength(page)).toBeLessThan(2e6);
});

test.each([
  ["nothing kept", { factors: 0 }, { noise: "mp-robust", step: 50 }, "No fold kept a component"],
  ["one fold", { factors: 2 }, { window: "all" }, "nothing is out of sample"],
  ["IPCA", { factors: 2 }, { method: "ipca" }, "Characteristic loadings"],
  ["the autoencoder", { factors: 2 }, { method: "autoencoder", seeds: 2 }, "Across seeds"],
])("a run with %s gives a page that says so, and no broken figure", async (_, market, options, sentence) => {
  const page = await reportOf({ rows: 300, assets: 40, ...market }, { window: 100, ...options });
  expect(page).toContain(sentence);
  expect(page.replace(/<script>.*<\/script>|data-readings="[^"]*"/gs, "")).not.toMatch(
    /NaN|Infinity|undefined|\bnull\b/,
  );
});

test("the summary of tables that are written in many row groups agrees with their rows", async () => {
  const { returns } = simulate({ rows: 4000, assets: 30, factors: 4, seed: 1 });
  const { manifest, ...tables } = await runOn(returns, { window: 60, tables: ["components", "correlations"] });
  const { components, passing, proximate } = manifest.summary;
  const mean = (rows, figure) => expect.closeTo(rows.reduce((sum, row) => sum + figure(row), 0) / rows.length, 12);
  const isOver = (row) => Number(row.variance > row.noise_bound);
  expect(tables.components.length).toBeGreaterThan(2 ** 14);
  for (const summary of components) {
    const rows = tables.components.filter(({ component }) => component === summary.component);
    expect(summary).toMatchObject({
      kept: mean(rows, (row) => Number(row.kept)),
      overBound: mean(rows, isOver),
      varianceShare: mean(rows, (row) => row.variance_share),
    });
  }
  const counts = [...group(tables.components, (row) => +row.as_of).values()].map((rows) => sum(rows, isOver)).sort();
  expect(passing.bound).toBe(counts[(counts.length - 1) >> 1]);
  const cosines = tables.correlations.filter(({ comparison }) => comparison === "proximate");
  expect(proximate.squared).toEqual(mean(cosines, (row) => row.squared));
});

test("a history lines up the rows of any batches, and has a gap where there was none", () => {
  const columns = columnsOf({ as_of: "time", set: "text", rank: "int", value: "float" });
  const history = new History(columns, { within: "set", by: "rank", values: ["value"] }, ["a", "b"], 4);
  const batch = (...rows) => columns.map((_, column) => Float64Array.from(rows, (row) => row[column]));
  history.add(batch([10, 1, 1, 0.5], [10, 0, 1, 9]));
  history.add(batch([10, 1, 2, 0.25], [30, 1, 2, 0.75]));
  const series = history.series("value", Float64Array.of(10, 20, 30, 40), "b");
  expect([...series].map(([rank, values]) => [rank, ...values])).toEqual([
    [1, 0.5, NaN, NaN, NaN],
    [2, 0.25, NaN, 0.75, NaN],
  ]);
  expect(history.series("value", history.times, "absent").size).toBe(0);
});

test("derived series pass over gaps, and thinning keeps every spike", () => {
  const values = Float64Array.of(NaN, 1, NaN, 2, 3);
  expect([...cumulative(values)]).toEqual([NaN, 1, 1, 3, 6]);
  expect([...rollingMean(values, 2)]).toEqual([NaN, 1, 1, 2, 2.5]);
  const times = Float64Array.of(...[1, 2, 31, 32, 33].map((day) => Date.UTC(2020, 0, day)));
  expect(monthlyMeans(times, values).get(2020).slice(0, 3)).toEqual([1, 2.5, NaN]);
  const spiky = new Float64Array(1000).with(333, 9).with(334, -9);
  expect(thin(spiky, 10).flat()).toEqual(expect.arrayContaining([0, 333, 334, 999]));
});

describe("stability", () => {
  const tables = ["components", "correlations", "identities"];
  const answerOf = ({ manifest }) => verdictsOf(manifest.summary).find(({ topic }) => topic === "stable").answer;

  test("planted factors are stable, and components of pure noise are not", async () => {
    const options = { window: 252, factors: 2, noise: "none", step: 3, tables };
    for (const seed of [1, 2, 3]) {
      expect(answerOf(await runOn(market({ rows: 900, assets: 60, seed }), options))).toBe("Yes");
      expect(answerOf(await runOn(market({ rows: 900, assets: 60, factors: 0, seed }), options))).toBe("No");
    }
  });

  test("a component that turns into another over months is found, though no two neighbouring folds differ", async () => {
    const random = new Random(1);
    const loadings = grid(2, 60, () => random.normal());
    // The stronger of two factors turns, within their plane, by a right angle in 150 days.
    const rows = Array.from({ length: 700 }, (_, row) => {
      const angle = (Math.PI / 2) * Math.max(0, Math.min(1, (row - 300) / 150));
      const [strong, weak] = [0.02 * random.normal(), 0.006 * random.normal()];
      const moves = [
        strong * Math.cos(angle) - weak * Math.sin(angle),
        strong * Math.sin(angle) + weak * Math.cos(angle),
      ];
      return loadings[0].map(
        (first, asset) => first * moves[0] + loadings[1][asset] * moves[1] + 0.003 * random.normal(),
      );
    });
    const run = await runOn(rows, { window: 100, factors: 2, driftLag: 126, scale: "covariance", tables });
    expect(Math.min(...run.components.map(({ alignment }) => alignment ?? 1))).toBeGreaterThan(0.95);
    const furthest = run.identities.filter(({ component }) => component === 1).sort((a, b) => a.cosine - b.cosine)[0];
    expect([furthest.cosine < 0.5, furthest.closest]).toEqual([true, 2]);
    expect([run.manifest.summary.stability, answerOf(run)]).toMatchObject([{ held: 1, changing: [1, 2] }, "Partly"]);
  });
});
