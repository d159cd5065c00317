import { describe, expect, test, vi } from "vitest";
import { RESULTS, RUNS, runIdOf } from "../../shared/output/layout.ts";
import { prune } from "../../shared/output/prune.ts";
import { DAY } from "../../shared/panel/panel.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { fit as fitTask } from "../../shared/workflow/fit.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { plan } from "../../shared/workflow/plan.ts";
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
    expect(foreseen).toMatchObject({ keptRuns: [ids[2], ids[1]], removedRuns: [ids[0]], files: 2 + 3 });
    for (const key of theirs) expect(await store.stat(key)).toBeDefined();
    expect((await runOn(panels[1], job, { store })).manifest.tasks.computed).toBe(0);
    expect((await runOn(panels[0], job, { store })).manifest.tasks.reused).toBe(0);
  });

  test("an unfinished run's pieces are spared for 14 days", async () => {
    const store = await openStore(location());
    const { runId } = await plan(store, parseJob({ panel: "p", ...job }), { inputs: inputsOf(panelOf(panels[0])) });
    await runOn(panels[1], job, { store });
    expect(await prune(store, { keep: 1, now: Date.now() + 13 * DAY })).toMatchObject({
      files: 0,
      unfinishedRuns: [runId],
    });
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

  test("a job can say how many runs to keep, and the one just replaced waits for its readers", async () => {
    const store = await openStore(location());
    const ids = [];
    for (const rows of panels) ids.push((await runOn(rows, { ...job, keepRuns: 1 }, { store })).manifest.runId);
    expect(await runsIn(store)).toEqual(ids.slice(1));
    await prune(store, { keep: 1, sparesReplaced: true, now: Date.now() + DAY });
    expect([await runsIn(store), (await store.list(RESULTS)).length]).toEqual([[ids[2]], 3]);
  });

  test("runs are counted for each job, and the manifest says when latest/ passes to another", async () => {
    const store = await openStore(location());
    const run = async (data, options) => (await runOn(data, { ...job, keepRuns: 1, ...options }, { store })).manifest;
    const renamed = (count) => ({
      ...panelOf(panels[0]),
      assets: panelOf(panels[0]).assets.map((name, at) => (at < count ? name : `B${name}`)),
    });
    const first = await run(panels[0]);
    const [otherAssets, otherOptions] = [await run(renamed(2)), await run(panels[0], { window: 50 })];
    expect(otherAssets.replacesOtherJob.runId).toBe(first.runId);
    await prune(store, { keep: 1 });
    expect(await runsIn(store)).toEqual([first.runId, otherAssets.runId, otherOptions.runId]);
    const next = await run(renamed(11), { window: 50, panel: "tonight", workers: 1 });
    expect(next.replacesOtherJob).toBeUndefined();
    expect((await prune(store, { keep: 1 })).removedRuns).toEqual([otherOptions.runId]);
  });

  test("the cache does not grow with every change of options, and no run goes unasked", async () => {
    const store = await openStore(location());
    for (let window = 40; window < 46; window++) await runOn(panels[0], { ...job, window }, { store });
    expect([(await runsIn(store)).length, (await store.list(RESULTS)).length]).toEqual([6, 2 * 3]);
  });

  test("the 14 days of an unfinished run count from its last activity", async () => {
    const store = await openStore(location());
    const {
      runId,
      tasks,
      job: planned,
    } = await plan(store, parseJob({ panel: "p", ...job }), { inputs: inputsOf(panelOf(panels[0])) });
    await fitTask(store, planned, tasks[0]);
    const isResult = ({ key }) => key.startsWith(RESULTS);
    const aged = intercepted(store, async (method, _key, call) =>
      method === "list"
        ? (await call()).map((one) => (isResult(one) ? one : { ...one, modified: one.modified - 13 * DAY }))
        : call(),
    );
    expect((await prune(aged, { keep: 1, now: Date.now() + 13 * DAY })).files).toBe(0);
    expect((await prune(aged, { keep: 1, now: Date.now() + 15 * DAY })).removedRuns).toEqual([runId]);
  });

  test("pruning writes nothing, so it works on a full disk", async () => {
    const store = await openStore(location());
    for (const rows of panels) await runOn(rows, job, { store });
    const full = intercepted(store, (method, _key, call) =>
      ["write", "copy", "join"].includes(method) ? Promise.reject(new Error("full")) : call(),
    );
    expect((await prune(full, { keep: 1 })).removedRuns).toHaveLength(2);
  });

  test("a run made while the clock was ahead gives way to later ones", async () => {
    const store = await openStore(location());
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 400 * DAY);
    const ahead = await runOn(panels[0], job, { store }).finally(() => clock.mockRestore());
    const { manifest } = await runOn(panels[1], job, { store });
    await expectLatest(store, manifest);
    expect(await prune(store, { keep: 1 })).toMatchObject({
      keptRuns: [manifest.runId],
      removedRuns: [ahead.manifest.runId],
    });
  });

  test("a place that holds no run is refused", async () => {
    await expect(prune(await openStore(location()), { keep: 1 })).rejects.toThrow(/holds no factorfold run/);
  });
});
