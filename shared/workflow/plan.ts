import { mapConcurrently } from "../concurrency.ts";
import { InputError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import type { Account, Inputs } from "../panel/inputs.ts";
import { loadInputs } from "../panel/load-inputs.ts";
import type { Panel } from "../panel/panel.ts";
import type { PanelSummary } from "../report/summary.ts";
import { summarizePanel } from "../report/summary.ts";
import { readJson, writeJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { counted } from "../text.ts";
import { type Chunk, chunkCutter } from "./chunk.ts";
import { CHUNKS, chunkKey, newRunId, planKey, RESULTS, resultKey } from "./layout.ts";
import { checkWritable } from "./ownership.ts";
import { contentName, writePiece } from "./piece.ts";
import { checkLimits, type Projection, project, type TaskLimits } from "./projection.ts";
import { automaticTaskSize, chunkRowsFor, listTasks, type Task } from "./task.ts";

/** A run, written down: all that the reducer needs beside the tasks' results. */
export interface Plan {
  runId: string;
  /** With `foldsPerTask` decided. */
  job: Job;
  panel: PanelSummary;
  /** Every asset of the file, even one without a return. */
  assets: string[];
  account: Account;
  referenceNames: string[];
  characteristicNames: string[];
  groups: [asset: string, group: string][];
  folds: number;
  tasks: Task[];
  /** The indexes of the tasks to fit now. */
  pending: number[];
  /** The indexes of the tasks that this run fits, now or in an earlier round. */
  computed: number[];
  projection: Projection;
}

export interface PlanOptions {
  /** Given again when the reducer found pieces missing and the run goes round once more. Default: a new id. */
  runId?: string;
  limits?: TaskLimits;
  /** In place of the files that the job names. */
  inputs?: Inputs;
  /** Called with the number of tasks as soon as that is known, which is before any chunk is cut. */
  onCounted?(tasks: number): void;
}

function windowOf(job: Job, { times, assets }: Panel): number {
  const window = job.window === "all" ? Math.max(3, times.length) : job.window;
  if (times.length < window) {
    throw new InputError(
      `${job.panel} has ${times.length} rows of returns, and the window needs ${window}. Give a longer panel or a shorter --window.`,
    );
  }
  if (assets.length <= job.factors) {
    throw new InputError(
      `${job.panel} has ${counted(assets.length, "asset")}, and --factors ${job.factors} needs at ` +
        `least ${job.factors + 1}. Give more assets${assets.length > 1 ? " or fewer factors" : ""}.`,
    );
  }
  return window;
}

/** How many assets are listed at some time in these rows. */
function assetsAlive({ series }: Panel, start: number, end: number): number {
  let count = 0;
  for (const { first, values } of series) if (first < end && first + values.length > start) count++;
  return count;
}

function isForced({ recompute }: Job, task: Task): boolean {
  if (!recompute) return false;
  const [from, to] = recompute.split("..");
  return task.to >= from && (to === "" || task.from.slice(0, 10) <= to);
}

async function draft(
  store: Store,
  job: Job,
  options: PlanOptions,
): Promise<{ plan: Plan; names: string[]; cut(index: number): Chunk }> {
  await checkWritable(store, job);
  const inputs = options.inputs ?? (await loadInputs(job));
  const { panel } = inputs;
  const rows = panel.times.length;
  const window = windowOf(job, panel);
  const characteristicNames = inputs.characteristics?.fields ?? [];
  const shape = { window, assets: assetsAlive(panel, 0, window), characteristics: characteristicNames.length };
  const foldsPerTask = job.foldsPerTask ?? automaticTaskSize(job, shape);
  const folds = Math.floor((rows - window) / job.step) + 1;

  const chunkRows = chunkRowsFor(shape);
  const starts = Array.from({ length: Math.ceil(rows / chunkRows) }, (_, index) => index * chunkRows);
  const span = window + foldsPerTask * job.step + chunkRows;
  const widest = starts.reduce((most, start) => Math.max(most, assetsAlive(panel, start, start + span)), 0);
  const projection = project(job, { ...shape, assets: widest }, foldsPerTask, folds);
  if (options.limits) checkLimits(projection, options.limits);

  options.onCounted?.(Math.ceil(folds / foldsPerTask));
  const cut = chunkCutter(inputs, chunkRows);
  const names = starts.map((_, index) => {
    const { header, arrays } = cut(index);
    return contentName(header, arrays);
  });
  const tasks = listTasks(job, panel, window, foldsPerTask, { rows: chunkRows, names });
  if (job.recompute && !tasks.some((task) => isForced(job, task))) {
    throw new InputError(
      `--recompute ${job.recompute} holds no fold. They run from ${tasks[0].from} to ${tasks.at(-1)?.to}.`,
    );
  }
  const plan: Plan = {
    runId: options.runId ?? newRunId(),
    job: { ...job, foldsPerTask },
    panel: summarizePanel(panel.times, panel.intraday, panel.assets.length),
    assets: [...panel.assets, ...(inputs.emptyAssets ?? [])],
    account: inputs.account,
    referenceNames: inputs.reference?.names ?? [],
    characteristicNames,
    groups: [...(inputs.groups ?? [])],
    folds,
    tasks,
    pending: [],
    computed: [],
    projection,
  };
  const earlier = options.runId ? await readJson<Plan>(store, planKey(plan.runId)) : undefined;
  const stored = await keysIn(store, RESULTS);
  const pending = tasks.filter((task) => !stored.has(resultKey(task.result)) || isForced(job, task));
  plan.pending = pending.map(({ index }) => index);
  plan.computed = [...new Set([...(earlier?.computed ?? []), ...plan.pending])].filter((index) => index < tasks.length);
  return { plan, names, cut };
}

async function keysIn(store: Store, folder: string): Promise<Set<string>> {
  return new Set((await store.list(folder)).map(({ key }) => key));
}

/** What `plan` would decide. It writes nothing. */
export async function preview(store: Store, job: Job, options: PlanOptions = {}): Promise<Plan> {
  return (await draft(store, job, options)).plan;
}

/** Reads and checks the inputs, decides the tasks, and stores the plan and the chunks that the pending tasks read. */
export async function plan(store: Store, job: Job, options: PlanOptions = {}): Promise<Plan> {
  const { plan, names, cut } = await draft(store, job, options);
  // The plan goes first: from then on `prune` spares every piece that it names.
  await writeJson(store, planKey(plan.runId), plan);
  const stored = await keysIn(store, CHUNKS);
  const needed = new Set(plan.pending.flatMap((index) => plan.tasks[index].chunks));
  await mapConcurrently(names, 8, async (name, index) => {
    if (needed.has(name) && !stored.has(chunkKey(name))) await writePiece(store, chunkKey(name), cut(index));
  });
  return plan;
}
