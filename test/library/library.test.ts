import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableFromArrays } from "apache-arrow";
import { describe, expect, test } from "vitest";
import * as library from "../../shared/index.ts";
import { prune } from "../../shared/output/prune.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { ROOT } from "../support/cli.ts";
import { csvOf, market, nameOf, scratchFolder, timeOf } from "../support/runs.ts";

const {
  generalizedCorrelations,
  icStatistics,
  InputError,
  informationCoefficient,
  noiseBound,
  openResult,
  proximateFactors,
  run,
  walkForward,
} = library;
const folder = scratchFolder();
const rows = market({ rows: 150, assets: 12 });
const panel = join(folder, "panel.csv");
writeFileSync(panel, csvOf(rows));
const options = { window: 50, factors: 2, foldsPerTask: 30 };
const plain = (table) => table.toArray().map((row) => row.toJSON());

test("exports what is documented, and nothing else", () => {
  const documented = readFileSync(join(ROOT, "docs/library.md"), "utf8");
  expect(Object.keys(library).length).toBe(13);
  for (const name of Object.keys(library)) expect(documented).toContain(`\`${name}`);
});

test("walkForward in memory equals run and openResult on disk, and both report progress", async () => {
  const events = [];
  const out = join(folder, "out");
  const { manifest } = await run({ panel, out, ...options }, { onProgress: (event) => events.push(event) });
  expect(events.map(({ stage, done }) => done ?? stage)).toEqual(["plan", 0, 1, 2, 3, 4, "reduce"]);
  const stored = await openResult(out);
  expect(stored.manifest).toEqual(JSON.parse(JSON.stringify(manifest)));
  const columns = rows[0].map((_, i) => [nameOf(i), Float64Array.from(rows, (row) => row[i])]);
  const { tables, report } = await walkForward(
    tableFromArrays({ date: rows.map((_, row) => new Date(timeOf(row))), ...Object.fromEntries(columns) }),
    options,
  );
  expect([Object.keys(tables), report]).toEqual([Object.keys(manifest.tables), undefined]);
  for (const name of Object.keys(tables)) expect(plain(tables[name]), name).toEqual(plain(await stored.table(name)));
});

test("errors are named, and a signal aborts", async () => {
  await expect(run({ panel, out: join(folder, "no"), window: 500 })).rejects.toThrow(InputError);
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === "fit" && controller.abort();
  await expect(
    run({ panel, out: join(folder, "no"), ...options }, { signal: controller.signal, onProgress }),
  ).rejects.toMatchObject({ name: "AbortError" });
  await expect(openResult(join(folder, "no"))).rejects.toThrow(/holds no factorfold result/);
});

test("the building blocks give known answers, and refuse bad ones by name", () => {
  expect(noiseBound(100, 400)).toBeCloseTo(2.25, 12);
  expect([...proximateFactors([[0.1, -3, 4, 3]], "50%")[0]]).toEqual([0, expect.closeTo(-0.6, 15), 0.8, 0]);
  const [x, y, z] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0.6, 0.8],
  ];
  expect(generalizedCorrelations([x, y], [z, x, x])).toEqual([expect.closeTo(1, 12), expect.closeTo(0.6, 12)]);
  const ten = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
  expect(informationCoefficient([...ten, null], [2, 1, ...ten.slice(2), 0])).toEqual({
    count: 10,
    ic: expect.closeTo(1 - 12 / 990, 12),
  });
  expect(informationCoefficient(ten.slice(1), ten.slice(1)).ic).toBeNaN();
  expect(icStatistics([0.1, NaN, 0.3, -0.1], 1)).toMatchObject({
    periods: 3,
    mean: expect.closeTo(0.1, 12),
    std: expect.closeTo(0.2, 12),
    hitRate: 2 / 3,
    df: 1,
  });
  expect(() => noiseBound(0, 10)).toThrow(/assets/);
  expect(() => generalizedCorrelations([x], [[1, 2]])).toThrow(/b\[0\] has 2 values, not 3/);
  expect(() => proximateFactors([[1, NaN]])).toThrow(/loadings\[0\]\[1\] is NaN/);
});

describe.each(readdirSync(join(ROOT, "test/fixtures/outputs")))("the stored output %s", (name) => {
  const copy = (to) => {
    cpSync(join(ROOT, "test/fixtures/outputs", name), join(folder, to), { recursive: true });
    return join(folder, to);
  };

  test("opens whole, and a new run can follow it", async () => {
    const out = copy(name);
    const { manifest, table } = await openResult(out);
    for (const [name, { rows }] of Object.entries(manifest.tables)) expect((await table(name)).numRows).toBe(rows);
    const means = new Map(plain(await table("ic_summary")).map((row) => [`${row.signal} ${row.horizon}`, row.mean]));
    for (const { signal, horizon, mean } of manifest.summary.tests)
      expect(means.get(`${signal} ${horizon}`)).toBe(mean);
    await run({ panel, out, ...options, tables: ["factors"] });
    expect((await openResult(out, manifest.runId)).manifest).toEqual(manifest);
    expect(readdirSync(join(out, "latest")).sort()).toEqual(["factors", "manifest.json"]);
    expect((await prune(await openStore(out), { keep: 1 })).keptRuns).toContain(manifest.runId);
    expect((await (await openResult(out, manifest.runId)).table("loadings")).numRows).toBe(
      manifest.tables.loadings.rows,
    );
  });

  test("is refused if it comes from a newer format", async () => {
    const out = copy(`${name}-newer`);
    const path = join(out, "latest/manifest.json");
    writeFileSync(path, readFileSync(path, "utf8").replace(/"formatVersion": \d+/, '"formatVersion": 999'));
    await expect(openResult(out)).rejects.toThrow(/format version 999.*Upgrade/);
    await expect(run({ panel, out, ...options })).rejects.toThrow(/format version 999/);
  });
});

test.each([
  ["loadings", () => library.proximateFactors([])],
  ["loadings", () => library.proximateFactors(undefined)],
  ["loadings[1]", () => library.proximateFactors([[1, 2], null])],
  ["loadings[0]", () => library.proximateFactors([0.5, 0.5])],
  ["b[1]", () => library.generalizedCorrelations([[1, 2]], [[1, 2], [1]])],
  ["b is empty", () => library.generalizedCorrelations([[1, 2]], [])],
  ["a is empty", () => library.generalizedCorrelations([[]], [[]])],
  ["assets", () => library.noiseBound([], 10)],
  ["rows", () => library.noiseBound(10)],
  ["forwardReturns", () => library.informationCoefficient([1, 2])],
  ["predictions[1]", () => library.informationCoefficient([1, "2"], [1, 2])],
  ["series", () => library.icStatistics(null, 1)],
  ["horizon", () => library.icStatistics([0.1, 0.2, 0.3])],
  ["strengths", () => library.proximateBound()],
  ["sizes", () => library.proximateBound({ assets: 10, strengths: [1], threshold: 0.5 })],
])("bad input is refused by the name of its argument: %s", (name, call) => {
  expect(call).toThrow(library.InputError);
  expect(call).toThrow(name);
});
