import { mapConcurrently } from "../concurrency.ts";
import type { Inputs } from "../input/inputs.ts";
import type { Job } from "../job/schema.ts";
import type { RunResult } from "../output/manifest.ts";
import { finishPublish } from "../output/publish.ts";
import type { Store } from "../store/store.ts";
import { orient } from "../workflow/orient.ts";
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

/** The stages after the fits. The reducer takes each batch as soon as it is there. */
async function writeTables(
  store: Store,
  { job, runId }: Plan,
  executor: Executor,
  signal?: AbortSignal,
): Promise<Reduced> {
  const { batches, pending } = await orient(store, runId);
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
  let runId: string | undefined;
  for (let round = 1; ; round++) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: "plan" });
    const planned = await plan(store, job, { runId, inputs, onCounted: executor.prepare });
    runId = planned.runId;
    // This thread is idle while the others fit, so it loads the reducer meanwhile.
    const [, { MAX_ROUNDS, incompleteRunError }] = await Promise.all([
      fitTasks(store, planned, executor, options),
      import("../workflow/reduce.ts"),
    ]);
    if (planned.estimates.fit.bytes > LARGE_FIT_BYTES) await executor.release?.();
    options.onProgress?.({ stage: "reduce" });
    const reduced = await writeTables(store, planned, executor, options.signal);
    if (reduced.status === "published")
      return { out: job.out, manifest: reduced.manifest, latestRunId: reduced.latestRunId };
    if (round === MAX_ROUNDS) throw incompleteRunError(store, reduced.lacking);
  }
}
