import type { Vector } from "../linalg/arena.ts";
import { Ordering, type Ranks } from "../linalg/ordering.ts";
import { dot } from "../linalg/vector.ts";
import type { Signal } from "../models/model.ts";

/** With fewer assets, a signal has no IC and is not traded. */
export const MIN_PAIRS = 10;

/** Relative to a signal's scale: values this close are tied, and a signal with this little range is constant. */
const TIE = 1e-10;
const CONSTANT = 1e-7;

/** A signal sorted once, to be ranked among any subset of its assets. Rounding noise is never ranked. */
export class SortedSignal {
  private readonly ordering: Ordering;
  private readonly tie: number;

  constructor({ values, scale }: Signal) {
    this.ordering = new Ordering(values);
    const { sorted, count } = this.ordering;
    this.tie = sorted[count - 1] - sorted[0] > CONSTANT * scale ? TIE * scale : Infinity;
  }

  /** Among the assets where `present` is not NaN. */
  ranks(present: Vector): Ranks {
    return this.ordering.ranks(present, this.tie);
  }
}

/** Spearman's correlation of two rankings of the same assets; NaN if they are too few or a side is constant. */
export function rankCorrelation(a: Ranks, b: Ranks): number {
  if (a.count < MIN_PAIRS) return NaN;
  return dot(a.centred, b.centred) / Math.sqrt(dot(a.centred, a.centred) * dot(b.centred, b.centred));
}

/** The IC of predictions taken as exact, over the assets that have both values. */
export function spearman(predictions: Vector, returns: Vector): { count: number; ic: number } {
  const ranks = new Ordering(predictions).ranks(returns);
  return { count: ranks.count, ic: rankCorrelation(ranks, new Ordering(returns).ranks(predictions)) };
}
