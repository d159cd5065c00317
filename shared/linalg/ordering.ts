import { allocate, allocateIndexes, type Indexes, type Vector } from "./arena.ts";
import type { Dense } from "./dense.ts";
import { kernels } from "./kernels.ts";

export interface Ranks {
  /** Ranks less their mean, ties averaged; 0 for what was not ranked. */
  centred: Vector;
  count: number;
}

/** A vector's values in ascending order, NaN left out and equal values in their first order. */
export class Ordering {
  readonly count: number;
  /** The first `count` of each are set. */
  readonly sorted: Vector;
  readonly indexes: Indexes;
  private readonly scratch: Vector;
  private readonly values: Vector;

  constructor(values: Vector) {
    this.values = values;
    const n = values.length;
    this.sorted = allocate(n);
    this.indexes = allocateIndexes(n);
    this.scratch = allocate(3 * n + 8);
    this.count = kernels.sort(this.sorted, this.indexes, values, n, this.scratch);
  }

  /** Ranks among the elements where `among` is not NaN. Neighbours no more than `tie` apart are tied. */
  ranks(among: Vector = this.values, tie = 0): Ranks {
    const n = this.values.length;
    const centred = allocate(n);
    const count = kernels.rank(centred, this.sorted, this.indexes, this.count, among, tie, n, this.scratch);
    return { centred, count };
  }

  /** By linear interpolation, for a share from 0 to 1. */
  quantile(share: number): number {
    const position = (this.count - 1) * share;
    const below = Math.floor(position);
    const low = this.sorted[below];
    return position === below ? low : low + (this.sorted[below + 1] - low) * (position - below);
  }
}

/** Each value's place in its row: twice the number of smaller values, plus the number of its equals and itself. 0 for NaN. */
export function placesInRows({ rows, columns, values }: Dense): Indexes {
  const places = allocateIndexes(values.length);
  kernels.placesInRows(places, values, rows, columns, allocate(7 * columns + 24));
  return places;
}

/**
 * Ranks from -0.5 to 0.5 in each row, ties averaged, of the elements with a place over 0 and a value in `among`; 0 for
 * the rest. The places are spent.
 */
export function scaledRanks(places: Indexes, among: Vector, { rows, columns, values }: Dense): void {
  kernels.scaledRanks(values, places, among, rows, columns, allocate(columns + 4));
}
