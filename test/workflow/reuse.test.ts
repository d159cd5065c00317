import { describe, expect, test, vi } from "vitest";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { preview } from "../../shared/workflow/plan.ts";
import { expectSameTables, grid, inputsOf, market, panelOf, runOn, timeOf } from "../support/runs.ts";

const versions = vi.hoisted(() => ({ VERSION: "1.0.0", ENGINE_VERSION: "first", OUTPUT_VERSION: "first" }));
vi.mock("../../shared/generated/versions.ts", () => versions);

const rows = market({ rows: 500, assets: 14 });
const job = { window: 60, factors: 2, foldsPerTask: 50 };
const dateOf = (row) => new Date(timeOf(row)).toISOString().slice(0, 10);

/** Runs one thing after another in one store, checks the second against a run from scratch, and returns its counts. */
async function tasksAfter([data, options, sides], [newData, newOptions, newSides]) {
  const store = new MemoryStore();
  await runOn(data, options, { store, ...sides });
  const second = await runOn(newData, newOptions, { store, ...newSides });
  expectSameTables(second, await runOn(newData, newOptions, newSides));
  return second.manifest.tasks;
}

test("the same job again computes nothing, nor does one that changes only what the reducer does", async () => {
  expect(await tasksAfter([rows, job], [rows, job])).toEqual({ total: 9, computed: 0, reused: 9 });
  expect((await tasksAfter([rows, job], [rows, { ...job, driftLag: 5, workers: 3, panel: "moved" }])).computed).toBe(0);
});

test("with default options, an appended row costs at most two tasks, even with a new listing", async () => {
  const long = market({ rows: 1100, assets: 12 });
  const store = new MemoryStore();
  await runOn(long.slice(0, 1005), {}, { store });
  const grownTo = (length) => {
    if (length < 1020) return panelOf(long.slice(0, length));
    const listed = long.slice(0, length).map((values, row) => [row < 1019 ? NaN : values[0] / 2, ...values]);
    return { ...panelOf(listed), assets: ["A", ...panelOf(long).assets] };
  };
  for (const length of [1006, 1015, 1016, 1019, 1020, 1023, 1024, 1025, 1026]) {
    expect((await runOn(grownTo(length), {}, { store })).manifest.tasks.computed).toBeLessThanOrEqual(2);
  }
  expectSameTables(await runOn(grownTo(1026), {}, { store }), await runOn(grownTo(1026), {}));
  const plans = [504, 1100].map((length) =>
    preview(store, parseJob({ panel: "p" }), { inputs: inputsOf(panelOf(long.slice(0, length))) }),
  );
  expect(new Set((await Promise.all(plans)).map((plan) => plan.job.foldsPerTask)).size).toBe(1);
});

test("an appended row costs a second task only while a horizon of that task waits for it", async () => {
  const long = market({ rows: 400, assets: 12 });
  const [store, options] = [new MemoryStore(), { window: 60, factors: 2, foldsPerTask: 64 }];
  await runOn(long.slice(0, 299), options, { store });
  const counts = [];
  for (let length = 300; length < 364; length++)
    counts.push((await runOn(long.slice(0, length), options, { store })).manifest.tasks.computed);
  // The longest horizon is 21 rows, and a trade is made one row after its signal.
  expect(counts.filter((count) => count === 2)).toHaveLength(22);
  expect(counts.filter((count) => count === 1)).toHaveLength(42);
});

test("a corrected value costs the tasks that read it, in a window or in a horizon", async () => {
  const corrected = rows.map((values, row) => (row === 260 ? [0.03, ...values.slice(1)] : values));
  expect(await tasksAfter([rows, job], [corrected, job])).toEqual({ total: 9, computed: 4, reused: 5 });
});

describe("nothing stale is used after a change of", () => {
  const changes = {
    scale: "covariance",
    factors: 3,
    noise: "none",
    minCoverage: 0.5,
    proximate: 3,
    horizons: [2],
    method: "rp-pca",
    proximateMarket: true,
  };
  test.each(Object.entries(changes))("%s", async (option, value) => {
    expect((await tasksAfter([rows, job], [rows, { ...job, [option]: value }])).reused).toBe(0);
  });

  test("tables", async () => {
    expect((await tasksAfter([rows, { ...job, tables: ["factors"] }], [rows, job])).reused).toBe(0);
  });

  test("caps or the reference, and only where they changed", async () => {
    const sides = (bump) => ({
      caps: {
        ofRow: Int32Array.from(rows, (_, row) => Number(row >= 450)),
        series: grid(1, 14, (_, i) => ({ first: 0, values: Float64Array.of(1 + i, 1 + i + bump.cap) }))[0],
      },
      reference: {
        names: ["r"],
        returns: [Float64Array.from(rows, (values, row) => values[0] + (row === 5 ? bump.reference : 0))],
      },
    });
    const options = { ...job, caps: "caps", reference: "reference" };
    const before = [rows, options, sides({ cap: 0, reference: 0 })];
    expect((await tasksAfter(before, [rows, options, sides({ cap: 5, reference: 0 })])).computed).toBe(2);
    expect((await tasksAfter(before, [rows, options, sides({ cap: 0, reference: 0.01 })])).computed).toBe(2);
  });

  test("the engine", async () => {
    const store = new MemoryStore();
    await runOn(rows, job, { store });
    versions.ENGINE_VERSION = "later";
    expect((await runOn(rows, job, { store })).manifest.tasks.reused).toBe(0);
  });
});

test("recompute forces the tasks with a fold in its range", async () => {
  const forced = async (recompute) => (await tasksAfter([rows, job], [rows, { ...job, recompute }])).computed;
  expect(await forced(`${dateOf(108)}..${dateOf(109)}`)).toBe(2);
  expect(await forced(`..${dateOf(59)}`)).toBe(1);
  expect(await forced("..")).toBe(9);
  await expect(forced("1999-01-01..1999-12-31")).rejects.toThrow(/holds no fold/);
});

test("a preview counts the stored tasks and writes nothing", async () => {
  const store = new MemoryStore();
  await runOn(rows.slice(0, 400), job, { store });
  const before = await store.list("");
  const { tasks, pending } = await preview(store, parseJob({ panel: "p", ...job }), {
    inputs: inputsOf(panelOf(rows)),
  });
  expect([tasks.length, pending]).toEqual([9, [6, 7, 8]]);
  expect(await store.list("")).toEqual(before);
});
