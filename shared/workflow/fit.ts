import { mapConcurrently } from "../concurrency.ts";
import { readArrays, release, writeArrays } from "../encoding/stored-arrays.ts";
import { ConvergenceError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { scoped } from "../linalg/arena.ts";
import type { Block } from "../models/block.ts";
import { modelOf } from "../models/index.ts";
import { UniverseTracker } from "../models/universe.ts";
import { chunkKey, detailsKey, resultKey } from "../output/layout.ts";
import { DAY, formatTime } from "../panel/panel.ts";
import type { FoldRows } from "../recording/fold.ts";
import { type Fold, ScoredRow, SignalDate } from "../recording/fold.ts";
import type { Arrays } from "../recording/recording.ts";
import { Recording } from "../recording/recording.ts";
import type { Store } from "../store/store.ts";
import { hasDetails, recordersOf } from "../tables/index.ts";
import type { Chunk } from "./chunk.ts";
import { joinChunks } from "./join-chunks.ts";
import type { Task } from "./task.ts";

/** The arrays of each recorder of the job. */
function recordFolds(block: Block, job: Job, { pace, folds, origin }: Task): { result: Arrays; details: Arrays } {
  const tracker = new UniverseTracker(block, job, pace.window);
  const fitFold = modelOf(job).start(block, job, pace);
  const recorders = recordersOf(job).map((source) => {
    const recording = new Recording(source, folds.length);
    return { source, recording, ...source.start(recording.out, { block, job, window: pace.window, origin }) };
  });
  const [predicts, scores] = [recorders.some(({ date, trade }) => date || trade), recorders.some(({ row }) => row)];

  const recordFold = (rows: FoldRows, isLast: boolean): void => {
    const [, end, lastScored] = rows;
    const universe = tracker.at(end);
    const fit = universe.assets.length > job.factors ? fitFold(end, universe) : undefined;
    const fold: Fold = { rows, isLast, universe, fit };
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
    for (const { recording } of recorders) recording.endSlot();
  }
  const [result, details]: Arrays[] = [{ times: block.times }, {}];
  for (const { source, recording, finish } of recorders) {
    finish?.();
    Object.assign(source.isPerAsset ? details : result, recording.close());
  }
  return { result, details };
}

/**
 * Fits a task's folds and stores the result. If a chunk is missing or damaged it stores nothing and returns false:
 * the orient stage then finds the result missing, and the next plan writes the chunk again.
 */
export async function fit(store: Store, job: Job, task: Task): Promise<boolean> {
  const chunks = await mapConcurrently(task.chunks, 16, (name) => readArrays<Chunk>(store, chunkKey(name)));
  if (!chunks.every((chunk) => chunk !== undefined)) return false;
  const { assets, result, details } = scoped(() => {
    const block = joinChunks(chunks, task.folds[0][1]);
    return { assets: block.assets, ...recordFolds(block, job, task) };
  });
  const [small, large] = [
    { header: { assets }, arrays: result },
    { header: {}, arrays: details },
  ];
  if (hasDetails(job)) await writeArrays(store, detailsKey(task.result), large);
  await writeArrays(store, resultKey(task.result), small);
  release([small, large, ...chunks].flatMap(({ arrays }) => Object.values(arrays)));
  return true;
}
