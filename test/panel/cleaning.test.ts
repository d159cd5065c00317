import { describe, expect, test } from "vitest";
import { DAY, formatTime } from "../../shared/panel/panel.ts";
import { csvOf, market, nameOf, timeOf } from "../support/runs.ts";
import { csv, expectRefusal, file, load, near, omitted, plain, read } from "./helpers.ts";

/** Rows are days from Wednesday, 1 January 2020. */
const fileOf = (rows) => file(csvOf(rows));
const dateOf = (row) => formatTime(timeOf(row), false);
const isWeekend = (row) => row % 7 === 3 || row % 7 === 4;
const compounded = (...returns) => returns.reduce((growth, value) => growth * (1 + value), 1) - 1;
const pricesOf = (rows) => {
  const level = rows[0].map(() => 100);
  return rows.map((values) => {
    for (const [i, value] of values.entries()) level[i] *= 1 + value;
    return [...level];
  });
};

describe("filled values", () => {
  test("a price that is carried on is missing from its sixth zero, and counts again once it moves", async () => {
    const rows = market({ rows: 40, assets: 6 });
    for (let row = 10; row < 30; row++) rows[row][2] = 0;
    const inputs = await load(fileOf(rows));
    expect(plain(inputs.panel).A0002.slice(9, 31)).toEqual([
      rows[9][2],
      0,
      0,
      0,
      0,
      0,
      ...Array(15).fill(NaN),
      rows[30][2],
    ]);
    expect(inputs.account.omissions).toMatchObject([{ kind: "filled_values", count: 15, examples: ["A0002"] }]);
  });

  test("zeros stand on rows where most assets did not move, and a day on which none did is dropped", async () => {
    const rows = market({ rows: 30, assets: 6 });
    for (let row = 5; row < 20; row++) rows[row].fill(0, row === 8 ? 0 : 3);
    const inputs = await load(fileOf(rows));
    expect(inputs.account.omissions).toMatchObject([{ kind: "filled_rows", count: 1, examples: [dateOf(8)] }]);
    expect(plain(inputs.panel).A0005.filter((value) => value === 0)).toHaveLength(14);
  });
});

test.each([
  [3, 30],
  [4, 29],
])("a last row that lacks %i of 30 assets leaves %i rows", async (lacking, length) => {
  const rows = market({ rows: 30, assets: 30 });
  rows[29].fill(NaN, 0, lacking);
  const { panel, account } = await load(fileOf(rows));
  expect(panel.times).toHaveLength(length);
  expect(account.omissions).toMatchObject(length === 30 ? [] : [{ kind: "unfinished_rows", examples: [dateOf(29)] }]);
});

describe("when most assets stop for good", () => {
  const rows = market({ rows: 60, assets: 20 }).map((values, row) => (row < 30 ? values : values.fill(NaN, 6)));

  test("five days merge, and the later rows stand", async () => {
    const { dates, A0000 } = await read(fileOf(rows));
    expect(dates).toEqual([...rows.keys()].filter((row) => row < 30 || row >= 35).map(dateOf));
    expect(A0000.slice(30, 32)).toEqual(near([compounded(...rows.slice(30, 36).map(([first]) => first)), rows[36][0]]));
  });

  test("no month merges into another, though a lone date between two months is a stray", async () => {
    const lines = rows.map((values, row) => [
      formatTime(Date.UTC(2000, row + 1, 0), false),
      ...values.map((value) => value || ""),
    ]);
    const inputs = await load(csv(["date", ...rows[0].keys()].join(), ...lines, `2001-03-12,0.01${",".repeat(19)}`));
    expect([inputs.panel.times.length, omitted(inputs)]).toEqual([60, { stray_rows: 1 }]);
  });
});

describe("seven-day and five-day assets", () => {
  const all = market({ rows: 120, assets: 50 });
  const HOLIDAY = 47;
  const isShut = (row) => isWeekend(row) || row === HOLIDAY;
  const mixed = (rows, first) => rows.map((values, row) => (isShut(row) ? values.slice().fill(NaN, first) : values));

  test.each([
    ["returns", all],
    ["prices", pricesOf(all)],
  ])("as %s are all kept, on the dates that they share", async (values, rows) => {
    const { dates, ...columns } = await read(fileOf(mixed(rows, 30)), { values, from: dateOf(1) });
    expect(dates).toEqual([...all.keys()].filter((row) => row > 0 && !isShut(row)).map(dateOf));
    expect(Object.values(columns).flat()).not.toContain(NaN);
    expect(columns.A0000[2]).toBeCloseTo(compounded(all[3][0], all[4][0], all[5][0]), 14);
  });

  test("one five-day asset is enough, once its weekends cannot be chance", async () => {
    const { dates } = await read(fileOf(mixed(all, 49)));
    expect(dates.filter((date) => date > dateOf(42) && isWeekend((Date.parse(date) - timeOf(0)) / DAY))).toEqual([]);
  });

  test("later rows change no earlier one", async () => {
    const path = fileOf(mixed(all, 30));
    const whole = await read(path);
    for (const last of [2, 3, 5, 47, 48]) {
      const { dates, A0000 } = await read(path, { to: dateOf(last) });
      expect([dates, A0000]).toEqual([whole.dates, whole.A0000].map((list) => list.slice(0, dates.length)));
      expect(dates.at(-1)).toBe(whole.dates.findLast((date) => date <= dateOf(last)));
    }
  });

  test.each([0.01, 0.1, 0.3])(
    "gaps at random in %f of the cells make no calendar, nor does a weekly fund",
    async (gaps) => {
      const rows = market({ rows: 300, assets: 200, gaps });
      for (const [row, values] of rows.entries()) if (row % 7 !== 2) values.fill(NaN, 195);
      expect(omitted(await load(fileOf(rows))).unshared_rows).toBeUndefined();
    },
  );
});

