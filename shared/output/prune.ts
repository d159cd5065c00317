import { mapConcurrently } from "../concurrency.ts";
import { InputError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { DAY } from "../panel/panel.ts";
import { PARTIAL_FILE } from "../store/folder-store.ts";
import { readJson } from "../store/json.ts";
import type { Store, StoredObject } from "../store/store.ts";
import {
  chunkKey,
  committedRuns,
  detailsKey,
  encodingKey,
  LATEST,
  MANIFEST,
  PLANS,
  planKey,
  RUNS,
  resultKey,
  runFolder,
  runIdOf,
  WORK,
} from "./layout.ts";
import { filesOf, type Manifest, readManifest } from "./manifest.ts";
import { namesWrittenBy } from "./ownership.ts";
import { byJob } from "./same-job.ts";

/** As long as Step Functions can redrive a failed run. */
const UNFINISHED_MS = 14 * DAY;
/** A job that has run twice within this time is likely to run again. */
const RECURRING_MS = 8 * DAY;
/** How long a run that has been replaced is spared for its readers, and a half-written file for its writer. */
const GRACE_MS = 3_600_000;

/** Earlier formats kept their pieces as Arrow files. */
const PIECE = /^work\/(chunks|results|details)\/[0-9a-f]{32}\.(bin|arrow)$/;
const OF_PLAN =
  /^work\/plans\/[^/]+\/((failures\/)?\w+\.json|orientations\.(bin|arrow)|parts\/[0-9a-f]{32}\/\w+\.parquet)$/;
/** Where format 1 kept half-written files. */
const OLD_PARTIAL = /^work\/partial\/[0-9a-f-]{36}$/;

export const VERSIONS_NOTE =
  "The bucket keeps versions, so what is deleted or replaced there still takes space. Add a lifecycle rule that expires noncurrent versions.";

/** What pruning reads of a stored plan, and of what the orient stage added to it. */
interface StoredPlan {
  job: Pick<Job, "tables" | "report">;
  tasks: { result: string; chunks: string[] }[];
}
type StoredEncoding = { batches?: { name: string }[] };

export interface PruneOptions {
  /** How many complete runs of each job to keep. The one in `latest/` is always kept. */
  keep: number;
  /** Whether to keep the run that `latest/` held last, if it was replaced within the hour. */
  sparesReplaced?: boolean;
  dryRun?: boolean;
  now?: number;
}

export interface Pruned {
  keptRuns: string[];
  removedRuns: string[];
  /** Those whose pieces were spared, as they may be running or be taken up again. */
  unfinishedRuns: string[];
  files: number;
  bytes: number;
}

async function piecesOf(store: Store, runId: string): Promise<string[]> {
  const { tasks = [] } = (await readJson<StoredPlan>(store, planKey(runId))) ?? {};
  const { batches = [] } = (await readJson<StoredEncoding>(store, encodingKey(runId))) ?? {};
  return [
    ...tasks.flatMap(({ result, chunks }) => [resultKey(result), detailsKey(result), ...chunks.map(chunkKey)]),
    ...batches.map(({ name }) => resultKey(name)),
  ];
}

/** The files that a run wrote under `runs/`, by its manifest or, if it never finished, by its plan. */
async function keysOfRun(store: Store, runId: string, manifest?: Manifest): Promise<string[]> {
  if (manifest) return [runFolder(runId) + MANIFEST, ...filesOf(manifest).map(([key]) => key)];
  const plan = await readJson<StoredPlan>(store, planKey(runId));
  return plan ? namesWrittenBy(plan.job).map((name) => runFolder(runId) + name) : [];
}

/**
 * Deletes old runs, and the stored pieces that no recent run needs. Those are a cache: it holds what the last two runs
 * used, what each recurring job used last, and what unfinished runs may yet use.
 */
export async function prune(store: Store, options: PruneOptions): Promise<Pruned> {
  const { keep, sparesReplaced, dryRun = false, now = Date.now() } = options;
  // A plan is written before its pieces and its tables, so plans are listed last: no piece in use is seen without one.
  const work = (await store.list(WORK)).filter(({ key }) => !key.startsWith(PLANS));
  const published = await store.list(RUNS);
  const objects = [...published, ...(await store.list(PLANS)), ...work];
  const latest = await readManifest(store, LATEST);
  const runIds = [...new Set(objects.flatMap(({ key }) => runIdOf(key) ?? []))];
  if (!latest && runIds.length === 0) {
    throw new InputError(`${store.locate("")} holds no factorfold run. Give the --out of an earlier run.`);
  }
  const modified = new Map(objects.map((object) => [object.key, object.modified]));
  const isWithin = (span: number, key: string): boolean => now - (modified.get(key) ?? -Infinity) < span;
  const endedWithin = (span: number, run?: Manifest): boolean =>
    isWithin(span, run ? runFolder(run.runId) + MANIFEST : "");

  const committed = committedRuns(published);
  const found = await mapConcurrently(committed, 16, (runId) => readManifest(store, runFolder(runId)));
  const runs = found.filter((manifest, at): manifest is Manifest => manifest?.runId === committed[at]);
  const jobs = byJob(runs);
  const replaced = sparesReplaced && endedWithin(GRACE_MS, runs[0]) ? runs[1] : undefined;
  const isKept = new Set([...jobs.flatMap((own) => own.slice(0, keep)), replaced, latest].map((run) => run?.runId));
  const kept = runs.filter(({ runId }) => isKept.has(runId));

  const recurring = jobs.flatMap((own) => (endedWithin(RECURRING_MS, own[1]) ? own[0] : []));
  const needed = new Set(kept.flatMap((run) => filesOf(run).map(([key]) => key)));
  for (const { runId } of new Set([...runs.slice(0, 2), ...recurring].filter((run) => kept.includes(run))))
    for (const key of await piecesOf(store, runId)) needed.add(key);

  const doomedKeys = new Set<string>();
  const [removedRuns, unfinishedRuns]: string[][] = [[], []];
  for (const runId of runIds.filter((id) => !isKept.has(id))) {
    const manifest = runs.find((run) => run.runId === runId);
    const own = objects.flatMap(({ key }) => (runIdOf(key) === runId ? key : []));
    const pieces = manifest ? [] : await piecesOf(store, runId);
    // Storing a piece is activity too, unless a complete run accounts for that piece.
    const activity = manifest ? [] : [...own, ...pieces.filter((key) => !needed.has(key))];
    if (own.includes(planKey(runId)) && activity.some((key) => isWithin(UNFINISHED_MS, key))) {
      for (const key of [...pieces, ...own]) needed.add(key);
      unfinishedRuns.push(runId);
      continue;
    }
    const keys = [...(await keysOfRun(store, runId, manifest)), ...own.filter((key) => OF_PLAN.test(key))];
    for (const key of keys) doomedKeys.add(key);
    if (keys.length > 0) removedRuns.push(runId);
  }

  const doomed = objects.filter(({ key }) =>
    PARTIAL_FILE.test(key) || OLD_PARTIAL.test(key)
      ? !isWithin(GRACE_MS, key)
      : (doomedKeys.has(key) || PIECE.test(key)) && !needed.has(key),
  );
  // Manifests go first, so that none names a file that is gone, and plans last, so that a second try knows the files.
  const stageOf = ({ key }: StoredObject): number => (key.endsWith(MANIFEST) ? 0 : key.endsWith("/plan.json") ? 2 : 1);
  for (const stage of dryRun ? [] : [0, 1, 2])
    await store.delete(doomed.filter((one) => stageOf(one) === stage).map(({ key }) => key));
  const isDoomed = new Set(doomed);
  const bytes =
    spaceOf(store, objects) -
    spaceOf(
      store,
      objects.filter((one) => !isDoomed.has(one)),
    );
  return { keptRuns: kept.map(({ runId }) => runId), removedRuns, unfinishedRuns, files: doomed.length, bytes };
}

/** In bytes. On a disk, linked files have one version and take space once. */
export function spaceOf(store: Store, objects: StoredObject[]): number {
  const sizes = new Map(objects.map(({ key, version, size }) => [store.disk ? version : key, size]));
  return sizes.values().reduce((total, size) => total + size, 0);
}
