import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Random } from "../../shared/random.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { factorfold } from "../support/cli.ts";
import { csvOf, expectSameRows, market, nameOf, scratchFolder, tablesOf, timeOf } from "../support/runs.ts";

const folder = scratchFolder();
const rows = market({ rows: 400, assets: 20 });
writeFileSync(join(folder, "returns.csv"), csvOf(rows));
const random = new Random(4);
const dateOf = (row) => new Date(timeOf(row)).toISOString().slice(0, 10);
const everyRow = [...rows.keys()].slice(0, -1);

function writeSignals(header, dated, cells = () => random.normal(), assetOf = nameOf) {
  const lines = dated.flatMap((row) => rows[0].map((_, i) => `${dateOf(row)},${assetOf(i)},${cells(row, i)}\n`));
  writeFileSync(join(folder, "signals.csv"), `date,asset,${header}\n${lines.join("")}`);
}
const RUN = "run returns.csv --window 60 --step 20 --factors 2 --signals signals.csv";

async function tablesFrom(words, out) {
  const { stdout, stderr } = await factorfold(`${words} --out ${out} --json`, folder);
  expect(stdout, stderr).not.toBe("");
  return tablesOf(await openStore(join(folder, out)), JSON.parse(stdout));
}

const QUARTER_ENDS = [90, 181, 273, 365];

test.each([
  ["a built-in name", () => writeSignals("Momentum", everyRow), /signal named "Momentum".*Rename/],
  [
    "the name of a neutral form",
    () => writeSignals("x,x_neutral", everyRow, () => `${random.normal()},1`),
    /named "x_neutral"/,
  ],
  [
    "later returns",
    () => writeSignals("x", everyRow, (row, i) => rows[row + 1][i]),
    /holds the future: "x" is the next row's return/,
  ],
  ["other assets", () => writeSignals("x", everyRow, undefined, (i) => `B${i}`), /shares no asset with the panel/],
  ["later dates", () => writeSignals("x", [500, 501]), /has no date that the panel can use/],
  ["quarterly values", () => writeSignals("x", QUARTER_ENDS), /Add --signals-lag/],
])("a file of signals with %s is refused", async (_, write, message) => {
  write();
  const { code, stderr } = await factorfold(`${RUN} --out refused`, folder);
  expect([code, stderr.replace(/\s+/g, " ")]).toEqual([2, expect.stringMatching(message)]);
});

test.each(["--signals-lag", "--characteristics-lag"])(
  "a signal is known after %s, and stands until its next value",
  async (flag) => {
    writeSignals("x", QUARTER_ENDS, (row, i) => row + i / 100);
    const { predictions } = await tablesFrom(`${RUN} ${flag} 30 --tables predictions`, "lagged");
    const valueOn = (row) => predictions.find(({ date, asset }) => date === timeOf(row) && asset === nameOf(0)).x;
    expect([119, 120, 210, 211].map(valueOn)).toEqual([null, 90, 90, 181]);
  },
);

test("the report sets raw and neutral side by side, draws the backtest, and keeps names as text", async () => {
  writeSignals("<i>x", everyRow);
  const { stdout } = await factorfold(`${RUN} --out shown`, folder);
  expect(stdout.replace(/\s+/g, " ")).toMatch(/After costs of 5 bp, none of 27 strategies is shown to pay/);
  const page = readFileSync(join(folder, "shown/latest/report.html"), "utf8");
  for (const text of [
    "Raw and neutral",
    "Growth before and after costs",
    "Drawdowns",
    "Returns by year",
    "market impact",
  ])
    expect(page).toContain(text);
  expect(page).not.toContain("<i>x");
});

test("`ic` trades a prediction as `run` trades a signal, even a monthly one", async () => {
  writeSignals(
    "x",
    everyRow.filter((row) => row >= 59 && (row - 59) % 30 === 0),
  );
  const terms = "--horizons 1,7 --cost-bps 12 --trade-lag 2";
  const [run, own] = [
    await tablesFrom(`${RUN} ${terms}`, "run"),
    await tablesFrom(`ic signals.csv returns.csv ${terms}`, "ic"),
  ];
  for (const name of ["backtest", "backtest_summary", "positions"]) {
    expect(own[name].length).toBeGreaterThan(1);
    expectSameRows(
      own[name],
      run[name].filter(({ strategy }) => strategy === "x"),
      name,
      1e-10,
    );
  }
  expect(new Set(own.ic.map(({ date }) => date)).size).toBe(12);
});

test("`ic` stops trading when the predictions stop", async () => {
  writeSignals("x", [...everyRow.slice(0, 50), ...everyRow.slice(80, 100)]);
  const { backtest } = await tablesFrom("ic signals.csv returns.csv --horizons 1", "stopped");
  expect(backtest.filter((row) => row.gross_return === 0).map(({ date }) => date)).toEqual(
    [1, ...everyRow.slice(52, 82)].map(timeOf),
  );
  expect(backtest.at(-1).date).toBe(timeOf(101));
});

test("signals that stand for a month give the same tables from tasks of one fold", async () => {
  writeSignals(
    "x",
    everyRow.filter((row) => row % 21 === 0),
  );
  const run = "run returns.csv --window 300 --factors 2 --signals signals.csv --tables predictions,ic";
  const [whole, single] = [await tablesFrom(run, "whole"), await tablesFrom(`${run} --folds-per-task 1`, "single")];
  expect(single.predictions.filter(({ x }) => x === null)).toEqual([]);
  for (const name of ["predictions", "ic"]) expectSameRows(single[name], whole[name], name);
});

test("a signal's name is only text, even if it is a number or means something to a program", async () => {
  const names = ["12", "3", "__proto__", "constructor", "a.b", "length"];
  writeSignals(names.join(), everyRow, (row, i) => names.map((_, at) => 100 * at + ((row * i) % 7)).join());
  const { predictions, ic_summary } = await tablesFrom(`${RUN} --tables predictions,ic_summary,report`, "names");
  expect(predictions[3]).toMatchObject({ date: timeOf(59), asset: nameOf(3) });
  expect(names.map((name) => predictions[3][name])).toEqual(names.map((_, at) => 100 * at + ((59 * 3) % 7)));
  expect(ic_summary.map(({ signal }) => signal)).toEqual(expect.arrayContaining(names));
});
