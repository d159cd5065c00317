import { describe, expect, test } from "vitest";
import { DAY } from "../../shared/panel/panel.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { RESULTS, RUNS, runIdOf } from "../../shared/workflow/layout.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { plan } from "../../shared/workflow/plan.ts";
import { prune } from "../../shared/workflow/prune.ts";
import { inputsOf, market, panelOf, runOn } from "../support/runs.ts";
import { bothStores, expectLatest, intercepted } from "../support/stores.ts";

const { kinds } = await bothStores();
const panels = [1, 2, 3].map((seed) => market({ rows: 120, assets: 12, seed }));
const job = { window: 40, factors: 2, foldsPerTask: 30, tables: ["factors"] };
const runsIn = async (store) => [...new Set((await store.list(RUNS)).map(({ key }) => runIdOf(key)))];

describe.each(kinds)("in %s", (_, location) => {
  test("old runs and their pieces go; kept runs, their pieces and other people's files stay at any age", async () => {
    const store = await openStore(location());
    const ids = [];
    for (const rows of panels) ids.push((await runOn(rows, job, { store })).manifest.runId);
    const theirs = ["notes.txt", `runs/${ids[0]}/notes.txt`, "work/results/mine.arrow", "runs/mine/manifest.json"];
    for (const key of theirs) await store.write(key, Buffer.from("theirs"));
    const before = await store.list("");
    const options = { keep: 2, now: Date.now() + 1000 * DAY };
    const foreseen = await prune(store, { ...options, dryRun: true });
    expect(await store.list("")).toEqual(before);
    expect(await prune(store, options)).toEqual(foreseen);
    expect(foreseen).toMatchObject({ keptRuns: [ids[2], ids[1]], removedRuns: [ids[0]], files: 3 + 3 + 2 });
    for (const key of theirs) expect(await store.stat(key)).toBeDefined();
    expect((await runOn(panels[1], job, { store })).manifest.tasks.computed).toBe(0);
    expect((await runOn(panels[0], job, { store })).manifest.tasks.reused).toBe(0);
  });

  test("an unfinished run's pieces are spared for 14 days", async () => {
    const store = await openStore(location());
    const { runId } = await plan(store, parseJob({ panel: "p", ...job }), { inputs: inputsOf(panelOf(panels[0])) });
    await runOn(panels[1], job, { store });
    expect((await prune(store, { keep: 1, now: Date.now() + 13 * DAY })).files).toBe(0);
    expect(await prune(store, { keep: 1, now: Date.now() + 15 * DAY })).toMatchObject({
      removedRuns: [runId],
      files: 3,
    });
  });

  test("pruning before every step of a running job takes nothing from it", async () => {
    const store = await openStore(location());
    await runOn(panels[0], job, { store });
    const hounded = intercepted(store, async (_method, _key, call) => {
      await prune(store, { keep: 1 });
      return call();
    });
    const { manifest } = await runOn(panels[1], job, { store: hounded });
    await expectLatest(store, manifest);
    expect((await runOn(panels[1], job, { store })).manifest.tasks.computed).toBe(0);
  });

  test("a job can say how many runs to keep", async () => {
    const store = await openStore(location());
    const ids = [];
    for (const rows of panels) ids.push((await runOn(rows, { ...job, keepRuns: 1 }, { store })).manifest.runId);
    expect([await runsIn(store), (await store.list(RESULTS)).length]).toEqual([[ids[2]], 3]);
  });

  test("a place that holds no run is refused", async () => {
    await expect(prune(await openStore(location()), { keep: 1 })).rejects.toThrow(/holds no factorfold run/);
  });
});
