import { foldRecorder, loadingsRecorder, proximateRecorder, universeRecorder } from "./common-recorders.ts";
import { type Arrays, type NamedFields, partOf, readSlot } from "./recording.ts";

/** A task's stored arrays, as later stages see them. */
export class TaskRecord {
  /** Of the rows of its block. */
  readonly times: Float64Array;
  /** The code of each column of its block. */
  readonly labels: Int32Array;
  readonly folds: FoldRecord[];
  readonly arrays: Arrays;

  /** `orientationOf` takes a fold's place in the task, and its kept components. */
  constructor(arrays: Arrays, labels: Int32Array, orientationOf: (index: number, kept: number[]) => Orientation) {
    this.arrays = arrays;
    this.labels = labels;
    this.times = arrays.times;
    const length = arrays[foldRecorder.name].length / foldRecorder.fields.length - 1;
    this.folds = Array.from({ length }, (_, index) => new FoldRecord(this, index, orientationOf));
  }

  labelsOf(columns: Float64Array): Int32Array {
    const labels = new Int32Array(columns);
    for (let i = 0; i < labels.length; i++) labels[i] = this.labels[labels[i]];
    return labels;
  }

  has({ name }: NamedFields): boolean {
    return name in this.arrays;
  }

  /** What a seam with the earlier tasks gave. Only the reducer can ask. */
  seam(source: NamedFields<"values">): Float64Array {
    return this.folds[0].compared(source).values;
  }

  /** What a recorder wrote at the task's end. */
  read<Field extends string>(source: NamedFields<Field>): Record<Field, Float64Array> {
    return readSlot(this.arrays, source, this.folds.length);
  }
}

/** Where one of a fold's vectors goes in the tables: under which component, counted from 0, and with which sign. */
export interface Placement {
  component: number;
  sign: number;
}

/** For each kept component, in the order in which the task wrote them down. */
export interface Orientation {
  factors: (Placement & { alignment: number })[];
  proximate: Placement[];
}

/** A proximate factor. */
export interface Holdings {
  component: number;
  /** The codes of their labels. */
  assets: Int32Array;
  loadings: Float64Array;
  weights: Float64Array;
}

/** In place: arrays that were read from the store belong to one record. */
function signed(sign: number, values: Float64Array): Float64Array {
  for (let i = 0; sign < 0 && i < values.length; i++) values[i] = -values[i];
  return values;
}

/** One fold of a stored task, with its signs settled. */
export class FoldRecord {
  readonly task: TaskRecord;
  /** What `foldRecorder` wrote. */
  readonly basics: Record<(typeof foldRecorder.fields)[number], Float64Array>;
  readonly asOf: number;
  readonly assetCount: number;
  readonly kept: number[];
  /** How many rows it scores, and on how many it predicts. */
  readonly scoredRows: number;
  readonly signalDates: number;
  readonly orientation: Orientation;
  /** In the reducer: the comparisons of its batch, and its place there. */
  batch?: { arrays: Arrays; slot: number };
  private readonly index: number;
  /** Its last training row in the task's block. */
  private readonly end: number;
  private labels?: Int32Array;
  private signed?: { multiplier: Float64Array; vectors: Float64Array[] };
  private holdings?: Holdings[];

  constructor(task: TaskRecord, index: number, orientationOf: (index: number, kept: number[]) => Orientation) {
    this.task = task;
    this.index = index;
    this.basics = this.read(foldRecorder);
    const { rows, assetCount, kept } = this.basics;
    this.end = rows[1];
    this.asOf = task.times[this.end];
    this.assetCount = assetCount[0];
    this.kept = Array.from(kept);
    this.scoredRows = Math.min(rows[2], task.times.length - 1) - this.end;
    this.signalDates = Math.min(rows[2], task.times.length) - this.end;
    this.orientation = orientationOf(index, this.kept);
  }

  read<Field extends string>(source: NamedFields<Field>): Record<Field, Float64Array> {
    return readSlot(this.task.arrays, source, this.index);
  }

  /** What a comparison with an earlier fold found. Only the reducer can ask. */
  compared<Field extends string>(source: NamedFields<Field>): Record<Field, Float64Array> {
    return readSlot(this.batch?.arrays ?? {}, source, this.batch?.slot ?? 0);
  }

  /** The time of the row `offset` after `as_of`. */
  timeAt(offset: number): number {
    return this.task.times[this.end + offset];
  }

  /** The label of each asset of the universe. Needs `universeRecorder`. */
  assets(): Int32Array {
    this.labels ??= this.task.labelsOf(this.read(universeRecorder).columns);
    return this.labels;
  }

  /** The kept components' loadings, signs applied. Needs `loadingsRecorder`. */
  loadings(): { multiplier: Float64Array; vectors: Float64Array[] } {
    if (!this.signed) {
      const { multiplier, loadings } = this.read(loadingsRecorder);
      const vectors = this.orientation.factors.map(({ sign }, k) =>
        signed(sign, partOf(loadings, k, this.kept.length)),
      );
      this.signed = { multiplier, vectors };
    }
    return this.signed;
  }

  /** The proximate factors in order of component, signs applied. Needs `proximateRecorder`. */
  proximate(): Holdings[] {
    if (!this.holdings) {
      const { counts, columns, loadings, weights } = this.read(proximateRecorder);
      let end = 0;
      this.holdings = this.orientation.proximate.map(({ component, sign }, k) => {
        end += counts[k];
        const own = (values: Float64Array): Float64Array => values.subarray(end - counts[k], end);
        const assets = this.task.labelsOf(own(columns));
        return { component, assets, loadings: signed(sign, own(loadings)), weights: signed(sign, own(weights)) };
      });
      this.holdings.sort((a, b) => a.component - b.component);
    }
    return this.holdings;
  }
}
