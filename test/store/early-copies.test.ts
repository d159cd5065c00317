import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { FolderStore } from "../../shared/store/folder-store.ts";
import { expectSameTables, market, runOn, scratchFolder } from "../support/runs.ts";
import { expectLatest } from "../support/stores.ts";

const folder = scratchFolder();
const textOf = async (store, key) => Buffer.from(await store.read(key)).toString();
const partials = (store) => readdirSync(store.locate("work")).filter((name) => name.endsWith(".partial"));

/** A store with the file `old`, and so many early copies of it. */
async function withCopies(count) {
  const store = new FolderStore(join(folder, randomUUID()));
  await store.write("work/other", Buffer.from("x"));
  await store.write("old", Buffer.from("start, old end"));
  const old = await store.stat("old");
  for (let copy = 0; copy < count; copy++) store.disk.copyEarly(old, "work/");
  await vi.waitFor(() =>
    expect(partials(store).map((name) => statSync(store.locate(`work/${name}`)).size)).toEqual(
      Array(count).fill(old.size),
    ),
  );
  return { store, segments: [{ ...old, start: 0, end: 7 }, Buffer.from("new")] };
}

test("a join takes over one early copy, and a copy of its result the other", async () => {
  const { store, segments } = await withCopies(2);
  const inodes = partials(store).map((name) => statSync(store.locate(`work/${name}`)).ino);
  await store.join("new", segments);
  await store.copy("new", "again");
  expect([await textOf(store, "new"), await textOf(store, "again")]).toEqual(["start, new", "start, new"]);
  expect(new Set(["new", "again"].map((key) => statSync(store.locate(key)).ino))).toEqual(new Set(inodes));
  expect(await textOf(store, "old")).toBe("start, old end");
});

test("a copy of a file that has since changed is not used, and goes when dropped", async () => {
  const { store } = await withCopies(1);
  writeFileSync(store.locate("old"), "something else again");
  await store.copy("old", "new");
  expect(await textOf(store, "new")).toBe("something else again");
  await store.disk.dropEarlyCopies();
  expect(partials(store)).toEqual([]);
});

test("one that was removed, or could not be made, is done without", async () => {
  const { store, segments } = await withCopies(1);
  rmSync(store.locate(`work/${partials(store)[0]}`));
  store.disk.copyEarly(await store.stat("old"), "no-such-folder/");
  await store.join("new", segments);
  await store.copy("new", "again");
  expect(await textOf(store, "again")).toBe("start, new");
});

test("nights on a disk give the tables of a fresh run, and leave no copy behind however they end", async () => {
  const rows = market({ rows: 1500, assets: 600 });
  const job = { window: 60, factors: 2, tables: ["loadings"], foldsPerTask: 100 };
  const store = new FolderStore(join(folder, randomUUID()));
  const copyEarly = vi.spyOn(store.disk, "copyEarly");
  await runOn(rows.slice(0, -1), job, { store });
  const night = await runOn(rows, job, { store });
  expect(copyEarly).toHaveBeenCalledTimes(2);
  await expectLatest(store, night.manifest);
  expectSameTables(night, await runOn(rows, job));

  await expect(runOn(rows.slice(0, 10), job, { store })).rejects.toThrow(/window needs/);
  await expectLatest(store, (await runOn(rows.slice(1, 100), job, { store })).manifest);
  expect(copyEarly).toHaveBeenCalledTimes(4);
  expect(partials(store)).toEqual([]);
});
