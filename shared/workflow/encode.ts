import { bisector } from "d3-array";
import { ParquetWriter, type Sink } from "../encoding/parquet-writer.ts";
import { release, writeArrays } from "../encoding/stored-arrays.ts";
import { TableWriter } from "../encoding/table-writer.ts";
import { MissingObjectError } from "../errors.ts";
import { scoped } from "../linalg/arena.ts";
import { detailsKey, partKey, resultKey } from "../output/layout.ts";
import type { FoldRecord, TaskRecord } from "../recording/fold-record.ts";
import { Recording } from "../recording/recording.ts";
import { Labels } from "../recording/rows.ts";
import type { Store } from "../store/store.ts";
import { comparisonsOf, perAssetTables, seamsOf } from "../tables/index.ts";
import { type Batch, tasksBefore } from "./orient.ts";
import { readOrientations, readTask, recordOf } from "./read-tasks.ts";
import { readPlan } from "./stored-plan.ts";
import type { Task } from "./task.ts";

// The second fan-out: per-asset tables as Parquet row groups, the comparisons between folds, and the seams between tasks.

/** The folds of a run, with their details. It holds only the tasks that were asked for since `forgetUnused`. */
class FoldCache {
  private held = new Map<Task, TaskRecord>();
  private used = new Map<Task, TaskRecord>();
  private readonly tasks: Task[];
  private readonly load: (task: Task) => Promise<TaskRecord>;

  constructor(tasks: Task[], load: (task: Task) => Promise<TaskRecord>) {
    this.tasks = tasks;
    this.load = load;
  }

  /** By its place in the run. */
  async at(fold: number): Promise<FoldRecord> {
    const task = this.tasks[bisector(({ firstFold }: Task) => firstFold).right(this.tasks, fold) - 1];
    const record = this.used.get(task) ?? this.held.get(task) ?? (await this.load(task));
    this.used.set(task, record);
    return record.folds[fold - task.firstFold];
  }

  /** Frees what no call has asked for since the last time. */
  forgetUnused(): void {
    release([...this.held].flatMap(([task, { arrays }]) => (this.used.has(task) ? [] : Object.values(arrays))));
    [this.held, this.used] = [this.used, new Map()];
  }
}

/**
 * Stores a batch's parts, and then its comparisons and seams. If something that it reads is missing or damaged it stores no
 * comparisons, and the reducer then sends the run round again.
 */
export async function encode(store: Store, runId: string, batch: Batch): Promise<boolean> {
  const [plan, orientations] = await Promise.all([readPlan(store, runId), readOrientations(store, runId)]);
  if (!orientations) return false;
  const { job, panel, account } = plan;
  const labels = new Labels();
  const folds = new FoldCache(plan.tasks, async (task) => {
    const stored = await readTask(store, task, true);
    if (!stored) throw new MissingObjectError(store.locate(detailsKey(task.result)));
    return recordOf(task, stored, job, labels, orientations);
  });
  const tasks = plan.tasks.slice(...batch.tasks);
  const count = tasks.reduce((total, task) => total + task.folds.length, 0);
  const comparisons = comparisonsOf(job).map((source) => ({ source, recording: new Recording(source, count) }));
  const seams = seamsOf(job).map((source) => ({ source, recording: new Recording(source, count) }));
  const starts = new Map(tasks.map(({ firstFold, index }) => [firstFold, index]));
  const tables = perAssetTables(job).map((table) => {
    const columns = table.columns(job);
    const sink: Sink = (bytes) => store.write(partKey(runId, batch.name, table.name), bytes);
    const writer = new TableWriter(columns, labels, new ParquetWriter(sink, columns, panel.intraday));
    return { writer, assembler: table.assemble(writer.rows, { ...plan, labels, account }) };
  });

  try {
    for (let place = tasks[0].firstFold; place < tasks[0].firstFold + count; place++) {
      const fold = await folds.at(place);
      for (const { source, recording } of comparisons) {
        const back = source.against === "previous" ? 1 : plan.driftFolds;
        const earlier = place >= back ? await folds.at(place - back) : undefined;
        scoped(() => source.compare(recording.out, fold, earlier, job, labels.texts.length));
        recording.endSlot();
      }
      const task = starts.get(place);
      const earlier: TaskRecord[] = [];
      for (const { firstFold } of task !== undefined && seams.length > 0 ? tasksBefore(plan, task) : [])
        earlier.push((await folds.at(firstFold)).task);
      for (const { source, recording } of seams) {
        if (task !== undefined) recording.out.values.append(source.join(fold.task, earlier, job, labels.texts.length));
        recording.endSlot();
      }
      for (const { writer, assembler } of tables) {
        assembler.fold?.(fold);
        if (writer.isFull) await writer.flush();
      }
      folds.forgetUnused();
    }
    await Promise.all(tables.map(({ writer }) => writer.close()));
  } catch (error) {
    if (!(error instanceof MissingObjectError)) throw error;
    // Reading the rest discards every damaged one now, so that one more round mends them all.
    for (const task of tasks) await readTask(store, task, true);
    await store.delete([resultKey(batch.name)]);
    return false;
  } finally {
    await Promise.all(tables.map(({ writer }) => writer.abandon()));
  }
  const arrays = Object.assign(
    { folds: Float64Array.of(count) },
    ...[...comparisons, ...seams].map(({ recording }) => recording.close()),
  );
  await writeArrays(store, resultKey(batch.name), { header: {}, arrays });
  return true;
}
