import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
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

test("a prediction is set against later returns only", async () => {
  writeFileSync(join(folder, "oracle.csv"), csvOf(rows.slice(1)));
  const [seen, foreseen] = await Promise.all(
    ["returns", "oracle"].map((name) => tablesFrom(`ic ${name}.csv returns.csv --horizons 1`, `of-${name}`)),
  );
  expect(Math.abs(seen.ic_summary[0].mean)).toBeLessThan(0.2);
  expect(foreseen.ic_summary[0].mean).toBeCloseTo(1, 12);
});

test("a forward_return column is taken as aligned", async () => {
  const date = (row) => new Date(timeOf(row)).toISOString().slice(0, 10);
  const lines = rows.flatMap((values, row) =>
    values.map((value, i) => `${date(row)},${nameOf(i)},${-value},${value}\n`),
  );
  writeFileSync(join(folder, "aligned.csv"), `date,asset,score,forward_return\n${lines.join("")}`);
  expect((await tablesFrom("ic aligned.csv", "aligned")).ic_summary).toMatchObject([
    { signal: "score", n_periods: 120, mean: expect.closeTo(-1, 12) },
  ]);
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
