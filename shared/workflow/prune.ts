import { InputError } from "../errors.ts";
import { DAY } from "../panel/panel.ts";
import { PARTIAL_FOLDER } from "../store/folder-store.ts";
import { readJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { chunkKey, LATEST, MANIFEST, PLANS, planKey, RUNS, resultKey, runFolder, runIdOf, startOf } from "./layout.ts";
import { readManifest } from "./manifest.ts";
import { isPublishedName } from "./ownership.ts";
import type { Plan } from "./plan.ts";
import { committedRuns } from "./publish.ts";

/** As long as Step Functions can redrive a failed run. */
const UNFINISHED_DAYS = 14;

const PIECE = /^work\/(chunks|results)\/[0-9a-f]{32}\.arrow$/;
const PARTIAL = new RegExp(`^${PARTIAL_FOLDER}[0-9a-f-]{36}$`);

export interface PruneOptions {
  /** How many complete runs to keep. The one in `latest/` is always kept. */
  keep: number;
  dryRun?: boolean;
  now?: number;
}

export interface Pruned {
  keptRuns: string[];
  removedRuns: string[];
  files: number;
  bytes: number;
}

/** Deletes old runs, and the stored pieces that neither a kept run nor a recent unfinished one names. */
export async function prune(store: Store, { keep, dryRun = false, now = Date.now() }: PruneOptions): Promise<Pruned> {
  // A plan is written before its pieces and its tables, so plans are listed last: no piece in use is seen without one.
  const work = await store.list("work/");
  const published = await store.list(RUNS);
  const plans = await store.list(PLANS);
  const latest = await readManifest(store, LATEST);
  const runIds = [...new Set([...published, ...plans].flatMap(({ key }) => runIdOf(key) ?? []))];
  if (!latest && runIds.length === 0) {
    throw new InputError(`${store.locate("")} holds no factorfold run. Give the --out of an earlier run.`);
  }

  const committed = committedRuns(published);
  const isRecent = (time: number): boolean => now - time < UNFINISHED_DAYS * DAY;
  const kept = new Set([...committed.slice(0, keep), ...(latest ? [latest.runId] : [])]);
  const unfinished = runIds.filter((id) => !committed.includes(id) && isRecent(startOf(id).getTime()));
  const spared = new Set([...kept, ...unfinished]);
  const needed = new Set<string>();
  for (const runId of spared) {
    for (const { result, chunks } of (await readJson<Plan>(store, planKey(runId)))?.tasks ?? []) {
      for (const key of [resultKey(result), ...chunks.map(chunkKey)]) needed.add(key);
    }
  }

  const ofOldRun = (key: string): boolean => {
    const runId = runIdOf(key);
    if (!runId || spared.has(runId)) return false;
    return key.startsWith(PLANS) ? key.endsWith(".json") : isPublishedName(key.slice(runFolder(runId).length));
  };
  const doomed = [
    ...[...published, ...plans].filter(({ key }) => ofOldRun(key)),
    ...work.filter(({ key, modified }) =>
      PIECE.test(key) ? !needed.has(key) : PARTIAL.test(key) && !isRecent(modified),
    ),
  ];
  if (!dryRun) {
    // Manifests go first, so that no manifest ever names a file that is gone.
    const keys = doomed.map(({ key }) => key);
    await store.delete(keys.filter((key) => key.endsWith(MANIFEST)));
    await store.delete(keys.filter((key) => !key.endsWith(MANIFEST)));
  }
  return {
    keptRuns: [...kept],
    removedRuns: [...new Set(doomed.flatMap(({ key }) => runIdOf(key) ?? []))],
    files: doomed.length,
    bytes: doomed.reduce((sum, { size }) => sum + size, 0),
  };
}
