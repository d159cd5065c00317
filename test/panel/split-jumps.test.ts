import { expect, test } from "vitest";
import { splitJumps } from "../../shared/input/cleaning/split-jumps.ts";
import { loadPrices } from "../../shared/input/load-inputs.ts";
import { DAY } from "../../shared/panel/panel.ts";
import { csv, expectRefusal, plain } from "./helpers.ts";

const [DAYS, BARS, ASSETS] = [30, 40, ["A", "B", "C", "D"]];
const rowOf = (day, bar) => day * BARS + bar;

/** Prices three times as volatile at the open as later, with large moves overnight. `jumps` is by `asset@row`. */
function market(jumps = {}, seedAfter = Infinity) {
  const times = Float64Array.from(
    { length: DAYS * BARS },
    (_, row) => Math.floor(row / BARS) * DAY + 34_200_000 + (row % BARS) * 300_000,
  );
  const series = ASSETS.map((asset, at) => {
    let [state, price] = [12345 * (at + 1), 100];
    const uniform = () => {
      state = (state * 48271) % 2147483647;
      return state / 2147483647;
    };
    const values = times.map((_, row) => {
      if (row === seedAfter) state = 777 + at;
      const normal = Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
      price *= Math.exp(
        normal * (row % BARS === 0 ? 0.1 : row % BARS <= 3 ? 0.003 : 0.001) + (jumps[`${asset}@${row}`] ?? 0),
      );
      return price;
    });
    return { first: 0, values };
  });
  return { times, intraday: true, assets: ASSETS, series };
}

/** The split as `(part, asset, row of the prices) => return`; undefined where there is no such row. */
function lookUp(prices) {
  const split = splitJumps(prices);
  const parts = { continuous: plain(split.continuous), jumps: plain(split.jumps) };
  return (part, asset, row) => parts[part][asset][split[part].times.indexOf(prices.times[row])];
}

test("planted jumps are found, and few others", () => {
  const planted = Array.from({ length: 24 }, (_, at) => [
    ASSETS[at % 4],
    rowOf(at + 4, 10 + at),
    at % 2 ? 0.012 : -0.012,
  ]);
  const prices = market(Object.fromEntries(planted.map(([asset, row, size]) => [`${asset}@${row}`, size])));
  const at = lookUp(prices);
  for (const [asset, row, size] of planted) {
    expect(at("jumps", asset, row)).toBeCloseTo(size, 2);
    expect(at("continuous", asset, row)).toBe(0);
  }
  const { counts } = splitJumps(prices);
  expect(counts.returns).toBe((DAYS - 1) * (BARS - 1) * 4);
  expect(counts.jumps - planted.length).toBeLessThan(0.01 * counts.returns);
});

test("a volatile open is learnt, not taken for jumps", () => {
  const at = lookUp(market());
  const opens = ASSETS.flatMap((asset) =>
    Array.from({ length: 15 }, (_, day) => at("jumps", asset, rowOf(15 + day, 2))),
  );
  expect(opens.filter((value) => value !== 0).length).toBeLessThan(4);
});

test("the parts add up, without overnight returns, thin bars or invented values", () => {
  const prices = market();
  for (const { values } of prices.series.slice(1)) values[rowOf(9, 0)] = values[rowOf(9, BARS - 1)] = NaN;
  prices.series[1].values[rowOf(12, 20)] = NaN;
  const at = lookUp(prices);
  const { values } = prices.series[0];
  for (let row = rowOf(5, 1); row < rowOf(6, 0); row++) {
    expect(at("continuous", "A", row) + at("jumps", "A", row)).toBe(values[row] / values[row - 1] - 1);
  }
  for (const part of ["continuous", "jumps"]) {
    for (const row of [rowOf(6, 0), rowOf(9, 0), rowOf(9, 1), rowOf(9, BARS - 1)])
      expect(at(part, "A", row)).toBeUndefined();
    for (const bar of [20, 21]) expect(at(part, "B", rowOf(12, bar))).toBeNaN();
  }
  expect(splitJumps(prices).counts.outOfHoursBars).toBe(2);
});

test.each([rowOf(2, 5), rowOf(11, 0), rowOf(20, 33)])("nothing from row %d on changes what came before", (cut) => {
  const [whole, replaced] = [market(), market({ [`A@${cut}`]: 0.5 }, cut)];
  const series = whole.series.map(({ values }) => ({ first: 0, values: values.slice(0, cut) }));
  const early = splitJumps({ ...whole, times: whole.times.slice(0, cut), series });
  for (const prices of [whole, replaced]) {
    const found = Object.entries(plain(splitJumps(prices).jumps));
    expect(
      Object.fromEntries(found.map(([name, column]) => [name, column.slice(0, early.jumps.times.length)])),
    ).toEqual(plain(early.jumps));
  }
});

test("daily prices are refused", async () => {
  const loading = loadPrices({ panel: csv("date,A", "2021-03-01,1", "2021-03-02,2", "2021-03-03,3") });
  await expectRefusal(
    loading.then(({ prices }) => splitJumps(prices)),
    "intraday",
  );
});
