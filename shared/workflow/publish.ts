import { mapConcurrently } from "../concurrency.ts";
import { MissingObjectError } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { LATEST, MANIFEST, RUNS, runFolder, runIdOf } from "./layout.ts";
import { filesOf, type Manifest, readManifest } from "./manifest.ts";
import { claimLatest } from "./ownership.ts";

/** The ids of the complete runs among these keys, newest first. */
export function committedRuns(objects: { key: string }[]): string[] {
  const ids = objects.flatMap(({ key }) => {
    const runId = runIdOf(key);
    return runId && key === runFolder(runId) + MANIFEST ? [runId] : [];
  });
  return ids.sort().reverse();
}

async function newestRun(store: Store): Promise<Manifest | undefined> {
  for (const runId of committedRuns(await store.list(RUNS))) {
    const manifest = await readManifest(store, runFolder(runId));
    if (manifest) return manifest;
  }
  return undefined;
}

async function copyToLatest(store: Store, manifest: Manifest): Promise<void> {
  const folder = runFolder(manifest.runId);
  const files = filesOf(manifest);
  const lingering = (await claimLatest(store, files)).filter((file) => file !== MANIFEST && !files.includes(file));
  await mapConcurrently(files, 8, (file) => store.copy(folder + file, LATEST + file));
  await store.delete(lingering.map((file) => LATEST + file));
  await store.copy(folder + MANIFEST, LATEST + MANIFEST);
}

/**
 * Makes `latest/` a copy of the newest complete run, and returns that run's id. There is no lock: each publisher
 * looks again when it has finished, so whoever writes last writes the newest run.
 */
export async function publish(store: Store): Promise<string | undefined> {
  let newest = await newestRun(store);
  while (newest) {
    const copied = newest;
    // A run can be pruned during the copy, but only when a newer one exists.
    const missing = await copyToLatest(store, copied).catch((error) => {
      if (error instanceof MissingObjectError) return error;
      throw error;
    });
    newest = await newestRun(store);
    if (newest?.runId !== copied.runId) continue;
    if (missing) throw missing;
    break;
  }
  return newest?.runId;
}
