import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { freshnessOf } from "../../shared/panel/freshness.ts";
import { factorfold, ROOT } from "../support/cli.ts";
import { csvOf, market, scratchFolder } from "../support/runs.ts";

const folder = scratchFolder();
const cli = (line) => factorfold(line, folder);
const json = async (line) => JSON.parse((await cli(`${line} --json`)).stdout);
const rows = market({ rows: 300, assets: 14, gaps: 0.005 });
async function run(out, data, flags = "") {
  writeFileSync(join(folder, `${out}.csv`), csvOf(data));
  return json(`run ${out}.csv --window 60 --factors 3 --drift-lag 20 --out ${out} ${flags}`);
}

describe("diff", () => {
  it("finds nothing in the past when rows are appended", async () => {
    await run("grown", rows.slice(0, 250), "--tables +residuals,+risk");
    await run("grown", rows, "--tables +residuals,+risk");
    const { inputs, options, returns, returnsCompared, tables, tablesCompared } = await json("diff grown");
    expect([Object.keys(inputs), options, returnsCompared, returns, tables]).toEqual([["panel"], {}, true, null, {}]);
    expect(tablesCompared).toEqual(expect.arrayContaining(["factors", "ic", "backtest", "risk_checks"]));
    expect((await json("diff grown --tables loadings,residuals,proximate")).tables).toEqual({});
  });

  it("names a restated return, a withdrawn one and a removed row, and the first figure that each changes", async () => {
    await run("restated", rows.slice(0, 299));
    const restated = rows.with(200, rows[200].with(5, 0.08).with(6, NaN));
    await run("restated", restated);
    const { returns, tables } = await json("diff restated");
    expect(returns).toMatchObject({ changed: 1, removed: 1, added: 0, first: "2020-07-19", last: "2020-07-19" });
    expect(returns.largest[0]).toEqual({
      date: "2020-07-19",
      key: "A0005",
      column: "return",
      before: rows[200][5],
      after: 0.08,
    });
    expect([tables.factors.first, tables.components.first]).toEqual(["2020-07-19", "2020-07-19"]);
    expect((await cli("diff restated")).stdout).toMatch(/RESTATED: 1 changed, 1 removed, in 2 assets, on 2020-07-19/);

    await run(
      "restated",
      restated.with(
        100,
        rows[100].map(() => NaN),
      ),
    );
    expect((await json("diff restated")).returns).toMatchObject({
      changed: 0,
      added: 0,
      first: "2020-04-10",
      last: "2020-04-10",
    });
  });

  it("names changed options, and takes runs by the end of their ids", async () => {
    const [one, two] = [await run("costs", rows), await run("costs", rows, "--cost-bps 20")];
    const { options, tables, inputs } = await json(`diff costs ${one.runId.slice(-8)} ${two.runId}`);
    expect([options, Object.keys(tables), inputs]).toEqual([{ costBps: [5, 20] }, ["backtest"], {}]);
    expect((await json("runs costs")).map(({ job, tasks }) => [job, tasks.computed])).toEqual([
      [1, one.tasks.total],
      [2, 0],
    ]);
    expect(await cli("diff costs nonsense")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no run "nonsense"'),
    });
  });
});

it("runs lists those of every format and command, and diff sets an old one against a new", async () => {
  cpSync(join(ROOT, "test/fixtures/outputs/format-1"), join(folder, "old"), { recursive: true });
  expect((await cli("diff old")).stderr).toContain("only one run");
  await run("old", rows);
  expect((await cli("runs old")).stdout).toMatch(/Verdict\n.*\n.* 2020-10-26 .* real, /);
  expect((await cli("diff old")).stdout).toContain("Not compared");
  await cli("compare old.csv --window 60 --factors 1-2 --step 20 --out compared");
  await cli("ic old.csv old.csv --out scored");
  for (const [out, about] of [
    ["compared", "compare of old.csv"],
    ["scored", "ic of old.csv"],
  ])
    expect((await cli(`runs ${out}`)).stdout).toContain(about);
  expect((await cli("runs nowhere")).code).toBe(2);
});

describe("the age of the data", () => {
  it.each([
    [252, "2026-04-02", "2026-04-07T09:00Z", false],
    [252, "2026-04-02", "2026-04-08T00:30Z", true],
    [252 * 390, "2026-04-02T20:00:00", "2026-04-08T09:00Z", true],
    [52, "2026-03-30", "2026-04-13T09:00Z", false],
    [12, "2026-02-01", "2026-04-03T09:00Z", false],
    [12, "2026-01-31", "2026-04-15T09:00Z", true],
  ])("at %d rows a year, %s on %s: stale is %s", (rowsPerYear, last, now, isStale) => {
    expect(freshnessOf({ rowsPerYear, last }, "auto", Date.parse(now)).isStale).toBe(isStale);
  });

  it("is in the manifest and the exit code, also when nothing has changed", async () => {
    expect((await run("aged", rows)).freshness).toBeUndefined();
    const { code, stdout } = await cli(
      "run aged.csv --window 60 --factors 3 --drift-lag 20 --out aged --max-age 30 --json",
    );
    expect([code, JSON.parse(stdout)]).toMatchObject([
      3,
      { repeats: expect.any(String), freshness: { isStale: true, maxAgeDays: 30 } },
    ]);
    expect((await run("aged", rows)).freshness).toBeUndefined();
  });
});

it("plan's storage is near what runs store, and --keep-runs caps it", async () => {
  await cli("simulate wide.parquet --rows 700 --assets 200");
  const { estimates, cloud } = await json("plan wide.parquet");
  await cli("run wide.parquet --out wide");
  const [{ bytes }] = await json("runs wide");
  expect(Math.abs(Math.log(estimates.stored.tables / bytes))).toBeLessThan(Math.log(1.5));
  expect(cloud.storage.year.bytes).toBeGreaterThan(252 * estimates.stored.tables);
  const capped = (await json("plan wide.parquet --keep-runs 3")).cloud.storage;
  expect(capped.year.bytes).toBe(estimates.stored.cache + 4 * estimates.stored.tables);
});
