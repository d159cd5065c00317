import { describe, expect, test } from "vitest";
import { csv, day, expectRefusal, load, near, omitted, plain, read } from "./helpers.ts";

/** A wide file of assets A, B and C, a row a day. */
const daily = (...rows) => csv("date,A,B,C", ...rows.map((row, at) => `${day(at)},${row}`));
const many = (row) => daily(...Array.from({ length: 40 }, (_, at) => row(Math.sin(at + 1), at).join()));

describe("units", () => {
  test("percent has codes for missing values, and log returns become simple", async () => {
    const inputs = await load(daily("1,-99.99,2", "-999,3,4"), { values: "percent" });
    expect(plain(inputs.panel)).toMatchObject({ A: [0.01, NaN], B: [NaN, 0.03] });
    expect(omitted(inputs)).toEqual({ missing_codes: 2 });
    expect((await read(daily("0.1,0,0"), { values: "log" })).A).toEqual([Math.expm1(0.1)]);
  });

  test("a price bridges four missing rows, but not five", async () => {
    const inputs = await load(daily("1,1,1", ...["2,,", "1,,", "2,,", "1,,"], "2,2,", "1,2,2", "1,2,3"), {
      values: "prices",
      minRowCoverage: 0,
    });
    expect(plain(inputs.panel)).toMatchObject({ B: [NaN, NaN, NaN, NaN, 1, 0, 0], C: [...Array(6).fill(NaN), 0.5] });
    expect(omitted(inputs).prices_after_gaps).toBe(1);
  });

  test.each([
    ["percent", "returns", (x) => [x, -x, 2 * x], "--values percent"],
    ["percent", "log", (x) => [x, -x, 2 * x], "--values percent"],
    ["prices", "percent", (x) => [50 + x, 20 + x, 9 + x], "--values prices"],
    ["gross returns", "returns", (x) => [1 + x / 99, 1 - x / 99, 1], "--values prices"],
    ["returns", "prices", (x) => [x / 99, x / 50, x / 70], "--values"],
  ])("%s given as %s are refused", (_, values, row, mention) => expectRefusal(load(many(row), { values }), mention));

  test.each([
    ["a mean far above the spread", (x) => [1000 + x / 100, x / 50, -x / 70]],
    ["duplicate and constant assets", (x) => [x / 50, x / 50, 0.001]],
    ["mostly zeros", (x, at) => [at % 7 ? 0 : x / 9, at % 5 ? 0 : x / 9, 0]],
  ])("%s are read", async (_, row) => expect((await load(many(row))).panel.assets).toHaveLength(3));

  test("an implausible return is named and left as it is", async () => {
    const { panel, account } = await load(many((x, at) => [x / 50, at === 3 ? 1e6 : x / 60, x / 70]));
    expect(plain(panel).B[3]).toBe(1e6);
    expect(account.warnings).toEqual([expect.stringContaining('"B" on 2021-03-04 (1000000)')]);
  });
});

describe("stray rows", () => {
  test("their returns compound into the next row", async () => {
    const inputs = await load(daily("0.01,0.02,0.03", "0.1,,", "0.1,,", "0.1,0.02,0.03", "0.1,,"));
    expect(plain(inputs.panel)).toMatchObject({ dates: [day(0), day(3)], A: near([0.01, 0.331]), B: [0.02, 0.02] });
    expect(omitted(inputs).stray_rows).toBe(3);
  });

  test("their prices are passed over", async () => {
    expect((await read(daily("2,1,1", "9,,", "3,1,1"), { values: "prices" })).A).toEqual([0.5]);
  });

  test("a row is measured against the last 252 only", async () => {
    const thinAfter = async (count) => {
      const inputs = await load(daily("0.01,0.01,0.01", ...Array(count).fill("0.01,0.01,"), "0.01,,", "0.01,0.01,"));
      return omitted(inputs).stray_rows;
    };
    expect([await thinAfter(250), await thinAfter(251)]).toEqual([1, undefined]);
  });
});

describe("--from and --to", () => {
  test("the first return uses the price before --from, and nothing after --to is checked", async () => {
    const inputs = await load(daily("1,1,", "2,1,", "3,2,", "0,inf,1"), { values: "prices", from: day(1), to: day(2) });
    expect(plain(inputs.panel)).toEqual({ dates: [day(1), day(2)], A: [1, 0.5], B: [0, 1] });
    expect(omitted(inputs)).toEqual({ rows_before_from: 1, rows_after_to: 1, empty_assets: 1 });
  });

  test("--to takes in its whole day", async () => {
    const path = csv("date,A", "2021-03-01 23:59,0.1", "2021-03-02 00:00,0.1");
    expect((await read(path, { to: day(0) })).dates).toEqual(["2021-03-01T23:59:00"]);
  });

  test("an empty range and an impossible date are refused", async () => {
    await expectRefusal(load(daily("0.1,0.1,0.1"), { from: day(5) }), "--from 2021-03-06");
    await expectRefusal(load(daily("0.1,0.1,0.1"), { to: "2021-02-30" }), "--to", "2021-02-30");
  });
});
