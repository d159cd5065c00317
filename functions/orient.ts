import { batchListKey, CODE_VERSION, type Round } from "../shared/cloud/states.ts";
import { writeJson } from "../shared/store/json.ts";
import { S3Store } from "../shared/store/s3-store.ts";
import { orient } from "../shared/workflow/orient.ts";

export async function handler(round: Round): Promise<Round> {
  const { runId, engine, job } = round;
  const store = new S3Store(job.out);
  const { batches, pending } = engine === CODE_VERSION ? await orient(store, runId) : { batches: [], pending: [] };
  await writeJson(
    store,
    batchListKey(runId),
    pending.map((index) => batches[index]),
  );
  console.info({ event: "oriented", runId, batches: batches.length, pending: pending.length });
  const { Bucket: bucket, Key: key } = store.at(batchListKey(runId));
  return { ...round, taskList: { bucket, key } };
}
