import { FORMAT_VERSION } from "../encoding/format-version.ts";
import { ChangedObjectError, MissingObjectError, StorageError } from "../errors.ts";
import { VERSION } from "../generated/versions.ts";
import { encodingKey, LATEST, MANIFEST, orientationsKey, partsFolder, runFolder, WORK } from "../output/layout.ts";
import { filesOf, type Manifest, readManifest } from "../output/manifest.ts";
import { checkCommand, namesWrittenBy } from "../output/ownership.ts";
import { prune } from "../output/prune.ts";
import { publish } from "../output/publish.ts";
import { isSameJob } from "../output/same-job.ts";
import { freshnessOf } from "../panel/freshness.ts";
import { readJson, writeJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import type { Encoding } from "./orient.ts";
import { type Plan, readPlan } from "./stored-plan.ts";
import { type ReduceOptions, repeatRun, writeRun } from "./write-run.ts";
import { noteWritten } from "./written-files.ts";

/** A run goes through its stages once, and again for pieces that turn out missing or damaged: each kind may take a round. */
export const MAX_ROUNDS = 5;

export type Reduced =
  /** `latestRunId` is another run's if a newer one has been published meanwhile. */
  | { status: "published"; manifest: Manifest; latestRunId: string }
  /** Nothing was published; plan again with the same run id. `lacking` says what was missing or damaged. */
  | { status: "incomplete"; lacking: string };

/** Writes the run's folder, and its manifest last. Everything is on the disk before the manifest is. */
async function commit(store: Store, plan: Plan, encoding: Encoding, options: ReduceOptions): Promise<Manifest> {
  const { runId, startedAt, job, tasks, computed, digest } = plan;
  const { contents, groups } = await (plan.repeats
    ? repeatRun(store, plan, plan.repeats)
    : plan.job.compare
      ? (await import("./write-comparison.ts")).writeComparison(store, plan)
      : writeRun(store, plan, encoding, options));
  const header = {
    generator: "factorfold" as const,
    formatVersion: FORMAT_VERSION,
    version: VERSION,
    runId,
    startedAt,
    finishedAt: new Date().toISOString(),
    tasks: { total: tasks.length, computed: computed.length, reused: tasks.length - computed.length },
    freshness: job.maxAge === undefined ? undefined : freshnessOf(plan.panel, job.maxAge, Date.now()),
  };
  // The header comes first in the file, and wins over that of a run which this one repeats.
  const manifest: Manifest = Object.assign({ ...header }, contents, header, { replacesOtherJob: undefined });
  const latest = await readManifest(store, LATEST);
  if (latest && latest.runId < runId && !isSameJob(latest, manifest))
    manifest.replacesOtherJob = { runId: latest.runId, panel: latest.sources[0]?.location ?? latest.job.panel };
  await store.disk?.flush(filesOf(manifest).map(([key]) => key));
  await noteWritten(store, manifest, { digest, groups });
  // A run of the other command may have finished here since the plan looked.
  await checkCommand(store, manifest.command);
  options.signal?.throwIfAborted();
  await writeJson(store, runFolder(runId) + MANIFEST, manifest, 2);
  await store.disk?.flush([runFolder(runId) + MANIFEST]);
  return manifest;
}

/** Assembles the run's tables and publishes it. Safe to call again. */
export async function reduce(store: Store, runId: string, options: ReduceOptions = {}): Promise<Reduced> {
  const plan = await readPlan(store, runId);
  let manifest = await readManifest(store, runFolder(runId));
  if (!manifest) {
    const encoding = await readJson<Encoding>(store, encodingKey(runId));
    const task = plan.tasks[encoding?.missing[0] ?? -1];
    if (task) return { status: "incomplete", lacking: `The folds from ${task.from} to ${task.to} were` };
    if (!encoding) return { status: "incomplete", lacking: `${store.locate(encodingKey(runId))} was` };
    try {
      manifest = await commit(store, plan, encoding, options);
    } catch (error) {
      // Tables without a manifest are of no use, and a full disk needs their space.
      if (!(await store.stat(runFolder(runId) + MANIFEST)))
        await store.delete(namesWrittenBy(plan.job).map((name) => runFolder(runId) + name)).catch(() => {});
      if (error instanceof MissingObjectError || error instanceof ChangedObjectError)
        return { status: "incomplete", lacking: `${error.location} was` };
      throw error;
    }
  }
  await store.delete([orientationsKey(runId), ...(await store.list(partsFolder(runId))).map(({ key }) => key)]);
  const latestRunId = (await publish(store)) ?? runId;
  await prune(store, { keep: plan.job.keepRuns ?? Infinity, sparesReplaced: true });
  return { status: "published", manifest, latestRunId };
}

/** For a run that is still incomplete after `MAX_ROUNDS`. */
export function incompleteRunError(store: Store, lacking: string): StorageError {
  return new StorageError(
    `${lacking} missing or damaged after ${MAX_ROUNDS} tries, so nothing was published. ` +
      `Check that nothing else changes ${store.locate(WORK)}, and run the job again.`,
  );
}
