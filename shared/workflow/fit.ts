import { mapConcurrently } from "../concurrency.ts";
import { ConvergenceError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { scoped } from "../linalg/arena.ts";
import type { Block } from "../models/block.ts";
import { MODELS } from "../models/index.ts";
import { UniverseTracker } from "../models/universe.ts";
import { DAY, formatTime } from "../panel/panel.ts";
import type { Store } from "../store/store.ts";
import { type Fold, ScoredRow, SignalDate } from "../tables/fold.ts";
import { measuresOf } from "../tables/index.ts";
import { Tape } from "../tables/tape.ts";
import type { Chunk } from "./chunk.ts";
import { joinChunks } from "./join-chunks.ts";
import { chunkKey, resultKey } from "./layout.ts";
import { readPiece, release, writePiece } from "./piece.ts";
import type { Task, TaskResult } from "./task.ts";

function measureFolds(block: Block, job: Job, task: Task): TaskResult {
  const rows = block.times.length;
  const tracker = new UniverseTracker(block, job, task.window);
  const fitFold = MODELS[job.method].start(block, job, task.window);
  const takers = measuresOf(job).map((measure) => {
    const tape = new Tape();
    return {
      name: measure.name,
      tape,
      ends: new Float64Array(task.folds),
      ...measure.start(tape, { block, job, window: task.window }),
    };
  });
  const predicts = takers.some(({ date }) => date);

  const measureFold = (end: number, isLast: boolean): void => {
    const universe = tracker.at(end);
    const fit = universe.assets.length > job.factors ? fitFold(end, universe) : undefined;
    const fold: Fold = { end, isLast, universe, fit };
    for (const taker of takers) taker.fold?.(fold);
    for (let row = end; row < Math.min(end + job.step, rows); row++) {
      scoped(() => {
        const date = predicts ? new SignalDate(block, job, fold, row) : undefined;
        if (date) for (const taker of takers) taker.date?.(date);
        const scored = row + 1 < rows ? new ScoredRow(block, fold, row + 1) : undefined;
        if (scored) for (const taker of takers) taker.row?.(scored);
      });
    }
  };

  for (let index = 0; index < task.folds; index++) {
    const end = task.firstEnd + index * job.step;
    try {
      scoped(() => measureFold(end, index === task.folds - 1));
    } catch (error) {
      if (!(error instanceof ConvergenceError)) throw error;
      const asOf = formatTime(block.times[end], block.times[end] % DAY !== 0);
      throw new ConvergenceError(`The fold of ${asOf} could not be fitted: ${error.message}`);
    }
    for (const { tape, ends } of takers) {
      ends[index] = tape.length;
      // The first fold also writes what a task needs once, so the second is the one that tells the size.
      if (index === 1) tape.reserve(Math.ceil(ends[0] + 1.25 * task.folds * (ends[1] - ends[0])));
    }
  }
  const arrays: TaskResult["arrays"] = { times: block.times };
  for (const { name, tape, ends, finish } of takers) {
    finish?.();
    arrays[name] = tape.values();
    arrays[`${name}.ends`] = ends;
  }
  return { header: { assets: block.assets }, arrays };
}

/**
 * Fits a task's folds and stores the result. If a chunk is missing or damaged it stores nothing and returns false:
 * the reducer then finds the result missing, and the next plan writes the chunk again.
 */
export async function fit(store: Store, job: Job, task: Task): Promise<boolean> {
  const chunks = await mapConcurrently(task.chunks, 16, (name) => readPiece<Chunk>(store, chunkKey(name)));
  if (!chunks.every((chunk) => chunk !== undefined)) return false;
  const result = scoped(() => measureFolds(joinChunks(chunks), job, task));
  await writePiece(store, resultKey(task.result), result);
  release([result, ...chunks]);
  return true;
}
