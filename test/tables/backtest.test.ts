import { describe, expect, test } from "vitest";
import { asSignals } from "../../shared/input/side-files/latest-values.ts";
import { Random } from "../../shared/random.ts";
import { findings } from "../../shared/report/findings.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import {
  characteristicsOf,
  expectSameRows,
  expectSameTables,
  grid,
  market,
  nameOf,
  panelOf,
  runOn,
  timeOf,
} from "../support/runs.ts";

const total = (values) => values.reduce((a, b) => a + b, 0);
const signalsOf = (columns) => ({
  signals: asSignals(
    characteristicsOf(Object.fromEntries(Object.entries(columns).map(([name, rows]) => [name, panelOf(rows)]))),
  ),
});
const only = (rows, strategy, horizon) => rows.filter((row) => row.strategy === strategy && row.horizon === horizon);

/** `signal` and `returns` are by asset. */
function rankWeights(signal, returns) {
  const ranked = signal.filter((value, i) => !Number.isNaN(value + returns[i]));
  const centred = signal.map((value, i) =>
    Number.isNaN(value + returns[i]) ? 0 : total(ranked.map((other) => Math.sign(value - other))),
  );
  const gross = total(centred.map(Math.abs));
  return centred.map((rank) => (ranked.length < 10 || gross === 0 ? 0 : rank / gross));
}

/** Row by row, with the weights held in an array. */
function simulated(returns, targetOn, { first, horizon, tradeLag, costBps }) {
  let held = returns[0].map(() => 0);
  return returns.slice(first + tradeLag).map((values, date) => {
    const gross_return = total(held.map((weight, i) => weight * (values[i] || 0)));
    held = held.map((weight, i) => (weight * (1 + (values[i] || 0))) / (1 + gross_return));
    const target = date % horizon === 0 ? targetOn(first + date) : held;
    const turnover = total(target.map((weight, i) => Math.abs(weight - held[i])));
    held = target;
    const net_return = gross_return - (turnover * costBps) / 1e4;
    return { date: timeOf(first + tradeLag + date), gross_return, turnover, net_return };
  });
}

const predicted = (predictions, name, row, assets) => {
  const own = new Map(predictions.filter(({ date }) => date === timeOf(row)).map((one) => [one.asset, one[name]]));
  return Array.from({ length: assets }, (_, i) => own.get(nameOf(i)) ?? NaN);
};

