import { mapConcurrently } from "../concurrency.ts";
import { StorageError } from "../errors.ts";
import { VERSION } from "../generated/versions.ts";
import { readJson, writeJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { Assembly } from "./assembly.ts";
import { FORMAT_VERSION, MANIFEST, planKey, REPORT, resultKey, runFolder, startOf } from "./layout.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { optionsOf } from "./parse-job.ts";
import { readPiece } from "./piece.ts";
import type { Plan } from "./plan.ts";
import { prune } from "./prune.ts";
import { publish } from "./publish.ts";
import type { Task, TaskResult } from "./task.ts";

/** A run plans, fits and reduces once, and at most twice more for pieces that turn out missing or damaged. */
export const MAX_ROUNDS = 3;

export type Reduced =
  /** `latestRunId` is another run's if a newer one has been published meanwhile. */
  | { status: "published"; manifest: Manifest; latestRunId: string }
  /** These tasks have no usable result. Nothing was published; plan again with the same run id. */
  | { status: "incomplete"; missing: Task[] };

export interface ReduceOptions {
  /** Resolves when the task has been fitted, so that reducing can overlap with fitting. Default: all have been. */
  fitted?(task: Task): Promise<unknown>;
  signal?: AbortSignal;
}

/** Small results are fetched well ahead, to hide the store's latency; large ones are not, to bound memory. */
const READ_AHEAD_BYTES = 32 * 2 ** 20;

async function* readResults(
  read: (task: Task) => Promise<TaskResult | undefined>,
  tasks: Task[],
): AsyncGenerator<[Task, TaskResult | undefined]> {
  const reads: Promise<TaskResult | undefined>[] = [];
  let ahead = 1;
  for (const task of tasks) {
    for (const next of tasks.slice(task.index + reads.length, task.index + ahead)) {
      reads.push(read(next));
      reads.at(-1)?.catch(() => {}); // thrown when its turn comes
    }
    const result = await reads.shift();
    const bytes = Object.values(result?.arrays ?? {}).reduce((sum, values) => sum + values.byteLength, 1);
    ahead = Math.max(1, Math.min(32, Math.floor(READ_AHEAD_BYTES / bytes)));
    yield [task, result];
  }
}

/** Writes the run's folder, manifest last, or returns the tasks that stand in the way. */
async function commit(store: Store, plan: Plan, { fitted, signal }: ReduceOptions): Promise<Manifest | Task[]> {
  const { runId, job, tasks } = plan;
  const read = async (task: Task): Promise<TaskResult | undefined> => {
    await fitted?.(task);
    signal?.throwIfAborted();
    return readPiece(store, resultKey(task.result));
  };
  const assembly = new Assembly(store, plan);
  try {
    for await (const [task, result] of readResults(read, tasks)) {
      signal?.throwIfAborted();
      if (!result) {
        // Reading the rest discards every damaged result now, so that one more round is enough.
        const rest = tasks.slice(task.index + 1);
        const usable = await mapConcurrently(rest, 4, async (other) => Boolean(await read(other)));
        return [task, ...rest.filter((_, i) => !usable[i])];
      }
      await assembly.add(task, result);
    }
    const { written, reported, histories, summary, account } = await assembly.finish();
    const report = job.report ? runFolder(runId) + REPORT : undefined;
    if (report) {
      const { renderReport } = await import("../report/render-report.ts");
      await store.write(
        report,
        Buffer.from(renderReport({ runId, job: optionsOf(job), account, summary, tables: reported, histories })),
      );
    }
    const manifest: Manifest = {
      generator: "factorfold",
      formatVersion: FORMAT_VERSION,
      version: VERSION,
      runId,
      startedAt: startOf(runId).toISOString(),
      finishedAt: new Date().toISOString(),
      job: optionsOf(job),
      tasks: { total: tasks.length, computed: plan.computed.length, reused: tasks.length - plan.computed.length },
      tables: written,
      report,
      ...account,
      summary,
    };
    signal?.throwIfAborted();
    await writeJson(store, runFolder(runId) + MANIFEST, manifest, 2);
    return manifest;
  } finally {
    await assembly.abandon();
  }
}

/** Streams the tasks' results, in order, into the run's tables, and publishes the run. Safe to call again. */
export async function reduce(store: Store, runId: string, options: ReduceOptions = {}): Promise<Reduced> {
  const plan = await readJson<Plan>(store, planKey(runId));
  if (!plan) throw new StorageError(`${store.locate(planKey(runId))} is missing or damaged. Run the job again.`);
  const manifest = (await readManifest(store, runFolder(runId))) ?? (await commit(store, plan, options));
  if (Array.isArray(manifest)) return { status: "incomplete", missing: manifest };
  const latestRunId = (await publish(store)) ?? runId;
  if (plan.job.keepRuns) await prune(store, { keep: plan.job.keepRuns });
  return { status: "published", manifest, latestRunId };
}

/** For a run that is still incomplete after `MAX_ROUNDS`. */
export function incompleteRunError(store: Store, missing: Task[]): StorageError {
  return new StorageError(
    `The folds from ${missing[0].from} to ${missing[0].to} were missing or damaged after ${MAX_ROUNDS} tries, so nothing ` +
      `was published. Check that nothing else changes ${store.locate("work/")}, and run the job again.`,
  );
}
