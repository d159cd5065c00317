import { CODE_VERSION, type FailureNote, type FitEvent, failuresFolder } from "../shared/cloud/states.ts";
import { messageOf } from "../shared/errors.ts";
import { writeJson } from "../shared/store/json.ts";
import { newS3Client } from "../shared/store/s3-client.ts";
import { S3Store } from "../shared/store/s3-store.ts";
import { fit as fitTask } from "../shared/workflow/fit.ts";

/** Its connections stay open from one task to the next. */
const client = newS3Client();

export async function handler({ runId, engine, job, task }: FitEvent): Promise<void> {
  const store = new S3Store(job.out, { client });
  const ids = { runId, task: task.index, from: task.from, to: task.to };
  try {
    // After a deploy it stores nothing, and the reducer sends the run back to plan.
    const stored = engine === CODE_VERSION && (await fitTask(store, job, task));
    console.info({ event: stored ? "fitted" : "skipped", ...ids });
  } catch (error) {
    const note: FailureNote = { task, message: messageOf(error) };
    console.error({ event: "failed", ...ids, message: note.message });
    await writeJson(store, `${failuresFolder(runId)}${task.index}.json`, note).catch(() => {});
    throw error;
  }
}
