import type { Job } from "../job/schema.ts";
import { chunkKey, detailsKey, orientationsKey, planKey, resultKey } from "../output/layout.ts";
import type { Store } from "../store/store.ts";
import { fit } from "../workflow/fit.ts";
import { type Batch, foldRanges, tasksWith } from "../workflow/orient.ts";
import { readPlan } from "../workflow/stored-plan.ts";
import type { Task } from "../workflow/task.ts";

/** One call of a fan-out. */
export type Work =
  { stage: "fit"; job: Job; tasks: Task[] } | { stage: "encode"; job: Job; runId: string; batch: Batch };

/** Does it on this thread. Encoding needs the Parquet writer, which a thread loads only if it comes to that. */
export async function doWork(store: Store, work: Work): Promise<unknown> {
  if (work.stage === "fit") return fit(store, work.job, work.tasks[0], ...work.tasks.slice(1));
  return (await import("../workflow/encode.ts")).encode(store, work.runId, work.batch);
}

export async function keysReadBy(store: Store, work: Work): Promise<string[]> {
  if (work.stage === "fit") return work.tasks[0].chunks.map(chunkKey);
  const plan = await readPlan(store, work.runId);
  const tasks = foldRanges(plan, work.batch.tasks).flatMap((range) => tasksWith(plan, range));
  const results = [...new Set(tasks)].flatMap(({ result }) => [resultKey(result), detailsKey(result)]);
  return [planKey(work.runId), orientationsKey(work.runId), ...results];
}
