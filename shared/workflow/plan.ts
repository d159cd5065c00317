import { mapConcurrently } from "../concurrency.ts";
import { contentName, release, writeArrays } from "../encoding/stored-arrays.ts";
import { InputError } from "../errors.ts";
import { OUTPUT_VERSION } from "../generated/versions.ts";
import type { Inputs } from "../input/inputs.ts";
import { loadInputs } from "../input/load-inputs.ts";
import type { Job } from "../job/schema.ts";
import {
  CHUNKS,
  chunkKey,
  committedRuns,
  DETAILS,
  detailsKey,
  newRunId,
  PLANS,
  planKey,
  RESULTS,
  RUNS,
  resultKey,
  runIdOf,
} from "../output/layout.ts";
import { checkWritable } from "../output/ownership.ts";
import type { Panel } from "../panel/panel.ts";
import { summarizePanel } from "../panel/panel-summary.ts";
import type { RunFacts } from "../recording/table.ts";
import { readJson, writeJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { hasDetails } from "../tables/index.ts";
import { type Chunk, chunkCutter, cutSignals } from "./chunk.ts";
import { planFits } from "./plan-fits.ts";
import { checkLimits, combinedEstimates, type FunctionLimits } from "./resource-estimate.ts";
import type { Plan } from "./stored-plan.ts";
import { type Chunking, listTasks, type Task } from "./task.ts";
import { findRepeat } from "./written-files.ts";

export interface PlanOptions {
  /** Given again when the reducer found pieces missing and the run goes round once more. Default: a new id. */
  runId?: string;
  limits?: FunctionLimits;
  /** In place of the files that the job names. */
  inputs?: Inputs;
  /** Called with the number of tasks as soon as that is known, which is before any chunk is cut. */
  onCounted?(tasks: number): void;
}

function isForced({ recompute }: Job, task: Task): boolean {
  if (!recompute) return false;
  const [from, to] = recompute.split("..");
  return task.to >= from && (to === "" || task.from.slice(0, 10) <= to);
}

async function draft(
  store: Store,
  asked: Job,
  options: PlanOptions,
): Promise<{ plan: Plan; panel: Panel; cutters: Map<string, () => Chunk> }> {
  const startedAt = new Date().toISOString();
  await checkWritable(store, asked);
  const seen = [...(await store.list(RUNS)), ...(await store.list(PLANS))];
  const runId =
    options.runId ??
    newRunId(
      seen
        .flatMap(({ key }) => runIdOf(key) ?? [])
        .sort()
        .at(-1),
    );
  const inputs = options.inputs ?? (await loadInputs(asked));
  const { panel, signals } = inputs;
  const job = { ...asked, signalColumns: signals?.names };
  const rows = panel.times.length;
  const fits = planFits(job, inputs);
  const [{ schedule, chunkRows, foldsPerTask }] = fits;
  const estimates = combinedEstimates(fits.map((fit) => fit.estimates));
  if (options.limits) checkLimits(estimates, options.limits);

  options.onCounted?.(fits.reduce((count, fit) => count + Math.ceil(fit.schedule.folds.length / fit.foldsPerTask), 0));
  const cut = chunkCutter(inputs, chunkRows);
  const cutters = new Map<string, () => Chunk>();
  const nameOf = (cutter: () => Chunk): string => {
    const { header, arrays } = cutter();
    const name = contentName(header, arrays);
    cutters.set(name, cutter);
    return name;
  };
  const chunking: Chunking = {
    rows: chunkRows,
    names: Array.from({ length: Math.ceil(rows / chunkRows) }, (_, index) => nameOf(() => cut(index))),
    signalsOn: (start, end) => (signals ? [nameOf(() => cutSignals(signals, panel, start, end))] : []),
  };
  const tasks = fits
    .flatMap(({ jobs, schedule, taskSize, variants }) =>
      listTasks(jobs, panel, schedule, taskSize, chunking).map((task) => ({ ...task, variants })),
    )
    .map((task, index) => ({ ...task, index }));
  if (job.recompute && !tasks.some((task) => isForced(job, task))) {
    throw new InputError(
      `--recompute ${job.recompute} holds no fold. They run from ${tasks[0].from} to ${tasks.at(-1)?.to}.`,
    );
  }
  const facts: RunFacts = {
    job: job.compare || job.expanding ? job : { ...job, foldsPerTask },
    panel: inputs.scope ?? summarizePanel(panel.times, panel.intraday, panel.assets.length),
    assets: [...panel.assets, ...(inputs.emptyAssets ?? [])],
    referenceNames: inputs.reference?.names ?? [],
    characteristicNames: inputs.characteristics?.fields ?? [],
    groups: [...(inputs.groups ?? [])],
    rowsPerPrediction: job.given ? schedule.stride : 1,
  };
  const { account } = inputs;
  const { out, workers, keepRuns, maxAge, asked: _, ...shown } = job;
  const digest = contentName([OUTPUT_VERSION, { ...facts, job: shown }, account, tasks.map(({ result }) => result)]);
  const repeats = job.recompute ? undefined : await findRepeat(store, committedRuns(seen), digest);

  const earlier = options.runId ? await readJson<Plan>(store, planKey(runId)) : undefined;
  const stored = new Set([...(await keysIn(store, RESULTS)), ...(await keysIn(store, DETAILS))]);
  const keyMakers = hasDetails(job) ? [resultKey, detailsKey] : [resultKey];
  const isPending = (task: Task): boolean =>
    isForced(job, task) || !keyMakers.every((keyOf) => stored.has(keyOf(task.result)));
  const pending = repeats ? [] : tasks.filter(isPending).map(({ index }) => index);
  const computed = [...new Set([...(earlier?.computed ?? []), ...pending])].filter((index) => index < tasks.length);
  const folds = tasks.reduce((count, task) => count + task.folds.length, 0);
  const run = { runId, startedAt: earlier?.startedAt ?? startedAt, digest, repeats };
  const plan = {
    ...run,
    ...facts,
    account,
    rows,
    folds,
    driftFolds: schedule.driftFolds,
    tasks,
    pending,
    computed,
    estimates,
  };
  return { plan, panel, cutters };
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
  const { plan, panel, cutters } = await draft(store, job, options);
  // The plan goes first: from then on `prune` spares every piece that it names.
  await writeJson(store, planKey(plan.runId), plan);
  const stored = await keysIn(store, CHUNKS);
  const needed = new Set(plan.pending.flatMap((index) => plan.tasks[index].chunks));
  await mapConcurrently([...cutters], 8, async ([name, cut]) => {
    if (needed.has(name) && !stored.has(chunkKey(name))) await writeArrays(store, chunkKey(name), cut());
  });
  if (!options.inputs) release(panel.series.map(({ values }) => values));
  return plan;
}