describe("splits", () => {
  const rows = market({ rows: 40, assets: 5 });
  const adjusted = pricesOf(rows);
  const sharesAt = (row, asset) => (asset === 1 && row >= 20 ? 3 : 1);
  const long = (name, cell, isAdjusted = false) =>
    csv(
      `date,ticker,close,${name}`,
      ...adjusted.flatMap((prices, row) =>
        prices.map((price, i) =>
          [dateOf(row), nameOf(i), price / (isAdjusted ? 1 : sharesAt(row, i)), cell(row, i)].join(),
        ),
      ),
    );
  const ratio = (row, i) => sharesAt(row, i) / sharesAt(row - 1, i);

  test.each([
    ["adj_close", (row, i) => adjusted[row][i]],
    ["pct_chg", (row, i) => 100 * rows[row][i]],
    ["Change %", (row, i) => `${(100 * rows[row][i]).toFixed(14)}%`],
    ["return", (row, i) => Math.log1p(rows[row][i])],
    ["split_ratio", ratio],
    ["Stock Splits", (row, i) => (ratio(row, i) > 1 ? 3 : 0), true],
    ["adj_factor", sharesAt],
    ["CFACPR", (row, i) => 3 / sharesAt(row, i)],
  ])("are undone by a column %s", async (name, cell, isAdjusted) => {
    const { panel, account } = await load(long(name, cell, isAdjusted), { values: "prices", from: dateOf(1) });
    expect(plain(panel).A0001).toEqual(near(rows.slice(1).map((values) => values[1])));
    expect(account.warnings).toEqual([]);
  });

  test("are named if the file has no evidence, which a change in dollars is not", async () => {
    const { account } = await load(
      long("change", (row, i) => 37 * rows[row][i]),
      { values: "prices" },
    );
    expect(account.warnings).toEqual([expect.stringContaining(`"A0001" on ${dateOf(20)} (3:1)`)]);
  });

  test("are not seen in a crash that all assets share", async () => {
    const crashed = adjusted.map((prices, row) => prices.map((price) => price / (row < 20 ? 1 : 2)));
    expect((await load(fileOf(crashed), { values: "prices" })).account.warnings).toEqual([]);
  });
});

describe("a return under -100%", () => {
  const withCell = (value, times = 1) => {
    const rows = market({ rows: 30, assets: 4 }).map((values) => values.map((one) => one * times));
    rows[7][2] = value;
    return fileOf(rows);
  };

  test.each([
    [-66, "returns"],
    [-99, "returns"],
    [-99.99, "log"],
    [-9999, "percent"],
  ])("such as %f in %s is missing if it is a code", async (code, values) => {
    const inputs = await load(withCell(code, values === "percent" ? 100 : 1), { values });
    expect([plain(inputs.panel).A0002[7], omitted(inputs)]).toEqual([NaN, { missing_codes: 1 }]);
  });

  test("is otherwise refused with its place, while -66% and -100% are returns", async () => {
    await expectRefusal(load(withCell(-1.2)), '"A0002" on 2020-01-08 (-1.2)');
    await expectRefusal(load(withCell(-120, 100), { values: "percent" }), "(-120)");
    expect((await read(withCell(-66, 100), { values: "percent" })).A0002[7]).toBe(-0.66);
    expect((await read(withCell(-1))).A0002[7]).toBe(-1);
  });
});

describe("the unit of a side file", () => {
  const rows = market({ rows: 40, assets: 4 });
  const side = (times, rate, names = ["Mkt-RF", "RF"]) =>
    file(
      csvOf(
        rows.map(([first]) => [times * first, rate].slice(-names.length)),
        names,
      ),
    );
  const panels = { returns: fileOf(rows), percent: fileOf(rows.map((values) => values.map((value) => 100 * value))) };

  test.each([
    ["returns", 100, 0.001],
    ["returns", 1, 0.00001],
    ["percent", 100, 0.001],
    ["percent", 1, 0.00001],
  ])("beside a panel of %s is told by its factors, here times %i", async (values, times, rate) => {
    const inputs = await load(panels[values], { values, riskFree: side(times, rate), reference: side(times, rate) });
    expect(plain(inputs.panel).A0001).toEqual(near(rows.map((values) => values[1] - 0.00001)));
    expect([...inputs.reference.returns[0]]).toEqual(near(rows.map(([first]) => first)));
  });

  test.each([
    ["returns", 0.001, "percent"],
    ["percent", 0.00001, "decimal"],
  ])("is asked for if the panel has %s, and a lone rate of %f seems not to", async (values, rate, riskFreeUnit) => {
    const options = { values, riskFree: side(1, rate, ["RF"]) };
    await expectRefusal(load(panels[values], options), "--risk-free-unit");
    expect((await read(panels[values], { ...options, riskFreeUnit })).A0001[0]).toBeCloseTo(rows[0][1] - 0.00001, 14);
  });

  test("is percent if its cells say so", async () => {
    expect((await read(panels.returns, { riskFree: side(1, "0.001%", ["RF"]) })).A0001[0]).toBeCloseTo(
      rows[0][1] - 0.00001,
      14,
    );
  });
});
