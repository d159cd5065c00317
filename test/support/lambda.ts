import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { DEFAULT_SIZES, INPUTS, limitsOf } from "../../shared/cloud/deployment.ts";
import type { ReduceOutput, Round } from "../../shared/cloud/states.ts";
import type { Task } from "../../shared/workflow/task.ts";
import type { FakeS3 } from "./fake-s3.ts";
import { awsEnvironment } from "./s3-request.ts";
import { BUCKET } from "./template.ts";

export interface Invocation {
  step: string;
  event: object;
  payload?: unknown;
  error?: { errorType: string; errorMessage: string };
  durationMs?: number;
  cpuMs?: number;
  /** Of the process that ran it: from its start until its bundle was loaded, and the most memory that it has held. */
  startMs?: number;
  peakBytes?: number;
}

export const BUNDLES = join(import.meta.dirname, "../../dist/lambda");

const KILLED = { errorType: "Runtime.ExitError", errorMessage: "Runtime exited with error: signal: killed" };

/**
 * Runs the bundles in `folder` as Lambda does: one event at a time in a process that stays warm. Each function signs
 * with its own name as its access key.
 */
export function startLambdas(folder: string, endpoint: string, env: object = {}) {
  const processes: ChildProcess[] = [];
  const idle: Record<string, ChildProcess[]> = {};
  const invocations: Invocation[] = [];
  const logs: string[] = [];

  function coldStart(step: string): ChildProcess {
    const child = fork(join(import.meta.dirname, "lambda-runtime.mjs"), [join(folder, `${step}.js`)], {
      execArgv: [],
      env: { ...awsEnvironment(endpoint, step), ...env },
      stdio: ["ignore", "pipe", "inherit", "ipc"],
    });
    createInterface(child.stdout as Readable).on("line", (line) => logs.push(line));
    processes.push(child);
    return child;
  }

  /** With `kill`, the process dies just after it is sent the event. */
  async function invoke(step: string, event: object, kill = false): Promise<Invocation> {
    idle[step] ??= [];
    const child = idle[step].pop() ?? coldStart(step);
    const outcome = await new Promise<object>((resolve) => {
      child.once("message", resolve).once("exit", () => resolve({ error: KILLED }));
      child.send(event, () => kill && child.kill("SIGKILL"));
    });
    if (child.removeAllListeners("exit").connected && !child.killed) idle[step].push(child);
    const invocation = { step, event, ...outcome };
    invocations.push(invocation);
    return invocation;
  }

  function close(): void {
    for (const child of processes) child.kill("SIGKILL");
  }

  return { invoke, invocations, logs, close };
}

/** Calls the functions by hand, against a fake S3. A function's error is thrown. */
export function startSteps(s3: FakeS3, env?: object) {
  const lambdas = startLambdas(BUNDLES, s3.url, env);
  const bucket = `s3://${BUCKET}/`;
  const deployment = { bucket, readable: [bucket + INPUTS], limits: limitsOf(DEFAULT_SIZES.memory) };

  async function call<T>(step: string, event: object): Promise<T> {
    const { payload, error } = await lambdas.invoke(step, event);
    if (error) throw Object.assign(new Error(error.errorMessage), { name: error.errorType });
    return payload as T;
  }

  const plan = (job: unknown, previous: object = { round: 0 }) => call<Round>("plan", { deployment, job, previous });
  const tasksOf = ({ taskList }: Round): Task[] =>
    JSON.parse(`${s3.objects.get(`${taskList.bucket}/${taskList.key}`)?.bytes}`);
  /** The stages after the fits. `between` is called when the batches have been encoded. */
  async function reduce(fitted: Round, between?: () => unknown): Promise<ReduceOutput> {
    const round = await call<Round>("orient", fitted);
    for (const batch of tasksOf(round))
      await call("encode", { runId: round.runId, engine: round.engine, job: round.job, batch });
    await between?.();
    return call<ReduceOutput>("reduce", round);
  }
  async function fitTasks(round: Round, tasks = tasksOf(round)): Promise<Round> {
    for (const task of tasks) await call("fit", { runId: round.runId, engine: round.engine, job: round.job, task });
    return round;
  }
  return { ...lambdas, deployment, plan, tasksOf, fitTasks, reduce };
}
