import { readArrays, type StoredArrays } from "../encoding/stored-arrays.ts";
import type { Job } from "../job/schema.ts";
import { detailsKey, orientationsKey, resultKey } from "../output/layout.ts";
import { TaskRecord } from "../recording/fold-record.ts";
import { type Orientations, orientationAt } from "../recording/orientation.ts";
import type { Labels } from "../recording/rows.ts";
import type { Store } from "../store/store.ts";
import { prefixOf, type Task, type TaskArrays } from "./task.ts";

/** Small results are fetched well ahead, to hide the store's latency; large ones are not, to bound memory. */
const READ_AHEAD_BYTES = 32 * 2 ** 20;

/** A task's result, with its details if they are asked for. Undefined if either is missing or damaged. */
export async function readTask(
  store: Store,
  { result: name }: Task,
  withDetails: boolean,
): Promise<TaskArrays | undefined> {
  const keys = withDetails ? [resultKey(name), detailsKey(name)] : [resultKey(name)];
  const [result, details = withDetails ? undefined : result] = await Promise.all(
    keys.map((key) => readArrays<TaskArrays>(store, key)),
  );
  return result && details && { header: result.header, arrays: { ...result.arrays, ...details.arrays } };
}

/** `readTask` of each in turn. */
export async function* readTasks(
  store: Store,
  tasks: Task[],
  withDetails: boolean,
): AsyncGenerator<[Task, TaskArrays | undefined]> {
  const reads: Promise<TaskArrays | undefined>[] = [];
  let ahead = 1;
  for (const [at, task] of tasks.entries()) {
    for (const next of tasks.slice(at + reads.length, at + ahead)) {
      reads.push(readTask(store, next, withDetails));
      reads.at(-1)?.catch(() => {}); // thrown when its turn comes
    }
    const stored = await reads.shift();
    const bytes = Object.values(stored?.arrays ?? {}).reduce((sum, values) => sum + values.byteLength, 1);
    ahead = Math.max(1, Math.min(32, Math.floor(READ_AHEAD_BYTES / bytes)));
    yield [task, stored];
  }
}

/** Without `orientations`, its folds have no signs yet. */
export function recordOf(
  task: Task,
  { header, arrays }: TaskArrays,
  job: Job,
  labels: Labels,
  orientations?: Orientations,
): TaskRecord {
  return new TaskRecord(arrays, labels.codesOf(header.assets), (index, kept) =>
    orientations ? orientationAt(orientations, job, task.firstFold + index, kept) : { factors: [], proximate: [] },
  );
}

/** In a comparison: what a task stored for one of its jobs. */
export function arraysOfJob(task: Task, { header, arrays }: TaskArrays, job: number): TaskArrays {
  const prefix = prefixOf(task, job);
  const own = Object.entries(arrays).flatMap(([name, values]) =>
    name.startsWith(prefix) ? [[name.slice(prefix.length), values]] : [],
  );
  return { header, arrays: { times: arrays.times, ...Object.fromEntries(own) } };
}

export async function readOrientations(store: Store, runId: string): Promise<Orientations | undefined> {
  return (await readArrays<StoredArrays<unknown, Float64Array>>(store, orientationsKey(runId)))?.arrays as
    | Orientations
    | undefined;
}
