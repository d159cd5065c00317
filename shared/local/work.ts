import type { Job } from "../job/schema.ts";
import type { Store } from "../store/store.ts";
import { fit } from "../workflow/fit.ts";
import type { Batch } from "../workflow/orient.ts";
import type { Task } from "../workflow/task.ts";

/** One call of a fan-out. */
export type Work = { stage: "fit"; job: Job; task: Task } | { stage: "encode"; job: Job; runId: string; batch: Batch };

/** Does it on this thread. Encoding needs the Parquet writer, which a thread loads only if it comes to that. */
export async function doWork(store: Store, work: Work): Promise<unknown> {
  if (work.stage === "fit") return fit(store, work.job, work.task);
  return (await import("../workflow/encode.ts")).encode(store, work.runId, work.batch);
}
