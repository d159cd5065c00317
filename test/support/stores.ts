import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { parquetMetadata } from "hyparquet";
import { afterAll, expect } from "vitest";
import { LATEST, runFolder } from "../../shared/output/layout.ts";
import { filesOf, readManifest } from "../../shared/output/manifest.ts";
import { PARTIAL_FILE } from "../../shared/store/folder-store.ts";
import { startFakeS3 } from "./fake-s3.ts";
import { scratchFolder } from "./runs.ts";

/** For each kind of store, a function that gives a fresh location. Call it at the top of the file. */
export async function bothStores() {
  const folder = scratchFolder();
  const s3 = await startFakeS3();
  Object.assign(process.env, s3.env);
  afterAll(() => s3.close());
  const kinds = [
    ["a folder", () => join(folder, randomUUID())],
    ["S3", () => `s3://bucket/${randomUUID()}`],
  ];
  return { folder, s3, kinds };
}

/** A store without a `disk`, whose calls go through `around(method, key, call, args)`. */
export function intercepted(store, around) {
  const wrap =
    (method) =>
    (...args) =>
      around(
        method,
        method === "copy" ? args[1] : `${args[0]}`,
        (...other) => store[method](...(other.length > 0 ? other : args)),
        args,
      );
  const methods = ["stat", "read", "write", "list", "copy", "delete", "join"].map((method) => [method, wrap(method)]);
  return { locate: (key) => store.locate(key), ...Object.fromEntries(methods) };
}

/** Without the half-written files that a killed process leaves. */
export const keptIn = async (store, folder) => (await store.list(folder)).filter(({ key }) => !PARTIAL_FILE.test(key));

/** The id of the run that wrote each table in `latest/`, by the table's own word. */
export async function runIdsInLatest(store) {
  const tables = (await store.list(LATEST)).filter(({ key }) => key.endsWith(".parquet"));
  const footers = await Promise.all(
    tables.map(async ({ key }) => parquetMetadata(new Uint8Array(await store.read(key)).buffer)),
  );
  return [
    ...new Set(footers.map((footer) => footer.key_value_metadata.find(({ key }) => key === "factorfold.run_id").value)),
  ];
}

const rowsIn = async (store, key) => Number(parquetMetadata(new Uint8Array(await store.read(key)).buffer).num_rows);

/** What must hold at every instant: each file in `latest/` is whole, and its manifest names a complete run. */
export async function expectSound(store) {
  for (const { key } of await keptIn(store, LATEST)) {
    if (key.endsWith(".parquet")) expect(await rowsIn(store, key)).toBeGreaterThan(0);
    else if (/\.(json|html)$/.test(key))
      expect(
        Buffer.from(await store.read(key))
          .toString()
          .trim(),
      ).toMatch(key.endsWith(".json") ? /}$/ : />$/);
  }
  const manifest = await readManifest(store, LATEST);
  for (const { path, rows } of Object.values(manifest?.tables ?? {})) expect(await rowsIn(store, path)).toBe(rows);
  return manifest;
}

/** `latest/` is this run, byte for byte, and nothing else. */
export async function expectLatest(store, manifest) {
  const files = [...filesOf(manifest).map(([, name]) => name), "manifest.json"].sort();
  expect((await keptIn(store, LATEST)).map(({ key }) => key.slice(LATEST.length)).sort()).toEqual(files);
  for (const file of files) {
    expect(
      Buffer.compare(await store.read(LATEST + file), await store.read(runFolder(manifest.runId) + file)),
      file,
    ).toBe(0);
  }
}
