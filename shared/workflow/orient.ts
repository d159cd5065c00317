import type { ParquetPart } from "../encoding/join-parquet.ts";
import { contentName, writeArrays } from "../encoding/stored-arrays.ts";
import { OUTPUT_VERSION } from "../generated/versions.ts";
import { isRotated } from "../models/proximate.ts";
import {
  committedRuns,
  encodingKey,
  orientationsKey,
  partKey,
  partsFolder,
  RESULTS,
  RUNS,
  resultKey,
  tableFile,
} from "../output/layout.ts";
import { type Orientations, Orienter } from "../recording/orientation.ts";
import { Labels } from "../recording/rows.ts";
import { readJson, writeJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { comparisonsOf, hasDetails, perAssetTables, seamsOf } from "../tables/index.ts";
import { readTasks, recordOf } from "./read-tasks.ts";
import { BATCH_ROWS } from "./resource-estimate.ts";
import { type Plan, readPlan } from "./stored-plan.ts";
import type { Task } from "./task.ts";
import { intactRuns, type WrittenFiles } from "./written-files.ts";

// The serial step between the two fan-outs. It settles signs from the tasks' small results, and lists what to encode.

/** Consecutive tasks that are encoded together. */
export interface Batch {
  /** A digest of everything that its rows and comparisons depend on. */
  name: string;
  /** The first, and one past the last. */
  tasks: [number, number];
  /** By table: its row groups in an earlier run's file, if that run encoded this very batch. */
  reused?: Record<string, ParquetPart>;
}

/** What the orient stage decided. */
export interface Encoding {
  /** The tasks without a usable result. If there are any, there is nothing else. */
  missing: number[];
  batches: Batch[];
  /** The indexes of the batches to encode now. */
  pending: number[];
}

/** Bounds the requests of one call where tasks are tiny. */
const MAX_BATCH_TASKS = 256;

/** Those before a task, nearest first, as far back as a trade that still stands at its start may have been made. */
export function tasksBefore({ tasks, job }: Plan, index: number): Task[] {
  const before: Task[] = [];
  for (let dates = 0; dates < Math.max(...job.horizons) && before.length < index;) {
    const task = tasks[index - 1 - before.length];
    before.push(task);
    dates += task.folds[task.folds.length - 1][2] - task.folds[0][1];
  }
  return before;
}

/** The folds whose arrays these tasks' comparisons and seams need, as ranges: those a lag earlier, and up to their own. */
export function foldRanges(plan: Plan, [from, to]: Batch["tasks"]): [first: number, end: number][] {
  const { tasks, driftFolds } = plan;
  const [first, end] = [tasks[from].firstFold, tasks[to - 1].firstFold + tasks[to - 1].folds.length];
  return [
    [Math.max(0, first - driftFolds), Math.max(0, end - driftFolds)],
    [tasksBefore(plan, from).at(-1)?.firstFold ?? 0, end],
  ];
}

export const tasksWith = ({ tasks }: Plan, [first, end]: [first: number, end: number]): Task[] =>
  tasks.filter(({ firstFold, folds }) => firstFold < end && firstFold + folds.length > first);

/** Boundaries depend on earlier tasks alone, so batches stay put as the panel grows. `sizes` has each task's rows. */
function listBatches(plan: Plan, sizes: number[], { sign, proximateComponent, proximateSign }: Orientations): Batch[] {
  const { job, tasks, driftFolds, groups, panel } = plan;
  const outputs = [...perAssetTables(job), ...comparisonsOf(job), ...seamsOf(job)].map(({ name }) => name);
  const recipe = contentName([OUTPUT_VERSION, outputs, driftFolds, groups, panel.intraday]);
  const batches: Batch[] = [];
  for (let from = 0, to = 0; outputs.length > 0 && from < tasks.length; from = to) {
    for (let rows = 0; rows < BATCH_ROWS && to < Math.min(tasks.length, from + MAX_BATCH_TASKS);) rows += sizes[to++];
    const inputs = foldRanges(plan, [from, to]).map(([first, end]) => {
      const read = tasksWith(plan, [first, end]);
      const signs = [sign, proximateComponent, proximateSign].map((all) =>
        all.subarray(first * job.factors, end * job.factors),
      );
      return contentName([first, read.map(({ result }) => result)], Object.fromEntries(signs.entries()));
    });
    batches.push({ name: contentName([recipe, inputs]), tasks: [from, to] });
  }
  return batches;
}

/** Marks the batches that earlier runs have encoded, and returns the indexes of those that are still to do. */
async function findPending(store: Store, { runId, job }: Plan, batches: Batch[]): Promise<number[]> {
  const tables = perAssetTables(job).map(({ name }) => name);
  const stored = new Set(
    [...(await store.list(RESULTS)), ...(await store.list(partsFolder(runId)))].map(({ key }) => key),
  );
  const hasBatch = ({ groups }: WrittenFiles, { name }: Batch): boolean =>
    tables.every((table) => groups[table]?.[name]);
  const isWanted = (written: WrittenFiles): boolean => batches.some((batch) => hasBatch(written, batch));
  const earlier = job.recompute ? [] : await intactRuns(store, committedRuns(await store.list(RUNS)), isWanted);
  return batches.flatMap((batch, index) => {
    if (!stored.has(resultKey(batch.name))) return index;
    const [, source] = earlier.find(([, written]) => hasBatch(written, batch)) ?? [];
    const partOf = (table: string) =>
      source && { ...source.files[tableFile(table)], groups: source.groups[table][batch.name] };
    if (source) batch.reused = Object.fromEntries(tables.map((table) => [table, partOf(table) as ParquetPart]));
    return source || (!job.recompute && tables.every((table) => stored.has(partKey(runId, batch.name, table))))
      ? []
      : index;
  });
}

async function decide(store: Store, plan: Plan): Promise<Encoding> {
  const { runId, job, tasks } = plan;
  const [orienter, labels] = [new Orienter(job, plan.folds), new Labels()];
  const [missing, sizes]: number[][] = [[], []];
  // Reading on after a missing result discards every damaged one now, so that one more round mends them all.
  for await (const [task, stored] of readTasks(store, tasks, isRotated(job) && hasDetails(job))) {
    if (!stored) missing.push(task.index);
    if (!stored || missing.length > 0 || job.compare) continue;
    const record = recordOf(task, stored, job, labels);
    orienter.add(record);
    const isByDate = perAssetTables(job).some(({ key }) => key[0] === "date");
    sizes.push(record.folds.reduce((rows, fold) => rows + fold.assetCount * (isByDate ? fold.signalDates : 1), 0));
  }
  if (missing.length > 0) return { missing, batches: [], pending: [] };
  await writeArrays(store, orientationsKey(runId), { header: {}, arrays: orienter.orientations });
  const batches = job.compare ? [] : listBatches(plan, sizes, orienter.orientations);
  return { missing, batches, pending: batches.length > 0 ? await findPending(store, plan, batches) : [] };
}

/** Stores what it decides, for the encoders and the reducer. */
export async function orient(store: Store, runId: string): Promise<Encoding> {
  const plan = await readPlan(store, runId);
  const repeated = plan.repeats ? await readJson<Encoding>(store, encodingKey(plan.repeats)) : undefined;
  // A repeat names the batches too, which keeps their comparisons in the cache.
  const encoding = plan.repeats
    ? { missing: [], batches: repeated?.batches ?? [], pending: [] }
    : await decide(store, plan);
  await writeJson(store, encodingKey(runId), encoding);
  return encoding;
}
