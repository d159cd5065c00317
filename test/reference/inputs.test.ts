import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { splitJumps } from "../../shared/input/cleaning/split-jumps.ts";
import { loadPrices } from "../../shared/input/load-inputs.ts";
import { expectRefusal, load, omitted, plain, read } from "../panel/helpers.ts";

const data = (name) => join(import.meta.dirname, "../../../shared/data", name);

test.each([
  ["25_Portfolios_5x5.CSV", 25, "1926-07-31", "2019-02-28"],
  ["25_Portfolios_5x5_Daily_average_value_weighted_returns_daily.csv", 25, "1926-07-01", "2017-12-29"],
  ["25_Portfolios_ME_INV_5x5_daily.csv", 25, "1963-07-01", "2025-08-29"],
  ["49_Industry_Portfolios.csv", 49, "1926-07-31", "2026-02-28"],
  ["F-F_Research_Data_5_Factors_2x3_CSV.zip", 6, "1963-07-31", "2025-10-31"],
  ["F-F_Research_Data_5_Factors_2x3_daily.csv", 6, "1963-07-01", "2017-12-29"],
  ["F-F_Research_Data_Factors.CSV", 4, "1926-07-31", "2019-02-28"],
])("%s is read as downloaded, and only as percent", async (name, assets, first, last) => {
  const { dates, ...columns } = await read(data(`french/${name}`), { values: "percent" });
  expect([Object.keys(columns).length, dates[0], dates.at(-1)]).toEqual([assets, first, last]);
  expect(Object.values(columns).every((column) => column.every((value) => !(value < -0.99)))).toBe(true);
  await expectRefusal(load(data(`french/${name}`)), "--values percent");
});

test("French's factors and rate line up with his portfolios", async () => {
  const factors = data("french/F-F_Research_Data_5_Factors_2x3_CSV.zip");
  const options = { values: "percent", from: "1963-07-01", to: "2016-12-31" };
  const raw = await read(data("french/49_Industry_Portfolios.csv"), options);
  const inputs = await load(data("french/49_Industry_Portfolios.csv"), {
    ...options,
    riskFree: factors,
    reference: factors,
  });
  expect(plain(inputs.panel).Agric[0]).toBeCloseTo(raw.Agric[0] - 0.0027, 14);
  expect(inputs.reference.names).toEqual(["CMA", "HML", "Mkt-RF", "RMW", "SMB"]);
  expect(inputs.reference.returns[2][0]).toBeCloseTo(-0.0039, 14);
  expect(omitted(inputs).further_tables).toBe(7);
});

test("a file for each ticker gives the returns of the wide file", async () => {
  const { dates, ...columns } = await read(data("per_ticker"), { values: "prices", from: "2013-03-01" });
  const inputs = await load(data("sp500_prices.parquet"), { values: "prices", groups: data("sp500_sectors.csv") });
  const wide = plain(inputs.panel);
  expect(
    Object.keys(columns)
      .map((asset) => `${asset}.csv`)
      .sort(),
  ).toEqual(readdirSync(data("per_ticker")).sort());
  expect(dates).toEqual(wide.dates);
  for (const [asset, column] of Object.entries(columns)) {
    expect(column).toEqual(wide[asset].map((value) => (Number.isNaN(value) ? NaN : expect.closeTo(value, 4))));
  }
  expect(omitted(inputs).stray_rows).toBe(3);
  expect(inputs.groups.get("AA")).toBe("Materials");
});

test("the intraday panel splits into returns of trading hours alone", async () => {
  const { prices } = await loadPrices({ panel: data("intraday_prices.parquet"), to: "2026-03-06" });
  const { continuous, counts } = splitJumps(prices);
  const clocks = [...new Set(plain(continuous).dates.map((date) => date.slice(11, 16)))].sort();
  expect([clocks[0], clocks.at(-1), clocks.length]).toEqual(["09:35", "15:55", 77]);
  expect(counts.jumps / counts.returns).toBeGreaterThan(0.001);
  expect(counts.jumps / counts.returns).toBeLessThan(0.03);
});
