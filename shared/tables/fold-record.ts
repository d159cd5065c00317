import type { Job } from "../job/schema.ts";
import { EXCLUSIONS } from "../models/universe.ts";
import { assetsMeasure, loadingsMeasure, proximateMeasure } from "./common-measures.ts";
import type { Measure } from "./measure.ts";
import type { Orientation, Orienter } from "./orientation.ts";
import { Cursor } from "./tape.ts";

/** What every task writes for every fold. `FoldRecord` reads it back. */
export const foldMeasure: Measure = {
  name: "fold",
  start: (tape, { window }) => ({
    fold({ end, universe, fit }) {
      tape.push(end, end - window + 1, universe.assets.length, ...universe.excluded);
      if (!fit) return;
      tape.push(Number(fit.converged), fit.noiseBound, fit.boundSetter ?? NaN, fit.wildRow ?? NaN);
      tape.append(fit.variance);
      tape.append(fit.varianceShare);
      tape.append(fit.kept);
    },
  }),
};

/** A task's stored result, as the reducer sees it. */
export class TaskRecord {
  /** Of the rows of its block. */
  readonly times: Float64Array;
  private readonly arrays: Record<string, Float64Array>;
  readonly labels: Int32Array;

  /** `labels` has the code of each column of its block. */
  constructor(arrays: Record<string, Float64Array>, labels: Int32Array) {
    this.arrays = arrays;
    this.labels = labels;
    this.times = arrays.times;
  }

  labelsOf(columns: Float64Array): Int32Array {
    const labels = new Int32Array(columns);
    for (let i = 0; i < labels.length; i++) labels[i] = this.labels[labels[i]];
    return labels;
  }

  has({ name }: Measure): boolean {
    return name in this.arrays;
  }

  /** What the measure wrote for one of the task's folds or, by default, at its end. */
  read({ name }: Measure, fold?: number): Cursor {
    const [values, ends] = [this.arrays[name], this.arrays[`${name}.ends`]];
    const index = fold ?? ends.length;
    return new Cursor(values, index === 0 ? 0 : ends[index - 1], fold === undefined ? values.length : ends[index]);
  }
}

/** A proximate factor. */
export interface Holdings {
  component: number;
  /** The codes of their labels. */
  assets: Int32Array;
  loadings: Float64Array;
  weights: Float64Array;
}

/** In place: a result is read for one run alone. */
function signed(sign: number, values: Float64Array): Float64Array {
  for (let i = 0; sign < 0 && i < values.length; i++) values[i] = -values[i];
  return values;
}

/** One fold of a stored result, with its signs settled. */
export class FoldRecord {
  /** Its last training row in the task's block. */
  readonly end: number;
  readonly asOf: number;
  readonly trainStart: number;
  readonly assetCount: number;
  readonly excluded: Float64Array;
  /** How many rows it scores, and on how many it predicts. */
  readonly scoredRows: number;
  readonly signalDates: number;
  /** NaN where the fold has no fit. */
  readonly converged: number = NaN;
  readonly noiseBound: number = NaN;
  readonly boundSetter: number = NaN;
  /** The time of a row that left a hole in the mask. */
  readonly wildTime?: number;
  readonly variance?: Float64Array;
  readonly varianceShare?: Float64Array;
  readonly kept: number[] = [];
  readonly orientation: Orientation;
  private labels?: Int32Array;
  private signed?: { multiplier: Float64Array; vectors: Float64Array[] };
  private holdings?: Holdings[];
  readonly task: TaskRecord;
  private readonly index: number;

  constructor(task: TaskRecord, index: number, job: Job, orienter: Orienter) {
    this.task = task;
    this.index = index;
    const cursor = this.read(foldMeasure);
    this.end = cursor.next();
    this.asOf = task.times[this.end];
    this.trainStart = task.times[cursor.next()];
    this.assetCount = cursor.next();
    this.excluded = cursor.take(EXCLUSIONS.length);
    this.scoredRows = Math.min(job.step, task.times.length - 1 - this.end);
    this.signalDates = Math.min(job.step, task.times.length - this.end);
    if (!cursor.done) {
      this.converged = cursor.next();
      this.noiseBound = cursor.next();
      this.boundSetter = cursor.next();
      this.wildTime = task.times[cursor.next()];
      this.variance = cursor.take(job.factors);
      this.varianceShare = cursor.take(job.factors);
      while (!cursor.done) this.kept.push(cursor.next());
    }
    this.orientation = orienter.orient(this);
  }

  read(measure: Measure): Cursor {
    return this.task.read(measure, this.index);
  }

  /** The time of the row `offset` after `as_of`. */
  timeAt(offset: number): number {
    return this.task.times[this.end + offset];
  }

  /** The label of each asset of the universe. Needs `assetsMeasure`. */
  assets(): Int32Array {
    this.labels ??= this.task.labelsOf(this.read(assetsMeasure).take());
    return this.labels;
  }

  /** The kept components' loadings, signs applied. Needs `loadingsMeasure`. */
  loadings(): { multiplier: Float64Array; vectors: Float64Array[] } {
    if (!this.signed) {
      const cursor = this.read(loadingsMeasure);
      const multiplier = cursor.take(this.kept.length === 0 ? 0 : this.assetCount);
      const vectors = this.orientation.factors.map(({ sign }) => signed(sign, cursor.take(this.assetCount)));
      this.signed = { multiplier, vectors };
    }
    return this.signed;
  }

  /** The proximate factors in order of component, signs applied. Needs `proximateMeasure`. */
  proximate(): Holdings[] {
    const cursor = this.read(proximateMeasure);
    this.holdings ??= this.orientation.proximate
      .map(({ component, sign }) => {
        const count = cursor.next();
        const assets = this.task.labelsOf(cursor.take(count));
        return {
          component,
          assets,
          loadings: signed(sign, cursor.take(count)),
          weights: signed(sign, cursor.take(count)),
        };
      })
      .sort((a, b) => a.component - b.component);
    return this.holdings;
  }
}
