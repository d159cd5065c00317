import type { DescribeExecutionOutput } from "@aws-sdk/client-sfn";
import { FactorfoldError, InputError } from "../errors.ts";
import { RESULTS, resultKey } from "../output/layout.ts";
import { readJson } from "../store/json.ts";
import { S3Store } from "../store/s3-store.ts";
import { ADVICE, SIZE_OF_STAGE, type Stage } from "../workflow/resource-estimate.ts";
import type { Task } from "../workflow/task.ts";
import type { Machine } from "./stack.ts";
import { type FailureNote, failuresFolder, type Round, taskListKey } from "./states.ts";

/** Where an execution has got to. */
export interface Position {
  state: string;
  /** In a Map. */
  mapRunArn?: string;
  /** In the Map of fits. */
  round?: Round;
}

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

/** The error of a Map's first failed item. The Map's own says only that there was one. */
async function itemError(
  { sfn }: Machine,
  mapRunArn: string,
): Promise<Pick<DescribeExecutionOutput, "error" | "cause"> | undefined> {
  const { executions: [item] = [] } = await sfn.listExecutions({ mapRunArn, statusFilter: "FAILED", maxResults: 1 });
  return item && sfn.describeExecution({ executionArn: item.executionArn });
}

/** What to change, if a function kept being killed. */
function adviceFor(error: string | undefined, state: string): string[] {
  const stage = state.toLowerCase() as Stage;
  const size = SIZE_OF_STAGE[stage];
  const raise = `raise the stack's memory.${size} and deploy`;
  const advice: Record<string, string> = {
    "Runtime.OutOfMemory": `The ${stage} function ran out of memory on every try. ${ADVICE[size]}; or ${raise}.`,
    "Runtime.ExitError": `The ${stage} function was killed on every try, most likely for lack of memory. ${ADVICE[size]}; or ${raise}.`,
    "Sandbox.Timedout": `The ${stage} function ran out of time on every try. ${ADVICE[size]}; or raise the stack's timeouts.callSeconds.`,
  };
  return size && error && advice[error] ? [advice[error]] : [];
}

/** The error of an execution that did not succeed. */
export async function failureOf(
  stack: Machine,
  execution: DescribeExecutionOutput,
  { state, round, mapRunArn }: Position,
): Promise<Error> {
  const { name, status } = execution;
  const hasFailed = status === "FAILED";
  // The message is worth sending without these details, which take further rights.
  const item = hasFailed && mapRunArn ? await itemError(stack, mapRunArn).catch(() => undefined) : undefined;
  const notes = hasFailed && round ? await fitFailures(round).catch(() => []) : [];
  const { error, cause = "" } = item ?? execution;
  if (error === "InputError") return new InputError(messageIn(cause));
  const ending = status === "ABORTED" ? "was stopped" : status === "TIMED_OUT" ? "timed out" : "failed";
  const lines = [
    `The run ${name} ${ending}${error ? ` (${error})` : ""}. ${messageIn(cause)}`.trim(),
    ...notes,
    ...(state === "Encode" && hasFailed ? ["A batch of tables was not stored: see the encode function's log."] : []),
    ...adviceFor(error, state),
    `Finished tasks are kept. To go on: factorfold resume ${name} --stack ${stack.name}`,
  ];
  return new FactorfoldError(lines.join("\n"));
}
