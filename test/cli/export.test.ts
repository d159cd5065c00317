import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "apache-arrow";
import { parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { loadInputs } from "../../shared/input/load-inputs.ts";
import { simulate } from "../../shared/panel/simulate.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { factorfold } from "../support/cli.ts";
import { csvOf, market, scratchFolder } from "../support/runs.ts";

const folder = scratchFolder();
const here = (words) => factorfold(words, folder);
const names = ["=cmd()", "+1", "@x", '"a,""b"""', ..."ABCDEFGH"];
writeFileSync(join(folder, "panel.csv"), csvOf(market({ rows: 200, assets: 12 }), names));
await here("run panel.csv --window 60 --factors 3 --out out --no-report");
const stored = (path) => parquetReadObjects({ file: new Uint8Array(readFileSync(join(folder, path))).buffer });
const lines = async (words) => (await here(words)).stdout.trimEnd().split("\n");

test("CSV holds every row exactly, with ISO dates and empty nulls", async () => {
  const cell = (value) => (value instanceof Date ? value.toISOString().slice(0, 10) : (value ?? ""));
  const rows = await stored("out/latest/factors/data.parquet");
  expect(rows.some(({ score }) => score === null)).toBe(true);
  expect(await lines("export out factors")).toEqual(
    [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(cell))].map((cells) => cells.join()),
  );
});

test("asset names cannot run as formulas, in cells or in headers", async () => {
  const long = await lines("export out loadings --columns sd");
  expect(long.slice(1, 5).map((line) => line.replace(/^[^,]*,|,[^,]*$/g, ""))).toEqual(["'+1", "'=cmd()", "'@x", "A"]);
  expect((await lines("export out loadings --columns sd --wide"))[0]).toBe(
    `as_of,'+1,'=cmd(),'@x,A,B,C,D,E,F,G,H,"a,""b"""`,
  );
});

test("--wide has a row for each date and a column for each number and key", async () => {
  const rows = await stored("out/latest/factors/data.parquet");
  const wide = await lines("export out factors --wide --columns score,factor_return");
  expect([wide.length, wide[0]]).toEqual([
    141,
    "date,score_1,score_2,score_3,factor_return_1,factor_return_2,factor_return_3",
  ]);
  expect(wide[140].split(",").slice(1, 3).map(Number)).toEqual(rows.slice(-3, -1).map(({ score }) => score));
  expect((await lines("export out ic --wide --columns ic"))[0]).toMatch(
    /^date,momentum:1,momentum:5,momentum:21,premium:1/,
  );
});

test("Parquet and Arrow hold the same rows", async () => {
  for (const file of ["c.parquet", "c.arrow"]) expect((await here(`export out components -o ${file}`)).code).toBe(0);
  const rows = await stored("out/latest/components/data.parquet");
  expect(await stored("c.parquet")).toEqual(rows);
  const arrow = tableFromIPC(readFileSync(join(folder, "c.arrow"))).toArray();
  expect(arrow.map((row) => ({ ...row.toJSON(), as_of: new Date(row.as_of) }))).toEqual(rows);
});

test("a table or column that is not there is refused, with those that are", async () => {
  expect(await here("export out factor")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean factors?"),
  });
  expect(await here("export out ic --columns x")).toMatchObject({ code: 2, stderr: expect.stringContaining("n_obs") });
});

test.each(["s.parquet", "s.arrow", "s.csv", "l.parquet --long", "l.csv --long"])(
  "simulate %s reads back as the seeded panel",
  async (words) => {
    await here(`simulate ${words} --rows 1100 --assets 15 --churn 0.2 --seed 7`);
    const { panel } = await loadInputs(parseJob({ panel: join(folder, words.split(" ")[0]) }));
    const { returns } = simulate({ rows: 1100, assets: 15, factors: 3, churn: 0.2, seed: 7 });
    expect(panel).toEqual({ ...returns, hasChanges: false });
  },
);
