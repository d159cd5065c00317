import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { openResult } from "../../shared/library/open-result.ts";
import { factorfold } from "../support/cli.ts";
import { csvOf, market, nameOf, scratchFolder } from "../support/runs.ts";

const folder = scratchFolder();
const write = (name, text) => writeFileSync(join(folder, name), text);
const [A, B, C] = [0, 1, 2].map(nameOf);
const total = (values) => values.reduce((a, b) => a + b, 0);
const riskOf = async (words) => JSON.parse((await factorfold(`risk out ${words} --json`, folder)).stdout);

beforeAll(async () => {
  write("returns.csv", csvOf(market({ rows: 420, assets: 90 })));
  write("weights.csv", `asset,weight\n${A},0.5\n${B},0.75\n${C},-0.25\n`);
  await factorfold("run returns.csv --window 100 --tables +risk --out out", folder);
});

test.each([undefined, "2020-04-09", "2020-08-15", "2030-01-01"])(
  "the forecast as of %s is that of the table's rows",
  async (asOf) => {
    const result = await openResult(join(folder, "out"));
    const date = Math.min(Date.parse(asOf ?? "2030"), Date.parse("2021-02-23"));
    const rows = (await result.table("risk"))
      .toArray()
      .filter((row) => row.as_of === date)
      .slice(0, 3)
      .map((row) => row.toArray());
    const want = rows.map((a, i) =>
      rows.map((b, j) => total(a.slice(3).map((value, k) => value * b[k + 3])) + (i === j ? a[2] : 0)),
    );
    const model = await result.risk(asOf);
    expect(model.assets.length).toBe(90);
    expect(model.covariance([A, B, C])).toEqual(want.map((row) => row.map((value) => expect.closeTo(value, 15))));

    const weights = [0.5, 0.75, -0.25];
    const parts = want.map((row, i) => weights[i] * total(row.map((value, j) => value * weights[j])));
    const risk = await riskOf(`weights.csv ${asOf ? `--as-of ${asOf}` : ""}`);
    expect(Date.parse(risk.asOf)).toBe(date);
    expect(risk.volatility).toBeCloseTo(Math.sqrt(total(parts)), 12);
    expect(Math.hypot(risk.factorVolatility, risk.specificVolatility)).toBeCloseTo(risk.volatility, 12);
    expect(risk.holdings.find(({ asset }) => asset === C).contribution).toBeCloseTo(parts[2] / risk.volatility, 12);
    expect(model.portfolio({ [A]: 0.5, [B]: 0.75, [C]: -0.25 })).toEqual(risk);
  },
);

test("tracking error is the volatility of the difference", async () => {
  write("index.csv", `asset,weight\n${A},0.5\n${nameOf(3)},0.5\n`);
  write("active.csv", `asset,weight\n${B},0.75\n${C},-0.25\n${nameOf(3)},-0.5\n`);
  expect((await riskOf("weights.csv --benchmark index.csv")).volatility).toBeCloseTo(
    (await riskOf("active.csv")).volatility,
    14,
  );
  expect((await riskOf("weights.csv --benchmark weights.csv")).volatility).toBe(0);
  expect((await factorfold("risk out weights.csv --benchmark index.csv", folder)).stdout).toMatch(
    /^Tracking error as of 2021-02-23: [\d.]+% a year/,
  );
});

test.each([
  ["no header", `${A},0.5\n${B},0.75\n${C},-0.25`],
  ["percent signs and other columns", `\uFEFFTicker,Shares,Weight\r\n${A},10,50%\r\n${B},20,75%\r\n${C},-5,-25%\r\n`],
  ["decimal commas", `${A};0,5\n${B};0,75\n${C};-0,25\n`],
  ["a pandas series", `,0\n${A},0.5\n${B},0.75\n${C},-0.25\n`],
])("weights with %s read the same", async (_, text) => {
  write("saved.csv", text);
  expect((await riskOf("saved.csv")).holdings).toEqual((await riskOf("weights.csv")).holdings);
});

test.each([
  [`asset,weight\n${A},1\nCASH,0.1\n`, "", /has no "CASH"/],
  [`CASH,0.1\n${A},1\n`, "", /has no "CASH"/],
  [`asset,weight\n${A},1\n${A},2\n`, "", /names "A0000" twice/],
  [`asset,weight\n${A},1\n${B},\n`, "", /no weight for "A0001"/],
  ["asset,weight\n", "", /holds no asset/],
  [`asset,weight\n${A},1\n`, "--as-of 2020-01-05", /its first fold is of 2020-04-09/],
  [`asset,weight\n${A},1\n`, "--as-of 31/12/2020", /is not a date/],
])("%j %s is refused", async (text, flags, message) => {
  write("bad.csv", text);
  expect(await factorfold(`risk out bad.csv ${flags}`, folder)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test("only a run with the table has the checks and their section", async () => {
  expect(readFileSync(join(folder, "out/latest/report.html"), "utf8")).toContain("Bias through time");
  const { tables } = JSON.parse((await factorfold("run returns.csv --window 400 --out plain --json", folder)).stdout);
  expect(Object.keys(tables).filter((name) => name.startsWith("risk"))).toEqual([]);
  expect((await factorfold("risk plain weights.csv", folder)).stderr).toContain("--tables +risk");
  expect((await factorfold("run returns.csv --risk-factors 4", folder)).stderr).toContain("Add --tables +risk");
});
