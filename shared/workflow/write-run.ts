import { mapConcurrently } from "../concurrency.ts";
import { readArrays } from "../encoding/stored-arrays.ts";
import { ChangedObjectError, MissingObjectError } from "../errors.ts";
import {
  MANIFEST,
  orientationsKey,
  partKey,
  partsFolder,
  REPORT,
  resultKey,
  runFolder,
  tableFile,
  writtenKey,
} from "../output/layout.ts";
import { filesOf, type Manifest, readManifest } from "../output/manifest.ts";
import { spaceOf } from "../output/prune.ts";
import { sketchOf } from "../output/same-job.ts";
import type { Account } from "../panel/account.ts";
import type { FoldRecord } from "../recording/fold-record.ts";
import type { Arrays } from "../recording/recording.ts";
import { Labels } from "../recording/rows.ts";
import type { Summarizer } from "../report/summarizer.ts";
import type { Store } from "../store/store.ts";
import { neededTables, perAssetTables, TABLES } from "../tables/index.ts";
import { type Encoding, tasksBefore } from "./orient.ts";
import { optionsOf } from "./parse-options.ts";
import { readOrientations, readTask, readTasks, recordOf } from "./read-tasks.ts";
import { type Drawn, perAssetInReport, SmallTables } from "./small-tables.ts";
import type { Plan } from "./stored-plan.ts";
import type { TaskArrays } from "./task.ts";
import { intactRuns, type WrittenFiles } from "./written-files.ts";

// The reducer's work on a run's folder: its tables, its report, and what the manifest says of them.

/** The part of a manifest that describes results. */
export type Contents = Omit<
  Manifest,
  "generator" | "formatVersion" | "version" | "runId" | "startedAt" | "finishedAt" | "tasks"
>;

export interface Written {
  contents: Contents;
  groups: WrittenFiles["groups"];
}

export interface ReduceOptions {
  /** Resolves when the batch has been encoded, so that reducing can overlap with encoding. Default: all have been. */
  encoded?(batch: number): Promise<unknown>;
  signal?: AbortSignal;
}

/** S3 has no links, so a repeat copies the files only if they take less than this, and otherwise refers to them. */
const COPIED_BYTES = 4e6;

function required<T>(value: T | undefined, store: Store, key: string): T {
  if (value === undefined) throw new MissingObjectError(store.locate(key));
  return value;
}

/** Feeds every task to the small tables, with the comparisons of its batch. Returns today's fold. */
async function reduceTasks(
  store: Store,
  plan: Plan,
  { batches }: Encoding,
  small: SmallTables,
  labels: Labels,
  options: ReduceOptions,
): Promise<FoldRecord> {
  const { runId, job, tasks } = plan;
  const orientations = required(await readOrientations(store, runId), store, orientationsKey(runId));
  let [next, compared, slot] = [0, {} as Arrays, 0];
  let today: FoldRecord | undefined;
  const last = tasks[tasks.length - 1];
  const withDetails = new Set(perAssetInReport(job).length > 0 ? [last] : []);
  if (neededTables(job).some(({ needsLastDetails }) => needsLastDetails))
    for (const task of [last, ...tasksBefore(plan, last.index)]) withDetails.add(task);
  for await (const [task, result] of readTasks(store, tasks, false)) {
    if (batches[next]?.tasks[0] === task.index) {
      await options.encoded?.(next);
      const key = resultKey(batches[next++].name);
      [compared, slot] = [required(await readArrays<TaskArrays>(store, key), store, key).arrays, 0];
    }
    options.signal?.throwIfAborted();
    const stored = withDetails.has(task) ? await readTask(store, task, true) : result;
    const record = recordOf(task, required(stored, store, resultKey(task.result)), job, labels, orientations);
    for (const fold of record.folds) fold.batch = { arrays: compared, slot: slot++ };
    await small.add(record, task === last);
    today = record.folds.at(-1);
  }
  return today as FoldRecord;
}

