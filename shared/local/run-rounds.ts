import { mapConcurrently } from "../concurrency.ts";
import type { Inputs } from "../input/inputs.ts";
import type { Job } from "../job/schema.ts";
import { LATEST, WORK } from "../output/layout.ts";
import { type RunResult, readManifest } from "../output/manifest.ts";
import { finishPublish } from "../output/publish.ts";
import { hasSameOptions } from "../output/same-job.ts";
import type { Store } from "../store/store.ts";
import { perAssetTables } from "../tables/index.ts";
import { orient } from "../workflow/orient.ts";
import { optionsOf } from "../workflow/parse-options.ts";
import { plan } from "../workflow/plan.ts";
import type { Progress } from "../workflow/progress.ts";
import type { Reduced } from "../workflow/reduce.ts";
import type { Plan } from "../workflow/stored-plan.ts";
import { groupTasks } from "../workflow/task.ts";
import type { Work } from "./work.ts";

export interface RunOptions {
  onProgress?(event: Progress): void;
  /** Stops the run. Finished tasks stay stored, and the same job goes on from them. */
  signal?: AbortSignal;
}

/** Where the fan-outs run. */
export interface Executor {
  /** How many calls at once. */
  size: number;
  run(store: Store, work: Work): Promise<unknown>;
  /** Called some time before the first of at most so many tasks. */
  prepare?(tasks: number): void;
  /** Frees what idle threads hold. The next call starts them again. */
  release?(): unknown;
}

/** A thread keeps the memory of its largest fit. From this size on, encoding starts on new threads. */
const LARGE_FIT_BYTES = 2 ** 28;

async function fitTasks(
  store: Store,
  { job, tasks, pending }: Plan,
  executor: Executor,
  { onProgress, signal }: RunOptions,
): Promise<void> {
  const reused = tasks.length - pending.length;
  let done = reused;
  onProgress?.({ stage: "fit", done, total: tasks.length, reused });
  await mapConcurrently(groupTasks(pending.map((index) => tasks[index])), executor.size, async (group) => {
    signal?.throwIfAborted();
    await executor.run(store, { stage: "fit", job, tasks: group });
    for (const _ of group) onProgress?.({ stage: "fit", done: ++done, total: tasks.length, reused });
  });
}

/**
 * A night's per-asset tables are the last run's with a new end, and copying them takes as long as all the rest. So the
 * run's copy starts before the inputs are read, and that for `latest/` before the fits.
 */
async function copyTablesEarly(store: Store, job: Job): Promise<void> {
  const last = store.disk && !job.recompute ? await readManifest(store, LATEST) : undefined;
  const tables = last && hasSameOptions(last.job, optionsOf(job)) ? last.tables : {};
  for (const path of perAssetTables(job).flatMap(({ name }) => tables[name]?.path ?? [])) {
    const file = await store.stat(path);
    if (file) store.disk?.copyEarly(file, WORK);
  }
}

/** The stages after the fits. The reducer takes each batch as soon as it is there. */
async function writeTables(
  store: Store,
  { job, runId }: Plan,
  executor: Executor,
  signal?: AbortSignal,
): Promise<Reduced> {
  const { batches, pending } = await orient(store, runId);
  if (pending[0] === 0) await store.disk?.dropEarlyCopies();
  const waiting = new Map(pending.map((index) => [index, Promise.withResolvers<void>()]));
  let hasEnded = false;
  const encoding = mapConcurrently(pending, executor.size, async (index) => {
    signal?.throwIfAborted();
    if (!hasEnded) await executor.run(store, { stage: "encode", job, runId, batch: batches[index] });
    waiting.get(index)?.resolve();
  }).then(() => void executor.release?.());
  const settled = encoding.catch(() => {}); // reaches the caller through the reducer
  try {
    const { reduce } = await import("../workflow/reduce.ts");
    return await reduce(store, runId, {
      signal,
      encoded: (index) => Promise.race([waiting.get(index)?.promise, encoding]),
    });
  } finally {
    hasEnded = true;
    await settled;
  }
}

/** The state machine, in one process: every stage in turn, and round again if a stored piece was missing or damaged. */
export async function runRounds(
  store: Store,
  job: Job,
  executor: Executor,
  options: RunOptions,
  inputs?: Inputs,
): Promise<RunResult> {
  await finishPublish(store);
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => store.disk?.dropEarlyCopies());
  await copyTablesEarly(store, job);
  let runId: string | undefined;
  for (let round = 1; ; round++) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: "plan" });
    const planned = await plan(store, job, { runId, inputs, onCounted: executor.prepare });
    runId = planned.runId;
    if (planned.pending[0] > 0) await copyTablesEarly(store, job);
    // This thread is idle while the others fit, so it loads the reducer meanwhile.
    const [, { MAX_ROUNDS, incompleteRunError }] = await Promise.all([
      fitTasks(store, planned, executor, options),
      import("../workflow/reduce.ts"),
    ]);
    if (planned.estimates.fit.bytes > LARGE_FIT_BYTES) await executor.release?.();
    executor.prepare?.(Math.min(planned.pending.length, planned.estimates.batches));
    options.onProgress?.({ stage: "reduce" });
    const reduced = await writeTables(store, planned, executor, options.signal);
    if (reduced.status === "published")
      return { out: job.out, manifest: reduced.manifest, latestRunId: reduced.latestRunId };
    if (round === MAX_ROUNDS) throw incompleteRunError(store, reduced.lacking);
  }
}
