import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type DescribeExecutionOutput, type HistoryEvent, paginateGetExecutionHistory } from "@aws-sdk/client-sfn";
import { InputError, StorageError } from "../errors.ts";
import { runFolder } from "../output/layout.ts";
import { type RunResult, readManifest } from "../output/manifest.ts";
import { S3Store } from "../store/s3-store.ts";
import type { Progress } from "../workflow/progress.ts";
import { failureOf } from "./failure.ts";
import { calling, type Stack } from "./stack.ts";
import { INCOMPLETE_RUN, type Published, type Round } from "./states.ts";

const POLL_MS = 1000;

export interface FollowOptions {
  /** Until the run ends. Otherwise it is looked at once. */
  wait: boolean;
  /** Stops the waiting, not the run. */
  signal?: AbortSignal;
  onProgress?(event: Progress): void;
}

export interface CloudRun {
  /** The execution's name. */
  execution: string;
  /** While it runs. */
  progress?: Progress;
  /** Once it has succeeded. */
  result?: RunResult;
}

const executionArnOf = ({ stateMachineArn }: Stack, execution: string): string =>
  `${stateMachineArn.replace(":stateMachine:", ":execution:")}:${execution}`;

function describe(stack: Stack, execution: string): Promise<DescribeExecutionOutput> {
  return calling(`look at the run ${execution}`, () =>
    stack.sfn.describeExecution({ executionArn: executionArnOf(stack, execution) }).catch((error) => {
      if (!["ExecutionDoesNotExist", "InvalidArn"].includes(error.name)) throw error;
      throw new InputError(`The stack ${stack.name} has no run ${execution}. Leave the name out for the last one.`);
    }),
  );
}

/** Where an execution has got to, and the round that it planned last. */
function readHistory(stack: Stack, execution: string): Promise<{ progress: Progress; state: string; round?: Round }> {
  return calling(`follow the run ${execution}`, async () => {
    const events: HistoryEvent[] = [];
    const request = { executionArn: executionArnOf(stack, execution) };
    for await (const page of paginateGetExecutionHistory({ client: stack.sfn }, request))
      events.push(...(page.events ?? []));
    const entered = events.findLastIndex((event) => event.stateEnteredEventDetails);
    const { name = "Start", input = "" } = events[entered]?.stateEnteredEventDetails ?? {};
    if (name !== "Fit")
      return { state: name, progress: { stage: name === "Start" || name === "Plan" ? "plan" : "reduce" } };
    const round: Round = JSON.parse(input);
    const mapRunArn = events.slice(entered).find((event) => event.mapRunStartedEventDetails)
      ?.mapRunStartedEventDetails?.mapRunArn;
    const fitted = mapRunArn ? (await stack.sfn.describeMapRun({ mapRunArn })).itemCounts?.succeeded : 0;
    return { state: name, round, progress: { stage: "fit", ...round.tasks, done: round.tasks.reused + (fitted ?? 0) } };
  });
}

async function resultOf({ out, runId, latestRunId, manifest: address }: Published): Promise<RunResult> {
  const manifest = await readManifest(new S3Store(out), runFolder(runId));
  if (!manifest) throw new StorageError(`The run succeeded, but ${address} has since been removed.`);
  return { out, manifest, latestRunId };
}

/** Throws if the run has failed, with the function's own message. */
export async function follow(
  stack: Stack,
  execution: string,
  { wait, signal, onProgress }: FollowOptions,
): Promise<CloudRun> {
  for (;;) {
    const described = await describe(stack, execution);
    if (described.status === "SUCCEEDED")
      return { execution, result: await resultOf(JSON.parse(`${described.output}`)) };
    const { progress, state, round } = await readHistory(stack, execution);
    if (described.status !== "RUNNING") throw await failureOf(stack.name, described, round, state);
    onProgress?.(progress);
    if (!wait) return { execution, progress };
    await sleep(POLL_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}

/** Descriptions are eventually consistent: for a moment after a start or a redrive they may not show it. */
async function whenSeen(stack: Stack, execution: string, redrives: number): Promise<string> {
  for (let tries = 0; tries < 10; tries++) {
    const seen = await describe(stack, execution).catch(() => undefined);
    if (seen && (seen.redriveCount ?? 0) >= redrives) break;
    await sleep(POLL_MS);
  }
  return execution;
}

/** Starts a job, given as JSON, and returns the execution's name. With a name, a repeated request starts nothing. */
export async function start(stack: Stack, input: string): Promise<string> {
  const request = { stateMachineArn: stack.stateMachineArn, name: randomUUID(), input };
  await calling("start the run", () => stack.sfn.startExecution(request));
  return whenSeen(stack, request.name, 0);
}

/**
 * Goes on with a run that failed, and returns the execution to follow. A redrive repeats only the steps that failed;
 * where there can be none, a new start of the same job reuses the stored tasks.
 */
export async function resume(stack: Stack, execution: string): Promise<string> {
  const { executionArn, status, redriveStatus, redriveCount = 0, error, input } = await describe(stack, execution);
  if (status === "RUNNING" || status === "SUCCEEDED") return execution;
  if (redriveStatus !== "REDRIVABLE" || error === INCOMPLETE_RUN) return start(stack, `${input}`);
  await calling(`redrive the run ${execution}`, () => stack.sfn.redriveExecution({ executionArn }));
  return whenSeen(stack, execution, redriveCount + 1);
}
