import { mapConcurrently } from "../concurrency.ts";
import { readArrays, release, writeArrays } from "../encoding/stored-arrays.ts";
import { ConvergenceError } from "../errors.ts";
import { referenceFit } from "../evaluate/reference-fit.ts";
import type { Job } from "../job/schema.ts";
import { lazy, scoped } from "../linalg/arena.ts";
import type { Block } from "../models/block.ts";
import { modelOf } from "../models/index.ts";
import { UniverseTracker } from "../models/universe.ts";
import { chunkKey, detailsKey, resultKey } from "../output/layout.ts";
import { DAY, formatTime } from "../panel/panel.ts";
import { type Fold, type FoldRows, ScoredRow, SignalDate, withLoadings } from "../recording/fold.ts";
import { type Arrays, Recording } from "../recording/recording.ts";
import type { Store } from "../store/store.ts";
import { hasDetails, recordersOf } from "../tables/index.ts";
import type { Chunk } from "./chunk.ts";
import { joinChunks, joinSignals } from "./join-chunks.ts";
import { jobsOf, largestOf, prefixOf, type Task } from "./task.ts";

/** Starts the recorders of one job. `record` takes each fold in turn. */
function startRecorders(block: Block, job: Job, { folds, origin }: Task) {
  const recorders = recordersOf(job).map((source) => {
    const recording = new Recording(source, folds.length);
    return { source, recording, ...source.start(recording.out, { block, job, origin }) };
  });
  const [predicts, scores] = [recorders.some(({ date, trade }) => date || trade), recorders.some(({ row }) => row)];
  const record = (fold: Fold): void => {
    const [, end, lastScored] = fold.rows;
    for (const hooks of recorders) hooks.fold?.(fold);
    for (let row = end; row < Math.min(lastScored, block.times.length); row++) {
      scoped(() => {
        const date = predicts ? new SignalDate(block, job, fold, row) : undefined;
        if (date && (row === end || !job.given)) for (const hooks of recorders) hooks.date?.(date);
        if (date) for (const hooks of recorders) hooks.trade?.(date);
        const scored = scores && row + 1 < block.times.length ? new ScoredRow(block, fold, row + 1) : undefined;
        if (scored) for (const hooks of recorders) hooks.row?.(scored);
      });
    }
    for (const { recording } of recorders) recording.endSlot();
  };
  return { job, recorders, record };
}

/** The arrays of each recorder of each job. */
function recordFolds(block: Block, jobs: Job[], task: Task): { result: Arrays; details: Arrays } {
  const { pace, folds } = task;
  const fitted = largestOf(jobs);
  const tracker = new UniverseTracker(block, fitted, pace.window);
  const fitFold = modelOf(fitted).start(block, fitted, pace);
  const served = jobs.map((job) => startRecorders(block, job, task));

  const recordFold = (rows: FoldRows, isLast: boolean): void => {
    const universe = tracker.at(rows[1]);
    const fit = universe.assets.length > fitted.factors ? fitFold(rows[1], universe) : undefined;
    const reference = lazy(() => {
      const parts = withLoadings({ fit })?.parts;
      return parts && referenceFit(parts);
    });
    for (const { job, record } of served)
      record({ rows, isLast, universe, fit: job === fitted ? fit : fit?.forJob?.(job), reference });
  };

  for (const [index, rows] of folds.entries()) {
    try {
      scoped(() => recordFold(rows, index === folds.length - 1));
    } catch (error) {
      if (!(error instanceof ConvergenceError)) throw error;
      const time = block.times[rows[1]];
      throw new ConvergenceError(
        `The fold of ${formatTime(time, time % DAY !== 0)} could not be fitted: ${error.message}`,
      );
    }
  }
  const [result, details]: Arrays[] = [{ times: block.times }, {}];
  for (const [at, { recorders }] of served.entries()) {
    for (const { source, recording, finish } of recorders) {
      finish?.();
      for (const [name, values] of Object.entries(recording.close())) {
        const isDetail = source.isPerAsset || source.detailFields?.some((field) => name === `${source.name}.${field}`);
        (isDetail && !fitted.compare ? details : result)[prefixOf(task, at) + name] = values;
      }
    }
  }
  return { result, details };
}

/**
 * Fits a task's folds and stores the result. If a chunk is missing or damaged it stores nothing and returns false:
 * the orient stage then finds the result missing, and the next plan writes the chunk again. `later` are tasks
 * of the same `groupTasks` group, which share its block and nothing else, so that their bits are the same either way.
 */
export async function fit(store: Store, job: Job, task: Task, ...later: Task[]): Promise<boolean> {
  const chunks = await mapConcurrently(task.chunks, 16, (name) => readArrays<Chunk>(store, chunkKey(name)));
  if (!chunks.every((chunk) => chunk !== undefined)) return false;
  const { assets, recorded } = scoped(() => {
    const [block, jobs] = [joinChunks(chunks), jobsOf(job, task)];
    const record = (one: Task) =>
      scoped(() => {
        const signals = joinSignals(chunks, block, one.folds[0][1]);
        return { name: one.result, ...recordFolds({ ...block, signals }, jobs, one) };
      });
    return { assets: block.assets, recorded: [task, ...later].map(record) };
  });
  for (const { name, result, details } of recorded) {
    if (hasDetails(job)) await writeArrays(store, detailsKey(name), { header: {}, arrays: details });
    await writeArrays(store, resultKey(name), { header: { assets }, arrays: result });
  }
  const used = [...recorded.flatMap(({ result, details }) => [result, details]), ...chunks.map(({ arrays }) => arrays)];
  release(used.flatMap((arrays) => Object.values(arrays)));
  return true;
}
