import type { DescribeExecutionOutput } from "@aws-sdk/client-sfn";
import { FactorfoldError, InputError } from "../errors.ts";
import { RESULTS, resultKey } from "../output/layout.ts";
import { readJson } from "../store/json.ts";
import { S3Store } from "../store/s3-store.ts";
import type { Task } from "../workflow/task.ts";
import { type FailureNote, failuresFolder, type Round, taskListKey } from "./states.ts";

const NOTES_SHOWN = 3;

const foldsOf = ({ from, to }: Task): string =>
  from === to ? `the fold of ${from}` : `the folds from ${from} to ${to}`;

/** A function's error arrives as JSON, and one of Step Functions' own as text. */
function messageIn(cause: string): string {
  try {
    return JSON.parse(cause).errorMessage ?? cause;
  } catch {
    return cause;
  }
}

/** Why tasks failed, from the notes that they left or else from the results that they did not. */
async function fitFailures({ job, runId }: Round): Promise<string[]> {
  const store = new S3Store(job.out);
  const stored = new Map((await store.list(RESULTS)).map(({ key, modified }) => [key, modified]));
  const lines: string[] = [];
  for (const { key, modified } of await store.list(failuresFolder(runId))) {
    const note = await readJson<FailureNote>(store, key);
    // A retry that succeeded stored its result after the note.
    if (!note || (stored.get(resultKey(note.task.result)) ?? 0) >= modified) continue;
    if (lines.push(`Task ${note.task.index}, ${foldsOf(note.task)}: ${note.message}`) === NOTES_SHOWN) break;
  }
  if (lines.length > 0) return lines;
  const tasks = (await readJson<Task[]>(store, taskListKey(runId))) ?? [];
  const unfinished = tasks.filter(({ result }) => !stored.has(resultKey(result)));
  if (unfinished.length === 0) return [];
  return [
    `${unfinished.length} of ${tasks.length} tasks did not finish, starting with ${foldsOf(unfinished[0])}. None left a ` +
      "message: look in the fit function's log for a lack of memory or time.",
  ];
}

/** The error of an execution that did not succeed. `fitting` is its round, if it ended in the Map of fits. */
export async function failureOf(
  stack: string,
  execution: DescribeExecutionOutput,
  fitting?: Round,
  state?: string,
): Promise<Error> {
  const { name, status, error, cause = "" } = execution;
  if (error === "InputError") return new InputError(messageIn(cause));
  const ending = status === "ABORTED" ? "was stopped" : status === "TIMED_OUT" ? "timed out" : "failed";
  const lines = [
    `The run ${name} ${ending}${error ? ` (${error})` : ""}. ${messageIn(cause)}`.trim(),
    ...(fitting && status === "FAILED" ? await fitFailures(fitting) : []),
    ...(state === "Encode" && status === "FAILED"
      ? ["A batch of tables was not stored: see the encode function's log."]
      : []),
    `Finished tasks are kept. To go on: factorfold resume ${name} --stack ${stack}`,
  ];
  return new FactorfoldError(lines.join("\n"));
}
