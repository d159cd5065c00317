import { mapConcurrently } from "../concurrency.ts";
import { MissingObjectError } from "../errors.ts";
import { writtenKey } from "../output/layout.ts";
import { filesOf, type Manifest } from "../output/manifest.ts";
import { readJson, writeJson } from "../store/json.ts";
import type { Store, StoredObject } from "../store/store.ts";

// A run notes what it wrote, so that later runs can take whole files, or row groups, from it.

export interface WrittenFiles {
  /** The plan's. */
  digest: string;
  /** By name within a run's folder. */
  files: Record<string, StoredObject>;
  /** By table, then by batch: its row groups in that table's file. */
  groups: Record<string, Record<string, [number, number]>>;
}

/** Older runs are seldom of use, and each takes requests to look at. */
const RUNS_SEARCHED = 8;

/** Those of the newest runs whose notes pass `isWanted`, and whose files are still as they were written. */
export async function intactRuns(
  store: Store,
  runIds: string[],
  isWanted: (written: WrittenFiles) => boolean,
): Promise<[runId: string, written: WrittenFiles][]> {
  const found = await mapConcurrently(
    runIds.slice(0, RUNS_SEARCHED),
    8,
    async (runId): Promise<[string, WrittenFiles][]> => {
      const written = await readJson<WrittenFiles>(store, writtenKey(runId));
      if (!written || !isWanted(written)) return [];
      const isIntact = async ({ key, version }: StoredObject): Promise<boolean> =>
        (await store.stat(key))?.version === version;
      return (await mapConcurrently(Object.values(written.files), 8, isIntact)).every(Boolean)
        ? [[runId, written]]
        : [];
    },
  );
  return found.flat();
}

export async function findRepeat(store: Store, runIds: string[], digest: string): Promise<string | undefined> {
  return (await intactRuns(store, runIds, (written) => written.digest === digest))[0]?.[0];
}

/** Before the manifest is written, so that every complete run has its note. */
export async function noteWritten(store: Store, manifest: Manifest, note: Omit<WrittenFiles, "files">): Promise<void> {
  const files = await mapConcurrently(filesOf(manifest), 16, async ([key, name]) => {
    const object = await store.stat(key);
    if (!object) throw new MissingObjectError(store.locate(key));
    return [name, object];
  });
  await writeJson(store, writtenKey(manifest.runId), { ...note, files: Object.fromEntries(files) });
}
