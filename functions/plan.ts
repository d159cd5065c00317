import { placeJob } from "../shared/cloud/deployment.ts";
import { CODE_VERSION, type PlanEvent, type Round, taskListKey } from "../shared/cloud/states.ts";
import { InputError } from "../shared/errors.ts";
import type { JobInput } from "../shared/job/schema.ts";
import { writeJson } from "../shared/store/json.ts";
import { S3Store } from "../shared/store/s3-store.ts";
import { parseJob } from "../shared/workflow/parse-job.ts";
import { plan } from "../shared/workflow/plan.ts";
import type { Task } from "../shared/workflow/task.ts";

/** A state holds 256 KiB. The Map gathers 3 bytes from each task, and a task lists its folds and its chunks. */
const MAX_TASKS = 80_000;
const MAX_TASK_BYTES = 245_000;

function checkPayloads(tasks: Task[]): void {
  if (tasks.length > MAX_TASKS) {
    throw new InputError(
      `The job has ${tasks.length} tasks to fit, and the limit is ${MAX_TASKS}. Raise --folds-per-task.`,
    );
  }
  if (tasks.some((task) => JSON.stringify(task).length > MAX_TASK_BYTES)) {
    throw new InputError("A task has too many rows for the cloud. Lower --window or --folds-per-task, or run locally.");
  }
}

/** A Map reads its list of tasks only from a bucket of its own region. */
async function checkRegion(store: S3Store): Promise<void> {
  const [region, own] = [await store.region(), process.env.AWS_REGION];
  if (!region || region === own) return;
  throw new InputError(
    `The bucket of ${store.locate("")} is in ${region} and the stack in ${own}, where Step Functions cannot read it. ` +
      `Deploy in ${region}, or let the stack make its own bucket and list this one under its inputs.`,
  );
}

export async function handler({ deployment, job: input, previous }: PlanEvent): Promise<Round> {
  parseJob(input);
  const job = parseJob(placeJob(input as JobInput, deployment));
  const store = new S3Store(job.out);
  await checkRegion(store);
  const { runId, tasks, pending, ...planned } = await plan(store, job, {
    runId: previous.runId,
    limits: deployment.limits,
  });
  const toFit = pending.map((index) => tasks[index]);
  checkPayloads(toFit);
  await writeJson(store, taskListKey(runId), toFit);
  const { Bucket: bucket, Key: key } = store.at(taskListKey(runId));
  const round = {
    runId,
    round: previous.round + 1,
    tasks: { total: tasks.length, reused: tasks.length - toFit.length },
  };
  console.info({ event: "planned", ...round, out: job.out });
  return { ...round, engine: CODE_VERSION, job: planned.job, taskList: { bucket, key } };
}
