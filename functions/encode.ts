import { CODE_VERSION, type EncodeEvent } from "../shared/cloud/states.ts";
import { newS3Client } from "../shared/store/s3-client.ts";
import { S3Store } from "../shared/store/s3-store.ts";
import { encode } from "../shared/workflow/encode.ts";

/** Its connections stay open from one batch to the next. */
const client = newS3Client();

export async function handler({ runId, engine, job, batch }: EncodeEvent): Promise<void> {
  const stored = engine === CODE_VERSION && (await encode(new S3Store(job.out, { client }), runId, batch));
  console.info({ event: stored ? "encoded" : "skipped", runId, tasks: batch.tasks });
}