describe("the backtest", () => {
  // One asset is delisted with a loss of 60%, and one lists late.
  const rows = market({ rows: 160, assets: 16, gaps: 0.02 }).map((values, row) =>
    values.with(3, row > 90 ? NaN : row === 90 ? -0.6 : values[3]).with(7, row < 50 ? NaN : values[7]),
  );
  const job = { window: 40, factors: 2, horizons: [1, 4, 30], tables: ["+predictions"], minCoverage: 0.7 };

  test.each([
    { tradeLag: 1, costBps: 5, foldsPerTask: 1000 },
    { tradeLag: 0, costBps: 20, foldsPerTask: 1 },
    { tradeLag: 3, costBps: 0, foldsPerTask: 3, step: 5 },
  ])("equals a row-by-row simulation with %o", async (terms) => {
    const { backtest, predictions, positions } = await runOn(rows, { ...job, ...terms });
    for (const horizon of job.horizons) {
      for (const name of ["reversal", "premium"]) {
        const targetOn = (row) => rankWeights(predicted(predictions, name, row, 16), rows[row]);
        const want = simulated(rows, targetOn, { first: 39, horizon, ...terms });
        expectSameRows(only(backtest, name, horizon), want, `${name} ${horizon}`, 1e-12);
        const last = 159 - ((159 - 39) % horizon);
        const held = targetOn(last).map((weight, i) => ({ date: timeOf(last), asset: nameOf(i), weight }));
        expectSameRows(
          only(positions, name, horizon),
          held.filter(({ weight }) => weight),
          "positions",
          1e-12,
        );
      }
    }
  });

  test("is summed up by its own rows", async () => {
    const { backtest, backtest_summary } = await runOn(rows, job);
    const [own, [summary]] = [backtest, backtest_summary].map((table) => only(table, "reversal", 4));
    const meanOf = (column) => total(own.map((row) => row[column])) / own.length;
    const spread = Math.sqrt(total(own.map((row) => (row.net_return - meanOf("net_return")) ** 2)) / (own.length - 1));
    const values = own.map((_, end) => own.slice(0, end + 1).reduce((value, row) => value * (1 + row.net_return), 1));
    const want = {
      n_periods: 120,
      annual_return: 365.25 * meanOf("net_return"),
      annual_volatility: spread * Math.sqrt(365.25),
      sharpe_net: (meanOf("net_return") / spread) * Math.sqrt(365.25),
      annual_turnover: 365.25 * meanOf("turnover"),
      break_even_bps: (1e4 * meanOf("gross_return")) / meanOf("turnover"),
      max_drawdown: Math.max(...values.map((value, end) => 1 - value / Math.max(1, ...values.slice(0, end)))),
    };
    expectSameRows([summary], [want], "summary", 1e-10);
  });

  test("at another cost fits nothing, and at the break-even cost earns nothing", async () => {
    const store = new MemoryStore();
    const { backtest_summary } = await runOn(rows, job, { store });
    const { strategy, horizon, break_even_bps } = backtest_summary.find((row) => row.break_even_bps > 0);
    const again = await runOn(rows, { ...job, costBps: break_even_bps }, { store });
    expect(again.manifest.tasks.computed).toBe(0);
    expect(only(again.backtest_summary, strategy, horizon)[0].annual_return).toBeCloseTo(0, 12);
  });

  test("holds nothing after losing everything, until its next trade", async () => {
    const squeezed = market({ rows: 70, assets: 12 }).map((values, row) => (row === 45 ? values.with(0, 30) : values));
    const sides = signalsOf({ x: grid(70, 12, (_, i) => i) });
    const { backtest, backtest_summary } = await runOn(squeezed, { window: 40, factors: 1, horizons: [10] }, sides);
    const returns = only(backtest, "x", 10).map((row) => row.gross_return);
    expect(returns[5]).toBeLessThan(-1);
    expect(returns.slice(6, 11).map(Math.abs)).toEqual([0, 0, 0, 0, 0]);
    expect(only(backtest, "x", 10)[10].turnover).toBeCloseTo(1, 12);
    expect(only(backtest_summary, "x", 10)[0].max_drawdown).toBe(1);
  });

  test("trades the tangency portfolios that `pricing` describes", async () => {
    const clean = market({ rows: 101, assets: 16 });
    const options = { window: 100, step: 50, factors: 2, noise: "none", horizons: [5], proximate: 4 };
    const { positions, pricing } = await runOn(clean, options);
    for (const [strategy, set] of [
      ["tangency", "factors"],
      ["tangency_proximate", "proximate"],
    ]) {
      const held = only(positions, strategy, 5);
      const returns = clean
        .slice(0, 100)
        .map((values) => total(held.map(({ asset, weight }) => weight * values[Number(asset.slice(1))])));
      const mean = total(returns) / 100;
      const sharpe = mean / Math.sqrt(total(returns.map((value) => (value - mean) ** 2)) / 99);
      expect(total(held.map(({ weight }) => Math.abs(weight)))).toBeCloseTo(1, 12);
      expect(sharpe).toBeCloseTo(pricing.find((row) => row.factor_set === set && row.sample === "in").sharpe, 8);
    }
  });
});

describe("the verdict", () => {
  const claims = ({ manifest }) => /strategies pays? at/.test(findings(manifest.summary).join(" "));
  const job = { window: 60, step: 5, factors: 2, noise: "none", tables: ["backtest_summary"] };

  test("claims a paying strategy in at most 5% of unpredictable markets, at no cost", async () => {
    let count = 0;
    for (let seed = 1; seed <= 200; seed++)
      count += claims(await runOn(market({ rows: 300, assets: 20, factors: seed % 3, seed }), { ...job, costBps: 0 }));
    expect(count).toBeLessThanOrEqual(10);
  });

  test("finds a planted signal, unless it costs too much to trade", async () => {
    const random = new Random(5);
    const signal = grid(500, 30, () => random.normal());
    const rows = market({ rows: 500, assets: 30 }).map((values, row) =>
      values.map((value, i) => value + 0.002 * (signal[row - 2]?.[i] ?? 0)),
    );
    const [cheap, dear] = await Promise.all(
      [5, 50].map((costBps) => runOn(rows, { ...job, costBps }, signalsOf({ x: signal }))),
    );
    expect(findings(cheap.manifest.summary).join(" ")).toMatch(
      /pay at the 5% level.*strongest, x(_neutral)? traded every day.*breaks even at 1\d\.\d bp/,
    );
    expect([cheap, dear].map(claims)).toEqual([true, false]);
  });

  test.each(["ipca", "autoencoder"])("finds a planted premium in the tangency portfolio of %s", async (method) => {
    const random = new Random(8);
    const trait = Array.from({ length: 40 }, () => random.normal());
    const rows = Array.from({ length: 400 }, () => {
      const factor = 0.003 + 0.006 * random.normal();
      return trait.map((exposure) => exposure * factor + 0.01 * random.normal());
    });
    const characteristics = characteristicsOf({ trait: panelOf(rows.map(() => trait)) });
    const options = {
      method,
      window: 150,
      step: 125,
      factors: 1,
      characteristics: "file",
      ...(method === "ipca" ? {} : { seeds: 2 }),
    };
    const { backtest_summary } = await runOn(rows, options, { characteristics });
    expect(only(backtest_summary, "tangency", 5)[0].t).toBeGreaterThan(4);
  });
});

