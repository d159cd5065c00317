import { availableParallelism } from "node:os";
import type { JobInput } from "../job/schema.ts";
import type { RunResult } from "../output/manifest.ts";
import { openStore } from "../store/open-store.ts";
import type { Executor, RunOptions } from "./run-rounds.ts";
import { WorkerPool } from "./worker-pool.ts";

/** Gives `work` threads to fit on, by default one for each core, and stops them when it ends or is aborted. */
export async function withLocalExecutor<T>(
  workers: number | undefined,
  signal: AbortSignal | undefined,
  work: (executor: Executor) => Promise<T>,
): Promise<T> {
  const size = workers ?? availableParallelism();
  const pool = new WorkerPool(size);
  const release = (): Promise<void> => pool.close();
  signal?.addEventListener("abort", release);
  try {
    return await work({
      size,
      prepare: (tasks) => pool.prepare(tasks),
      run: (store, work) => pool.run(store, work),
      release,
    });
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener("abort", release);
    await release();
  }
}

/** Runs a job on this machine's cores, and publishes it to its `out`. */
export function runLocally(input: JobInput, options: RunOptions = {}): Promise<RunResult> {
  // The threads come first, so that they load their code while this one loads its own and reads the panel.
  return withLocalExecutor(input?.workers, options.signal, async (executor) => {
    const { parseJob } = await import("../workflow/parse-job.ts");
    const { runRounds } = await import("./run-rounds.ts");
    const job = parseJob(input);
    return runRounds(await openStore(job.out), job, executor, options);
  });
}
