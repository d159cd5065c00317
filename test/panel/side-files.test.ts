import { describe, expect, test } from "vitest";
import { readFields } from "../../shared/input/load-inputs.ts";
import { csv, day, expectRefusal, file, knownOf, load, near, omitted, plain } from "./helpers.ts";

const panelOn = (...dates) => csv("date,A,B,C", ...dates.map((date) => `${date},0.01,0.02,0.03`));
const week = [0, 1, 2, 3].map(day);
const daily = panelOn(...week);
const monthTurn = panelOn("2021-03-29", "2021-03-30", "2021-03-31", "2021-04-01");

/** What is known of one asset on each row. */
function known({ ofRow, series }, asset) {
  const { first, values } = series[asset];
  return Array.from(ofRow, (snapshot) => values[Math.min(snapshot - first, values.length - 1)] ?? NaN);
}

describe("caps and characteristics", () => {
  test("the last value dated on or before a row counts, asset by asset", async () => {
    const inputs = await load(daily, {
      caps: csv("date,A,B,X", `${day(1)},1,5,9`, `${day(2)},,6,9`, `${day(3)},3,,9`),
    });
    expect([0, 1, 2].map((asset) => known(inputs.caps, asset))).toEqual([
      [NaN, 1, 1, 3],
      [NaN, 5, 6, 6],
      Array(4).fill(NaN),
    ]);
    expect(omitted(inputs, "caps")).toEqual({ unknown_assets: 1, uncovered_assets: 1, uncovered_rows: 1 });
  });

  test.each([
    ["202102", "202103", [1, 1, 2, 2]],
    ["2021-02-01", "2021-03-01", [1, 1, 2, 2]],
    ["2021-02-26", "2021-03-30", [1, 2, 2, 2]],
  ])("a month dated %s against a daily panel", async (february, march, expected) => {
    const { caps } = await load(monthTurn, {
      caps: csv("date,ticker,price,mktcap", `${february},A,7,1`, `${march},A,7,2`),
    });
    expect(known(caps, 0)).toEqual(expected);
  });

  test("a date's value is not known to that day's bars", async () => {
    const bars = panelOn("2021-03-09 10:00", "2021-03-09 11:00", "2021-03-10 10:00", "2021-03-10 11:00");
    const { caps } = await load(bars, { caps: csv("date,A", "2021-03-08,1", "2021-03-09,2", "2021-03-10,3") });
    expect(known(caps, 0)).toEqual([1, 1, 2, 2]);
  });

  test("characteristics are each numeric column, known after the lag", async () => {
    const path = csv("date,asset,value,sector,beta", `${day(0)},A,1,Tech,5`, `${day(1)},A,,Tech,6`);
    const { characteristics } = await load(daily, { characteristics: path, characteristicsLag: 2 });
    expect(characteristics.fields).toEqual(["beta", "value"]);
    expect([0, 1].map((field) => knownOf(characteristics).map((row) => row[field][0]))).toEqual([
      [NaN, NaN, 5, 6],
      [NaN, NaN, 1, 1],
    ]);
  });

  test("caps from after the panel are refused by name", () =>
    expectRefusal(load(daily, { caps: file("date,A\n2022-01-10,1\n", "late.csv") }), "late.csv", "2022-01-10"));
});

describe("monthly files line up by month", () => {
  const spellings = [
    ["202101", "202102"],
    ["2021-01-01", "2021-02-01"],
    ["2021-01-29", "2021-02-26"],
  ];
  test.each(spellings.flatMap((own) => spellings.map((other) => [own, other])))("%j with %j", async (own, other) => {
    const side = csv("date,A,RF", `${other[0]},0.1,0.001`, `${other[1]},0.2,0.002`);
    const inputs = await load(panelOn(...own), { caps: side, reference: side, riskFree: side });
    expect(known(inputs.caps, 0)).toEqual([0.1, 0.2]);
    expect(inputs.reference).toEqual({ names: ["A"], returns: [Float64Array.of(0.1, 0.2)] });
    expect(plain(inputs.panel).A).toEqual(near([0.009, 0.008]));
  });
});