/** Joins the row groups of each per-asset table, whether they were encoded now or by an earlier run. */
async function joinTables(
  store: Store,
  { runId, job }: Plan,
  { batches, pending }: Encoding,
  { encoded }: ReduceOptions,
) {
  const [rows, groups]: [Record<string, number>, WrittenFiles["groups"]] = [{}, {}];
  if (perAssetTables(job).length === 0) return { rows, groups };
  const { joinParquet } = await import("../encoding/join-parquet.ts");
  for (const index of pending) await encoded?.(index);
  const fresh = new Map((await store.list(partsFolder(runId))).map((object) => [object.key, object]));
  await mapConcurrently(perAssetTables(job), 8, async ({ name: table }) => {
    const parts = batches.map(({ name, reused }) => {
      const key = partKey(runId, name, table);
      return reused?.[table] ?? required(fresh.get(key), store, key);
    });
    const joined = await joinParquet(store, runFolder(runId) + tableFile(table), parts, runId).catch(async (error) => {
      // A damaged part must not be met again in the next round.
      if (error instanceof ChangedObjectError)
        await store.delete([...fresh.keys()].filter((key) => store.locate(key) === error.location));
      throw error;
    });
    rows[table] = joined.rows;
    groups[table] = Object.fromEntries(batches.map(({ name }, at) => [name, joined.groups[at]]));
  });
  return { rows, groups };
}

/** The job and the summary as the manifest gives them, and the page. */
async function describe({ runId, job, panel }: Plan, account: Account, summarizer: Summarizer, drawn: Drawn) {
  if (job.given) {
    const { isAligned: aligned, options } = job.given;
    const { tests, backtest } = summarizer;
    const own = {
      job: options,
      summary: { panel, signals: job.signalColumns ?? [], aligned, tests: tests ?? [], backtest },
    };
    const { renderPredictions } = await import("../report/render-predictions.ts");
    const page = renderPredictions({ runId, ...account, ...own }, drawn.tables, drawn.histories);
    return { page, ...({ command: "ic", ...own } as unknown as Pick<Manifest, "command" | "job" | "summary">) };
  }
  const own = { job: optionsOf(job), summary: summarizer.summary() };
  const page = job.report
    ? (await import("../report/render-report.ts")).renderReport({ runId, account, ...own, ...drawn })
    : undefined;
  return { page, ...own };
}

/** Throws `MissingObjectError` or `ChangedObjectError` if something that it reads is gone or damaged. */
export async function writeRun(store: Store, plan: Plan, encoding: Encoding, options: ReduceOptions): Promise<Written> {
  const { runId, job } = plan;
  const [labels, account] = [new Labels(), structuredClone(plan.account)];
  const small = new SmallTables(store, plan, { ...plan, labels, account });
  const joining = joinTables(store, plan, encoding, options);
  const settled = joining.catch(() => {});
  try {
    const { rows, drawn } = await small.finish(await reduceTasks(store, plan, encoding, small, labels, options));
    const { page, ...described } = await describe(plan, account, small.summarizer, drawn);
    const report = page && runFolder(runId) + REPORT;
    if (report) await store.write(report, Buffer.from(page));
    const joined = await joining;
    const tables = TABLES.filter(({ name }) => job.tables.includes(name)).map(({ name, key }) => [
      name,
      { path: runFolder(runId) + tableFile(name), rows: joined.rows[name] ?? rows[name], key },
    ]);
    const files = { tables: Object.fromEntries(tables), report };
    return {
      contents: { ...described, assetSketch: sketchOf(plan.assets), ...files, ...account },
      groups: joined.groups,
    };
  } finally {
    await Promise.all([small.abandon(), settled]);
  }
}

/** Gives a run the files of the earlier one that it repeats. */
export async function repeatRun(store: Store, { runId, job }: Plan, earlierId: string): Promise<Written> {
  const [[, written] = []] = await intactRuns(store, [earlierId], () => true);
  const { files, groups } = required(written, store, writtenKey(earlierId));
  const earlier = required(await readManifest(store, runFolder(earlierId)), store, runFolder(earlierId) + MANIFEST);
  const hasOwn = store.disk || spaceOf(store, Object.values(files)) < COPIED_BYTES;
  const keyOf = (name: string): string => (hasOwn ? runFolder(runId) + name : files[name].key);
  await mapConcurrently(
    hasOwn ? filesOf(earlier) : [],
    16,
    ([key, name]) => store.disk?.link(key, keyOf(name)) ?? store.copy(key, keyOf(name)),
  );
  const tables = Object.entries(earlier.tables).map(([name, table]) => [
    name,
    { ...table, path: keyOf(tableFile(name)) },
  ]);
  const contents: Contents = {
    ...earlier,
    repeats: earlier.repeats ?? earlierId,
    job: job.given ? earlier.job : optionsOf(job),
    tables: Object.fromEntries(tables),
    report: earlier.report && keyOf(REPORT),
  };
  return { contents, groups };
}
