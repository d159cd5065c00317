import { ENGINE_VERSION, OUTPUT_VERSION } from "../generated/versions.ts";
import type { Job } from "../job/schema.ts";
import { planFolder } from "../output/layout.ts";
import type { Manifest } from "../output/manifest.ts";
import type { Batch } from "../workflow/orient.ts";
import type { Task } from "../workflow/task.ts";
import type { Deployment } from "./deployment.ts";

/** The input of the plan function. */
export interface PlanEvent {
  deployment: Deployment;
  /** The execution's input, unchecked. */
  job: unknown;
  /** The round before this one, or round 0. */
  previous: { runId?: string; round: number };
}

/** Results and batches are named for the code that planned them, so no other may store them. */
export const CODE_VERSION = ENGINE_VERSION + OUTPUT_VERSION;

/** The output of the plan function and the input of orient and reduce. Its size does not depend on the number of tasks. */
export interface Round {
  runId: string;
  /** From 1. */
  round: number;
  /** The version of the code that planned it. A deployment during a run, or before a redrive, changes that code. */
  engine: string;
  job: Job;
  tasks: { total: number; reused: number };
  /** A JSON array of the tasks to fit or, after the orient stage, of the batches to encode. */
  taskList: { bucket: string; key: string };
}

export interface FitEvent extends Pick<Round, "runId" | "engine" | "job"> {
  task: Task;
}

export interface EncodeEvent extends Pick<Round, "runId" | "engine" | "job"> {
  batch: Batch;
}

/** The output of the state machine. */
export interface Published {
  status: "published";
  runId: string;
  /** Another run's id if a newer one has been published meanwhile. */
  latestRunId: string;
  out: string;
  /** The address of this run's manifest. */
  manifest: string;
  tasks: Manifest["tasks"];
  freshness?: Manifest["freshness"];
}

export type ReduceOutput = Published | { status: "incomplete"; runId: string; round: number };

/** The name of the error when the last round still lacks a result. No retry of reduce can cure it. */
export const INCOMPLETE_RUN = "IncompleteRunError";

/** What fit leaves when it fails, since the Map reports only that something did. */
export interface FailureNote {
  task: Task;
  message: string;
}

export const taskListKey = (runId: string): string => `${planFolder(runId)}tasks.json`;
export const batchListKey = (runId: string): string => `${planFolder(runId)}batches.json`;
export const failuresFolder = (runId: string): string => `${planFolder(runId)}failures/`;

/** The input of the notify function: how an execution of the state machine ended. */
export interface NotifyEvent {
  stateMachineArn: string;
  /** The execution's. */
  name: string;
}

/** The input of the watch function. */
export interface WatchEvent {
  /** By name. Without `maxSilenceDays`, a schedule may be silent for as long as its data may be old. */
  schedules: Record<string, { out: string; maxSilenceDays?: number }>;
}

/** The settings of those two functions, as JSON in their environment. */
export interface Monitoring {
  stack: string;
  alarmTopicArn: string;
  schedules: string[];
}

export const MONITORING = "FACTORFOLD_MONITORING";
/** Its age is how long a schedule that has never succeeded has been watched. */
export const WATCHED = "work/watched.json";