describe("a user's signals", () => {
  const random = new Random(2);
  const exposure = Array.from({ length: 40 }, () => random.normal());
  const fresh = grid(600, 40, () => random.normal());
  const rows = fresh.map((_, row) => {
    const factor = 0.004 + 0.012 * random.normal();
    return exposure.map((beta, i) => beta * factor + 0.001 * (fresh[row - 1]?.[i] ?? 0) + 0.006 * random.normal());
  });
  const columns = {
    disguised: grid(600, 40, (_, i) => 1e6 + exposure[i] + 0.3 * random.normal()),
    fresh,
    noise: grid(600, 40, (_, i) => (i % 7 ? random.normal() : NaN)),
  };
  const job = { window: 100, step: 10, factors: 2, horizons: [1] };

  test("are told apart: a new one, a known exposure in disguise, and noise", async () => {
    const { manifest } = await runOn(rows, job, signalsOf(columns));
    expect(findings(manifest.summary)).toContain(
      'Of your own signals, "fresh" predicts even net of the factors; "disguised" predicts, but is not shown to once ' +
        'the factors are taken out; "noise" is not shown to predict.',
    );
  });

  test("in their neutral form differ from the raw by a fit on the loadings, and are orthogonal to them", async () => {
    const { predictions, loadings } = await runOn(
      rows,
      { ...job, tables: ["predictions", "loadings"] },
      signalsOf(columns),
    );
    const fold = loadings.filter(({ as_of }) => as_of === timeOf(109));
    for (const name of Object.keys(columns)) {
      const [raw, neutral] = [name, `${name}_neutral`].map((column) => predicted(predictions, column, 113, 40));
      expect(raw).toEqual(columns[name][113]);
      expect(neutral.map(Number.isNaN)).toEqual(raw.map(Number.isNaN));
      const along = (other) => total(fold.map((asset, i) => asset.multiplier * neutral[i] * other(asset, i) || 0));
      const size = along(({ multiplier }, i) => multiplier * neutral[i]);
      expect(along(({ loading_1 }) => loading_1) / size).toBeCloseTo(0, 9);
      expect(along(({ multiplier }) => multiplier) / size).toBeCloseTo(0, 9);
      expect(along(({ multiplier }, i) => multiplier * raw[i]) / size).toBeCloseTo(1, 5);
    }
  });

  test("have nothing left to rank if they are a constant, or just an exposure", async () => {
    const { loadings } = await runOn(rows, { ...job, step: 1000, tables: ["loadings"] });
    const beta = loadings.map(({ loading_1, multiplier }) => loading_1 / multiplier);
    const sides = signalsOf({ beta: rows.map(() => beta), flat: grid(600, 40, () => 0.1) });
    const { ic_summary, positions } = await runOn(rows, { ...job, step: 1000 }, sides);
    const isOwn = (name) => /beta|flat/.test(name);
    expect(ic_summary.filter((row) => isOwn(row.signal) && row.n_periods > 0).map(({ signal }) => signal)).toEqual([
      "beta",
    ]);
    expect([...new Set(positions.map(({ strategy }) => strategy).filter(isOwn))]).toEqual(["beta"]);
  });

  test("cost one task when one date is corrected", async () => {
    const [store, options] = [new MemoryStore(), { ...job, foldsPerTask: 5 }];
    await runOn(rows, options, { store, ...signalsOf({ fresh }) });
    const corrected = signalsOf({ fresh: fresh.with(260, fresh[260].with(4, 9)) });
    expect((await runOn(rows, options, { store, ...corrected })).manifest.tasks).toEqual({
      total: 11,
      computed: 1,
      reused: 10,
    });
  });

  test("when corrected, change the turnover of a trade that comes many tasks later, in another batch", async () => {
    // A batch ends after 256 tasks. The trade of fold 240 stands until fold 270.
    const options = {
      window: 20,
      factors: 1,
      horizons: [30],
      foldsPerTask: 1,
      tables: ["backtest", "quantiles", "positions"],
    };
    const [store, days, date] = [new MemoryStore(), 300, 19 + 240];
    const [given, panel] = [fresh.slice(0, days), rows.slice(0, days)];
    const corrected = signalsOf({ fresh: given.with(date, given[date].toReversed()) });
    const before = await runOn(panel, options, { store, ...signalsOf({ fresh: given }) });
    const after = await runOn(panel, options, { store, ...corrected });
    expect(after.manifest.tasks.computed).toBe(1);
    const turnoverOf = ({ backtest }) =>
      only(backtest, "fresh", 30).find((row) => row.date === timeOf(date + 31)).turnover;
    expect(turnoverOf(after)).not.toBe(turnoverOf(before));
    expectSameTables(after, await runOn(panel, { ...options, foldsPerTask: 1000 }, corrected));
  });
});
