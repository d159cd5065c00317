import { expect, test } from "vitest";
import { simulate } from "../../shared/panel/simulate.ts";
import { expectSameRows, expectSameTables, market, runOn } from "../support/runs.ts";

const { returns, sectors } = simulate({ rows: 290, assets: 64, factors: 4, seed: 2 });
const groups = new Map(returns.assets.slice(1).map((asset, i) => [asset, sectors[i + 1]]));
const run = (options) =>
  runOn(returns, { window: 250, step: 4, factors: 4, noise: "none", groups: "groups", ...options }, { groups });
const first = (rows, component?) =>
  rows.filter((row) => row.as_of === rows[0].as_of && (!component || row.component === component));
const total = (rows, figure) => rows.reduce((sum, row) => sum + figure(row), 0);
const closeness = ({ correlations }) => total(first(correlations), ({ squared }) => squared) / 4;

test("thresholding keeps the largest loadings at unit length, and the lasso shrinks the same assets by the next one", async () => {
  const [hard, soft] = [await run({ proximate: 6 }), await run({ proximate: 6, proximateMethod: "lasso" })];
  const sorted = first(hard.loadings).sort((a, b) => Math.abs(b.loading_2) - Math.abs(a.loading_2));
  for (const [result, shrink] of [
    [hard, 0],
    [soft, Math.abs(sorted[6].loading_2)],
  ]) {
    const want = new Map(
      sorted.slice(0, 6).map((row) => [row.asset, row.loading_2 - Math.sign(row.loading_2) * shrink]),
    );
    const held = first(result.proximate, 2);
    expect(held).toHaveLength(6);
    expect(held.map(({ loading }) => loading)).toEqual(
      held.map(({ asset }) => expect.closeTo(want.get(asset) / Math.hypot(...want.values()), 12)),
    );
    expect(total(held, ({ weight }) => Math.abs(weight))).toBeCloseTo(1, 12);
  }
});

test.each([{}, { proximateMethod: "lasso" }, { proximateMethod: "rotate", proximateMarket: true }])(
  "a target takes the smallest size that reaches it, with %o",
  async (options) => {
    const chosen = await run({ ...options, proximateTarget: 0.9, step: 100 });
    const size = first(chosen.proximate, 2).length;
    expect(size).toBeGreaterThan(2);
    expect(closeness(chosen)).toBeGreaterThanOrEqual(0.9);
    for (let proximate = 1; proximate < size; proximate++)
      expect(closeness(await run({ ...options, proximate, step: 100 }))).toBeLessThan(0.9);
  },
);

test("the market portfolio has equal positive weights in every fold", async () => {
  const { proximate } = await run({ proximateMarket: true });
  expect(proximate.filter(({ component }) => component === 1).map(({ weight }) => weight)).toEqual(
    Array(64 * 11).fill(expect.closeTo(1 / 64, 12)),
  );
});

test("rotated factors are sectors, and keep their order and sign across folds and tasks", async () => {
  const options = { proximate: 6, proximateMethod: "rotate" };
  const rotated = await run(options);
  const purity = [1, 2, 3, 4].map((k) => Math.max(...first(rotated.groups, k).map((row) => row.absolute_weight)));
  expect(purity.filter((share) => share > 0.8).length).toBeGreaterThanOrEqual(3);
  const changes = rotated.turnover.filter((row) => row.factor_set === "proximate" && row.turnover !== null);
  expect(Math.max(...changes.map(({ turnover }) => turnover))).toBeLessThan(0.5);
  expectSameTables(await run({ ...options, foldsPerTask: 1 }), rotated);
});

test("groups add up to the portfolio, with unlabelled assets on their own", async () => {
  const result = await run({ proximate: "100%" });
  const rows = first(result.groups, 2);
  expect(total(rows, (row) => row.absolute_weight)).toBeCloseTo(1, 12);
  expect(total(rows, (row) => row.net_weight)).toBeCloseTo(
    total(first(result.proximate, 2), (row) => row.weight),
    12,
  );
  expect(rows.find(({ group }) => group === "(unlabelled)").n_assets).toBe(1);
});

test("cutting first and rotating after spans what the cut does, with less overlap", async () => {
  // Two correlated sectors, whose first components are their sum and their difference.
  const noise = market({ rows: 120, assets: 30, factors: 0 });
  const moves = market({ rows: 120, assets: 3, factors: 0, seed: 2 });
  const rows = noise.map((values, row) => values.map((value, i) => value + moves[row][2] + 2 * moves[row][i % 2]));
  const [cut, rotated] = await Promise.all(
    ["threshold", "threshold-rotate"].map((proximateMethod) =>
      runOn(rows, { window: "all", factors: 2, noise: "none", proximate: 26, proximateMethod }),
    ),
  );
  expectSameRows(rotated.correlations, cut.correlations, "correlations");
  const overlapOf = ({ proximate }) =>
    [...Map.groupBy(proximate, ({ asset }) => asset).values()]
      .flatMap((own) => own.flatMap((a) => own.filter((b) => b !== a).map((b) => (a.loading * b.loading) ** 2)))
      .reduce((a, b) => a + b);
  expect(overlapOf(rotated)).toBeLessThan(0.3 * overlapOf(cut));
});