describe("reference factors and the risk-free rate", () => {
  const rates = (value, dates = week) =>
    file(["date,bill", ...dates.map((date) => `${date},${value}`)].join("\n"), "rates.csv");

  test("both are percent if the panel is", async () => {
    const inputs = await load(daily, {
      values: "percent",
      riskFree: rates(0.004),
      reference: rates(0.1, week.slice(1)),
    });
    expect(plain(inputs.panel).A).toEqual(near(Array(4).fill(0.00006)));
    expect([...inputs.reference.returns[0]]).toEqual([NaN, 0.001, 0.001, 0.001]);
    expect(omitted(inputs, "reference")).toEqual({ uncovered_rows: 1 });
  });

  test("factors called size and value are both factors", async () => {
    const { reference } = await load(daily, {
      reference: csv("date,size,value", ...week.map((date) => `${date},0.01,0.02`)),
    });
    expect(reference.names).toEqual(["size", "value"]);
  });

  test("their returns on a stray row go where the panel's do", async () => {
    const prices = csv("date,A,B,C", `${day(0)},1,1,1`, `${day(1)},1,1,2`, `${day(2)},1,,`, `${day(3)},1,1,1`);
    const inputs = await load(prices, { values: "prices", reference: rates(0.1), riskFree: rates(0.0001) });
    expect([...inputs.reference.returns[0]]).toEqual(near([0.1, 0.21]));
    expect(plain(inputs.panel).B).toEqual(near([-0.0001, -0.00020001]));
  });

  test.each([
    ["stops early", { riskFree: rates(0.0001, week.slice(0, 3)) }, "2021-03-04"],
    ["is monthly", { riskFree: rates(0.001, ["202102", "202103"]) }, "frequency"],
    ["is a yearly rate", { riskFree: rates(0.05) }, "yearly"],
    ["shares no date", { reference: rates(0.01, [day(9), day(10)]) }, "no date"],
    [
      "holds prices",
      {
        reference: rates(
          150,
          Array.from({ length: 20 }, (_, at) => day(at)),
        ),
      },
      "prices",
    ],
  ])("a file that %s is refused", (_, options, mention) => expectRefusal(load(daily, options), "rates.csv", mention));
});

describe("groups and lists of assets", () => {
  test.each(["ticker,name,sector\nA,a,Tech\nB,b,Oil\nC,c,\nX,x,Oil\n", "A;Tech\nB;Oil\n"])("%j", async (text) => {
    const { groups } = await load(daily, { groups: file(text) });
    expect(Object.fromEntries(groups)).toEqual({ A: "Tech", B: "Oil" });
  });

  test.each(["asset\nA\nC\n", "A\r\nC", ",ticker\n0,A\n1,C\n"])("%j", async (text) => {
    expect([...(await load(daily, { breakpointAssets: file(text) })).breakpointAssets]).toEqual(["A", "C"]);
  });

  test("two groups for one asset, or no shared asset, are refused", async () => {
    await expectRefusal(load(daily, { groups: csv("asset,group", "A,x", "A,y") }), '"A"', '"x", "y"');
    await expectRefusal(load(daily, { breakpointAssets: csv("asset", "X") }), "shares no asset");
  });
});

test("fields are read as written, and a wide file's one takes its name", async () => {
  const { fields, source } = await readFields(
    csv("date,asset,score,forward_return", `${day(0)},A,-99.99,`, `${day(1)},B,7,0.1`),
  );
  expect([...fields.keys()]).toEqual(["forward_return", "score"]);
  expect(plain(fields.get("score"))).toEqual({ dates: [day(0), day(1)], A: [-99.99, NaN], B: [NaN, 7] });
  expect(source.option).toBe("predictions");
  expect([...(await readFields(file("date,A,B\n2021-03-01,1,2\n", "alpha.csv"))).fields.keys()]).toEqual(["alpha"]);
});
