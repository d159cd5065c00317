import { randomUUID } from "node:crypto";
import { mapConcurrently } from "../concurrency.ts";
import { FactorfoldError, MissingObjectError } from "../errors.ts";
import { writeJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { committedRuns, LATEST, MANIFEST, PUBLISHING, RUNS, runFolder } from "./layout.ts";
import { filesOf, type Manifest, readManifest } from "./manifest.ts";
import { claimLatest, ownedFiles } from "./ownership.ts";

/** No publisher takes this long, so an older note is that of one which was killed. */
const NOTE_MS = 3_600_000;

async function newestRun(store: Store): Promise<Manifest | undefined> {
  for (const runId of committedRuns(await store.list(RUNS))) {
    const manifest = await readManifest(store, runFolder(runId));
    if (manifest) return manifest;
  }
  return undefined;
}

/** Where `latest/` cannot be swapped whole. All files are copied at once, to keep the time of two runs short. */
async function copyOneByOne(store: Store, manifest: Manifest): Promise<void> {
  const files = filesOf(manifest);
  const names = [MANIFEST, ...files.map(([, name]) => name)];
  const lingering = (await ownedFiles(store, LATEST)).filter((name) => !names.includes(name));
  await mapConcurrently(files, files.length, ([key, name]) => store.copy(key, LATEST + name));
  await store.delete(lingering.map((name) => LATEST + name));
  await store.copy(runFolder(manifest.runId) + MANIFEST, LATEST + MANIFEST);
  await store.disk?.flush(names.map((name) => LATEST + name));
}

/** Adds to `notes` the key of the note that it leaves. */
async function copyToLatest(store: Store, manifest: Manifest, notes: string[]): Promise<void> {
  const files = filesOf(manifest);
  const names = files.map(([, name]) => name);
  await claimLatest(store, names);
  // The note makes these files ours from now on, and tells later commands that the publish may be unfinished.
  const ours = [...new Set([...names, ...(await ownedFiles(store, LATEST))])];
  await writeJson(store, notes[notes.push(`${PUBLISHING}${randomUUID()}.json`) - 1], ours);
  files.push([runFolder(manifest.runId) + MANIFEST, MANIFEST]);
  if (!(await store.disk?.swap(LATEST, files, (folder) => ownedFiles(store, folder))))
    await copyOneByOne(store, manifest);
}

/**
 * Makes `latest/` a copy of the newest complete run, and returns that run's id. There is no lock: each publisher
 * looks again when it has finished, so whoever writes last writes the newest run.
 */
export async function publish(store: Store): Promise<string | undefined> {
  await store.disk?.recover(LATEST, (folder) => ownedFiles(store, folder));
  const earlier = await store.list(PUBLISHING);
  const notes: string[] = [];
  let newest = await newestRun(store);
  while (newest) {
    const copied = newest;
    // A run can be pruned during the copy, but only when a newer one exists.
    const missing = await copyToLatest(store, copied, notes).catch((error) => {
      if (error instanceof MissingObjectError) return error;
      throw error;
    });
    newest = await newestRun(store);
    if (newest?.runId !== copied.runId) continue;
    if (missing) throw missing;
    break;
  }
  const stale = earlier.filter(({ modified }) => Date.now() - modified > NOTE_MS);
  await store.delete([...notes, ...stale.map(({ key }) => key)]);
  return newest?.runId;
}

/** Finishes a publish that was cut short, if there was one. Someone who may only read goes on without. */
export async function finishPublish(store: Store): Promise<void> {
  try {
    if ((await store.list(PUBLISHING)).length > 0) await publish(store);
  } catch (error) {
    if (!(error instanceof FactorfoldError)) throw error;
  }
}
