import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { informationCoefficient } from "../../shared/library/building-blocks.ts";
import { Random } from "../../shared/random.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { factorfold } from "../support/cli.ts";
import { csvOf, expectSameRows, market, nameOf, scratchFolder, tablesOf, timeOf } from "../support/runs.ts";

const folder = scratchFolder();
const rows = market({ rows: 120, assets: 25, gaps: 0.03 });
writeFileSync(join(folder, "returns.csv"), csvOf(rows));

async function tablesFrom(words, out) {
  const { stdout, stderr } = await factorfold(`${words} --out ${out} --json`, folder);
  expect(stdout, stderr).not.toBe("");
  const manifest = JSON.parse(stdout);
  return { manifest, ...(await tablesOf(await openStore(join(folder, out)), manifest)) };
}

test("a run's own predictions get the run's own tables", async () => {
  const tables = "predictions,ic,ic_summary,quantiles";
  const run = await tablesFrom(`run returns.csv --window 50 --factors 2 --horizons 1,5 --tables ${tables}`, "run");
  const own = await tablesFrom("ic run/latest/predictions/data.parquet returns.csv --horizons 1,5", "own");
  for (const name of ["ic", "ic_summary", "quantiles"]) {
    const [got, want] = [own, run].map((result) => result[name].filter(({ signal }) => signal === "reversal"));
    expect(want.length).toBeGreaterThan(1);
    expectSameRows(got, want, name);
  }
});

const date = (row) => new Date(timeOf(row)).toISOString().slice(0, 10);
const random = new Random(3);
/** A real forecast of a return: the return, under as much noise. */
const forecastOf = (value) => value + 0.015 * random.normal();
const writeLong = (name, header, dated, cells) => {
  const lines = dated.flatMap((row) => rows[0].map((_, i) => `${date(row)},${nameOf(i)},${cells(row, i)}\n`));
  writeFileSync(join(folder, name), `date,asset,${header}\n${lines.join("")}`);
};

test("a prediction is set against later returns only, and one that is a later return is not scored", async () => {
  const cells = (row, i) => [rows[row][i], forecastOf(rows[row + 1][i]), rows[row + 1][i], rows[row + 2][i]];
  writeLong("signals.csv", "seen,forecast,1D,later", [...rows.keys()].slice(0, -2), cells);
  const { ic_summary, manifest } = await tablesFrom("ic signals.csv returns.csv --horizons 1", "signals");
  expect(ic_summary.map(({ signal }) => signal)).toEqual(["forecast", "seen"]);
  expect(ic_summary[0].mean).toBeGreaterThan(0.4);
  expect(Math.abs(ic_summary[1].mean)).toBeLessThan(0.2);
  expect(manifest.omissions).toContainEqual(
    expect.objectContaining({ kind: "later_returns", examples: ["1D", "later"] }),
  );

  writeFileSync(join(folder, "oracle.csv"), csvOf(rows.slice(1)));
  expect(await factorfold("ic oracle.csv returns.csv --out none", folder)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"oracle" is the next row\'s return'),
  });
});

test("a forward_return column is taken as aligned", async () => {
  const scores = rows.map((values) => values.map(forecastOf));
  writeLong("aligned.csv", "score,copy,forward_return", [...rows.keys()], (row, i) => [
    scores[row][i],
    -rows[row][i],
    rows[row][i],
  ]);
  const { ic, ic_summary } = await tablesFrom("ic aligned.csv", "aligned");
  expect(ic_summary).toMatchObject([{ signal: "score", n_periods: 120 }]);
  expect(ic.map((row) => row.ic)).toEqual(rows.map((values, row) => informationCoefficient(scores[row], values).ic));
});

test("a monthly prediction dated on a day off counts from the row before", async () => {
  writeFileSync(join(folder, "shut.csv"), csvOf(rows).replace(/^2020-0(2-29|3-3\d).*\n/gm, ""));
  writeLong("monthly.csv", "score", [30, 59, 90], () => random.normal());
  const { ic } = await tablesFrom("ic monthly.csv shut.csv --horizons 1", "monthly");
  expect(ic.map((row) => row.date)).toEqual([30, 58, 88].map(timeOf));
});

test("files with no asset in common, and a run's folder, are refused", async () => {
  writeFileSync(
    join(folder, "other.csv"),
    csvOf(
      rows,
      rows[0].map((_, i) => `X${i}`),
    ),
  );
  await factorfold("run returns.csv --window 50 --out taken", folder);
  for (const [words, message] of [
    ["ic other.csv returns.csv", /No asset of other.csv.*Use the same ids/],
    ["ic returns.csv returns.csv --out taken", /holds the results of factorfold run/],
  ]) {
    expect(await factorfold(words, folder)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  }
});
