// What a run takes from earlier ones: whole files when nothing has changed, and row groups when little has.
import { describe, expect, test } from "vitest";
import { LATEST, RUNS, runFolder } from "../../shared/output/layout.ts";
import { prune, spaceOf } from "../../shared/output/prune.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { runHere } from "../support/run-here.ts";
import { bitsOf, inputsOf, market, panelOf } from "../support/runs.ts";
import { bothStores, intercepted } from "../support/stores.ts";

const { kinds } = await bothStores();
/** Two batches, and over 4 MB of tables. */
const rows = market({ rows: 1400, assets: 420, factors: 1 });
const job = { panel: "p", window: 30, factors: 1, report: false, tables: ["loadings", "turnover", "correlations"] };

const run = async (store, length, options = {}) =>
  (await runHere(store, { ...job, ...options }, inputsOf(panelOf(rows.slice(0, length))))).manifest;

async function expectSameBits(store, other) {
  for (const key of job.tables.map((name) => `${LATEST}${name}/data.parquet`))
    expect(bitsOf(await store.read(key)) === bitsOf(await other.read(key)), key).toBe(true);
}

describe.each(kinds)("in %s", async (_, location) => {
  const fromScratch = await openStore(location());
  await run(fromScratch, 1400);

  test("an appended row encodes only the last batch, and gives the bits of a run from scratch", async () => {
    const store = await openStore(location());
    await run(store, 1399);
    const parts = [];
    const watched = intercepted(store, (method, key, call) => {
      if (method === "write" && key.includes("/parts/")) parts.push(key);
      return call();
    });
    await run(watched, 1400);
    expect(parts).toHaveLength(1);
    await expectSameBits(store, fromScratch);
  });

  test("a table that has been changed since is not built on", async () => {
    const store = await openStore(location());
    const { path } = (await run(store, 1399)).tables.loadings;
    const bytes = await store.read(path);
    await store.write(path, bytes.fill(0, 100, 200));
    await run(store, 1400);
    await expectSameBits(store, fromScratch);
  });

  test("a rerun stores next to nothing, and outlives the run whose files it shares", async () => {
    const store = await openStore(location());
    const first = await run(store, 1400);
    const before = spaceOf(store, await store.list(""));
    const again = await run(store, 1400);
    expect(spaceOf(store, await store.list(RUNS))).toBeGreaterThan(4e6);
    expect(spaceOf(store, await store.list("")) - before).toBeLessThan(1e5);
    expect(again).toMatchObject({ repeats: first.runId, summary: JSON.parse(JSON.stringify(first.summary)) });
    await prune(store, { keep: 1 });
    expect(await store.stat(`${runFolder(first.runId)}manifest.json`)).toBeUndefined();
    for (const { path } of Object.values(again.tables)) expect(await store.stat(path)).toBeDefined();
    await expectSameBits(store, fromScratch);
  });
});
