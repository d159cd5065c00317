import { setImmediate as nextTurn } from "node:timers/promises";
import { mapConcurrently } from "../concurrency.ts";
import type { Job } from "../job/schema.ts";
import type { Inputs } from "../panel/inputs.ts";
import type { Store } from "../store/store.ts";
import type { RunResult } from "../workflow/manifest.ts";
import { type Plan, plan } from "../workflow/plan.ts";
import type { Progress } from "../workflow/progress.ts";
import type { Reduced } from "../workflow/reduce.ts";
import type { Task } from "../workflow/task.ts";

export interface RunOptions {
  onProgress?(event: Progress): void;
  /** Stops the run. Finished tasks stay stored, and the same job goes on from them. */
  signal?: AbortSignal;
}

/** Where tasks are fitted. */
export interface Executor {
  /** How many tasks at once. */
  size: number;
  fit(store: Store, job: Job, task: Task): Promise<unknown>;
  /** Called some time before the first of at most so many tasks. */
  prepare?(tasks: number): void;
  /** Called when no task of this round is left to start or to wait for. */
  release?(): unknown;
}

/** Fits the pending tasks. With more than one thread, the reducer takes each result as soon as it is there. */
async function fitAndReduce(
  store: Store,
  planned: Plan,
  executor: Executor,
  { onProgress, signal }: RunOptions,
): Promise<Reduced> {
  const { job, tasks, pending, runId } = planned;
  const reused = tasks.length - pending.length;
  const resolvers = new Map<number, () => void>();
  const fitted = new Map(
    pending.map((index) => [index, new Promise<void>((resolve) => resolvers.set(index, resolve))]),
  );
  let done = reused;
  let stopped = false;
  onProgress?.({ stage: "fit", done, total: tasks.length, reused });
  const fitting = mapConcurrently(pending, executor.size, async (index) => {
    signal?.throwIfAborted();
    if (stopped) return;
    await executor.fit(store, job, tasks[index]);
    resolvers.get(index)?.();
    onProgress?.({ stage: "fit", done: ++done, total: tasks.length, reused });
  }).then(() => {
    executor.release?.();
    if (!stopped) onProgress?.({ stage: "reduce" });
  });
  fitting.catch(() => {}); // reaches the caller through the reducer
  try {
    // Loading the Parquet writer stops this thread and takes a core, so it waits until a task has no need of them.
    if (pending.length >= executor.size) await Promise.race([...fitted.values(), fitting]);
    await nextTurn();
    const { reduce } = await import("../workflow/reduce.ts");
    if (executor.size === 1) await fitting;
    return await reduce(store, runId, { signal, fitted: (task) => Promise.race([fitted.get(task.index), fitting]) });
  } finally {
    stopped = true;
  }
}

/** The state machine, in one process: plan, fit, reduce, and round again if a stored piece was missing or damaged. */
export async function runRounds(
  store: Store,
  job: Job,
  executor: Executor,
  options: RunOptions,
  inputs?: Inputs,
): Promise<RunResult> {
  let runId: string | undefined;
  for (let round = 1; ; round++) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: "plan" });
    const planned = await plan(store, job, { runId, inputs, onCounted: executor.prepare });
    runId = planned.runId;
    const reduced = await fitAndReduce(store, planned, executor, options);
    if (reduced.status === "published")
      return { out: job.out, manifest: reduced.manifest, latestRunId: reduced.latestRunId };
    const { MAX_ROUNDS, incompleteRunError } = await import("../workflow/reduce.ts");
    if (round === MAX_ROUNDS) throw incompleteRunError(store, reduced.missing);
  }
}
