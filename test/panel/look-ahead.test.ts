import { describe, expect, test } from "vitest";
import { formatTime } from "../../shared/panel/panel.ts";
import { Random } from "../../shared/random.ts";
import { csvOf, market, nameOf, timeOf } from "../support/runs.ts";
import { csv, expectRefusal, file, load } from "./helpers.ts";

const rows = market({ rows: 800, assets: 30, gaps: 0.01 });
const panel = file(csvOf(rows));
const random = new Random(4);
const dateOf = (row) => formatTime(timeOf(row), false);
const monthEnds = [...rows.keys()].filter((row) => dateOf(row + 1).endsWith("-01"));
const returnOver = (from, to, asset) =>
  rows.slice(from, to + 1).reduce((growth, values) => growth * (1 + (values[asset] || 0)), 1) - 1;

/** A file with a harmless column, and `x` on the rows that `has` passes. */
const traits = (dated, x, has = () => true) =>
  csv(
    "date,asset,size,x",
    ...dated.flatMap((row, at) =>
      rows[0].map((_, i) => [dateOf(row), nameOf(i), random.normal(), has(row, i) ? x(row, i, at) : ""].join()),
    ),
  );
const daily = [...rows.keys()].slice(0, 400);
const nextMonth = (row, i, at) => returnOver(row + 1, monthEnds[at + 1] ?? row, i);

describe("a characteristic that is a later return", () => {
  test.each([
    ["the next day's", daily, (row, i) => returnOver(row + 1, row + 1, i)],
    ["the next week's, negated", daily, (row, i) => -returnOver(row + 1, row + 5, i)],
    ["that of the day after next", daily, (row, i) => returnOver(row + 2, row + 2, i)],
    ["the next half-year's", daily, (row, i) => returnOver(row + 1, row + 140, i)],
    ["the next month's, in excess and in percent", monthEnds, (row, i, at) => 100 * nextMonth(row, i, at) - row],
  ])("is refused: %s", (_, dated, x) =>
    expectRefusal(load(panel, { characteristics: traits(dated, x) }), '"x" is the'),
  );

  test("is refused under a lag that is too short, and read under one that makes it the past", async () => {
    const characteristics = traits(monthEnds, nextMonth);
    await expectRefusal(load(panel, { characteristics, characteristicsLag: 10 }), "holds the future");
    expect((await load(panel, { characteristics, characteristicsLag: 35 })).characteristics.fields).toEqual([
      "size",
      "x",
    ]);
  });

  test.each([
    ["the day's own return", (row, i) => returnOver(row, row, i)],
    ["a strong forecast", (row, i) => returnOver(row + 1, row + 1, i) + 0.02 * random.normal()],
  ])("is not seen in %s", async (_, x) => {
    expect((await load(panel, { characteristics: traits(daily, x) })).characteristics.fields).toEqual(["size", "x"]);
  });

  test("is not seen in a lasting trait that sets returns, as a bill's yield does", async () => {
    const bills = file(csvOf(rows.map((values) => values.map((value, i) => 1e-4 * i + value / 1000))));
    expect((await load(bills, { characteristics: traits(daily, (_, i) => i) })).characteristics.fields).toHaveLength(2);
  });
});

describe("quarterly characteristics", () => {
  const value = () => random.normal();

  test.each([
    [
      "at quarter ends",
      traits(
        monthEnds.filter((_, at) => at % 3 === 2),
        value,
      ),
    ],
    [
      "at fiscal quarter ends that differ by asset",
      traits(monthEnds, value, (row, i) => (monthEnds.indexOf(row) + i) % 3 === 0),
    ],
    ["by the first day of each year", traits([0, 366, 731], value)],
  ])("dated %s need a lag, which may be 0", async (_, characteristics) => {
    await expectRefusal(load(panel, { characteristics }), '"x"', "--characteristics-lag");
    expect((await load(panel, { characteristics, characteristicsLag: 0 })).characteristics.fields).toHaveLength(2);
  });

  test.each([
    ["dated by their filing", traits(daily, value, (row, i) => (row + 7 * i) % 91 === 0)],
    ["that are monthly after all", traits(monthEnds, value)],
  ])("%s need none", async (_, characteristics) => {
    expect((await load(panel, { characteristics })).characteristics.fields).toHaveLength(2);
  });
});
