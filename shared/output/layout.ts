import { randomBytes } from "node:crypto";

export const LATEST = "latest/";
export const RUNS = "runs/";
export const WORK = "work/";
export const PLANS = "work/plans/";
export const CHUNKS = "work/chunks/";
export const RESULTS = "work/results/";
export const DETAILS = "work/details/";
/** Holds a note from each publisher that has started to change `latest/` and not finished. */
export const PUBLISHING = "work/publishing/";
export const MANIFEST = "manifest.json";
export const REPORT = "report.html";

export const tableFile = (table: string): string => `${table}/data.parquet`;
export const runFolder = (runId: string): string => `${RUNS}${runId}/`;
/** Holds the plan and whatever an executor notes about the run. */
export const planFolder = (runId: string): string => `${PLANS}${runId}/`;
export const planKey = (runId: string): string => `${planFolder(runId)}plan.json`;
export const chunkKey = (name: string): string => `${CHUNKS}${name}.bin`;
export const resultKey = (name: string): string => `${RESULTS}${name}.bin`;
export const detailsKey = (name: string): string => `${DETAILS}${name}.bin`;
/** What the orient stage decided. */
export const encodingKey = (runId: string): string => `${planFolder(runId)}encoding.json`;
export const orientationsKey = (runId: string): string => `${planFolder(runId)}orientations.bin`;
/** Row groups that wait to be joined. */
export const partsFolder = (runId: string): string => `${planFolder(runId)}parts/`;
export const partKey = (runId: string, batch: string, table: string): string =>
  `${partsFolder(runId)}${batch}/${table}.parquet`;
/** What later runs need to know to reuse this one's files. */
export const writtenKey = (runId: string): string => `${planFolder(runId)}written.json`;

/**
 * Such as `20270102T174917123Z-9f2c41aa`. Ids sort in the order of runs. The time in one is its start or, if a clock
 * has been wrong, just after that of the last run which it saw.
 */
export function newRunId(lastSeen?: string): string {
  const after = lastSeen ? Temporal.Instant.from(lastSeen.replace(/(...)Z.*/, ".$1Z")).epochMilliseconds : 0;
  const time = new Date(Math.max(Date.now(), after + 1));
  return `${time.toISOString().replace(/[-:.]/g, "")}-${randomBytes(4).toString("hex")}`;
}

/** The run that a key under `runs/` or `work/plans/` belongs to. */
export function runIdOf(key: string): string | undefined {
  return /^(?:runs|work\/plans)\/(\d{8}T\d{9}Z-[0-9a-f]{8})\//.exec(key)?.[1];
}

/** The ids of the complete runs among these keys, newest first. */
export function committedRuns(objects: { key: string }[]): string[] {
  const ids = objects.flatMap(({ key }) => {
    const runId = runIdOf(key);
    return runId && key === runFolder(runId) + MANIFEST ? [runId] : [];
  });
  return ids.sort().reverse();
}
