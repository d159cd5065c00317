import { basename, resolve } from "node:path";
import { INPUT_OPTIONS, type JobInput } from "../job/schema.ts";
import { isS3 } from "../store/open-store.ts";
import { parseJob } from "../workflow/parse-job.ts";
import { placeJob, UPLOADS } from "./deployment.ts";
import { type CloudRun, type FollowOptions, follow, start } from "./execution.ts";
import { findStack } from "./stack.ts";
import { upload } from "./upload.ts";

/** Uploads the job's local inputs to a deployed stack and runs the job there. */
export async function runInCloud(input: JobInput, options: FollowOptions & { stack: string }): Promise<CloudRun> {
  parseJob(input);
  const stack = await findStack(options.stack);
  const local = INPUT_OPTIONS.filter((option) => input[option] !== undefined && !isS3(input[option]));
  // A job that the stack would refuse is refused before anything is sent.
  const uploads = Object.fromEntries(local.map((option) => [option, UPLOADS + basename(resolve(`${input[option]}`))]));
  const job = placeJob({ ...input, ...uploads }, stack.deployment);
  for (const option of local) job[option] = await upload(`${input[option]}`, stack.deployment.bucket, options.signal);
  options.signal?.throwIfAborted();
  const execution = await start(stack, JSON.stringify(job));
  return options.wait ? follow(stack, execution, options) : { execution };
}
