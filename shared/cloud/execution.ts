import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type DescribeExecutionOutput, type HistoryEvent, paginateGetExecutionHistory } from "@aws-sdk/client-sfn";
import { InputError, StorageError } from "../errors.ts";
import { runFolder } from "../output/layout.ts";
import { type RunResult, readManifest } from "../output/manifest.ts";
import { S3Store } from "../store/s3-store.ts";
import type { Progress } from "../workflow/progress.ts";
import { failureOf, type Position } from "./failure.ts";
import { calling, type Machine, type Stack } from "./stack.ts";
import { INCOMPLETE_RUN, type Published } from "./states.ts";

/** Looks grow further apart as a run goes on. DescribeMapRun refills at one call a second for a whole account. */
const POLL_MS = { first: 1000, last: 5000, mapRun: 10_000 };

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

const executionArnOf = ({ stateMachineArn }: Machine, execution: string): string =>
  `${stateMachineArn.replace(":stateMachine:", ":execution:")}:${execution}`;

export function describe(stack: Machine, execution: string): Promise<DescribeExecutionOutput> {
  return calling(`look at the run ${execution}`, () =>
    stack.sfn.describeExecution({ executionArn: executionArnOf(stack, execution) }).catch((error) => {
      if (!["ExecutionDoesNotExist", "InvalidArn"].includes(error.name)) throw error;
      throw new InputError(`The stack ${stack.name} has no run ${execution}. Leave the name out for the last one.`);
    }),
  );
}

function readHistory(stack: Machine, execution: string): Promise<Position> {
  return calling(`follow the run ${execution}`, async () => {
    const events: HistoryEvent[] = [];
    const request = { executionArn: executionArnOf(stack, execution) };
    for await (const page of paginateGetExecutionHistory({ client: stack.sfn }, request))
      events.push(...(page.events ?? []));
    const entered = events.findLastIndex((event) => event.stateEnteredEventDetails);
    const { name = "Start", input = "" } = events[entered]?.stateEnteredEventDetails ?? {};
    const started = events.slice(entered).find((event) => event.mapRunStartedEventDetails);
    const mapRunArn = started?.mapRunStartedEventDetails?.mapRunArn;
    return { state: name, mapRunArn, round: name === "Fit" ? JSON.parse(input) : undefined };
  });
}

/** The error of an execution that has ended without success. */
export async function explain(stack: Machine, execution: DescribeExecutionOutput): Promise<Error> {
  return failureOf(stack, execution, await readHistory(stack, `${execution.name}`));
}

/** Counts a Map's finished items. It asks seldom, and half as often after each refusal; in between it repeats itself. */
function itemCounter({ sfnOnce }: Machine): (mapRunArn: string) => Promise<number> {
  const counts = new Map<string, number | undefined>();
  let [pause, next] = [POLL_MS.mapRun, 0];
  return async (mapRunArn) => {
    if (Date.now() >= next) {
      const described = await sfnOnce.describeMapRun({ mapRunArn }).catch(() => undefined);
      if (described) counts.set(mapRunArn, described.itemCounts?.succeeded);
      pause = described ? POLL_MS.mapRun : 2 * pause;
      next = Date.now() + pause * (1 + Math.random() / 2);
    }
    return counts.get(mapRunArn) ?? 0;
  };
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
  const countItems = itemCounter(stack);
  for (let pause = POLL_MS.first; ; pause = Math.min(POLL_MS.last, 1.05 * pause)) {
    const described = await describe(stack, execution);
    if (described.status === "SUCCEEDED")
      return { execution, result: await resultOf(JSON.parse(`${described.output}`)) };
    if (described.status !== "RUNNING") throw await explain(stack, described);
    const { state, round, mapRunArn } = await readHistory(stack, execution);
    const progress: Progress = round
      ? { stage: "fit", ...round.tasks, done: round.tasks.reused + (mapRunArn ? await countItems(mapRunArn) : 0) }
      : { stage: state === "Start" || state === "Plan" ? "plan" : "reduce" };
    onProgress?.(progress);
    if (!wait) return { execution, progress };
    await sleep(pause, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}

/** Descriptions are eventually consistent: for a moment after a start or a redrive they may not show it. */
async function whenSeen(stack: Stack, execution: string, redrives: number): Promise<string> {
  for (let tries = 0; tries < 10; tries++) {
    const seen = await describe(stack, execution).catch(() => undefined);
    if (seen && (seen.redriveCount ?? 0) >= redrives) break;
    await sleep(POLL_MS.first);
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
 * where there can be none, a new start of the same job reuses the stored tasks. A redrive would also run the definition
 * that the execution started with, so after a deploy there is none.
 */
export async function resume(stack: Stack, execution: string): Promise<string> {
  const { executionArn, status, redriveStatus, redriveCount = 0, error, input } = await describe(stack, execution);
  if (status === "RUNNING" || status === "SUCCEEDED") return execution;
  if (redriveStatus !== "REDRIVABLE" || error === INCOMPLETE_RUN) return start(stack, `${input}`);
  // Someone whose policy lacks this call cannot tell, and a new start is always safe.
  const then = await stack.sfn.describeStateMachineForExecution({ executionArn }).catch(() => undefined);
  if (then?.definition !== stack.definition) return start(stack, `${input}`);
  await calling(`redrive the run ${execution}`, () => stack.sfn.redriveExecution({ executionArn }));
  return whenSeen(stack, execution, redriveCount + 1);
}
