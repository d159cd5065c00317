import { forwardReturns } from "../evaluate/forward-returns.ts";
import { SortedSignal } from "../evaluate/rank-correlation.ts";
import type { Job } from "../job/schema.ts";
import { lazy, type Vector } from "../linalg/arena.ts";
import { presence, sum } from "../linalg/elements.ts";
import { Ordering, type Ranks } from "../linalg/ordering.ts";
import type { Block } from "../models/block.ts";
import type { Explanation, Fit, Signal } from "../models/model.ts";
import { PcaFit } from "../models/pca-fit.ts";
import { returnsAt, type Universe } from "../models/universe.ts";

/** A fold while its task runs. */
export interface Fold {
  /** Its last training row. */
  end: number;
  /** Of its task. */
  isLast: boolean;
  universe: Universe;
  /** Undefined if the universe is too small. */
  fit?: Fit;
}

/** The fit, if it has fixed loadings and kept a component. */
export function withLoadings({ fit }: Fold): PcaFit | undefined {
  return fit instanceof PcaFit && fit.kept.length > 0 ? fit : undefined;
}

const countPresent = (values: Vector): number => sum(presence(values));

/** A row that a fold scores. */
export class ScoredRow {
  readonly returns: Vector;
  /** Whether the fold has a fit, and at least half of its universe a value. */
  readonly isScored: boolean;
  readonly explanation: () => Explanation | undefined;
  readonly fold: Fold;
  readonly row: number;

  constructor(block: Block, fold: Fold, row: number) {
    this.fold = fold;
    this.row = row;
    this.returns = returnsAt(block, fold.universe.assets, row);
    this.isScored = fold.fit !== undefined && 2 * countPresent(this.returns) >= this.returns.length;
    this.explanation = lazy(() => (this.isScored ? fold.fit?.explain(row) : undefined));
  }
}

/** Some of the universe: the assets where `values` is not NaN. */
export interface Subset {
  values: Vector;
  count: number;
}

/** A row on which a fold predicts. Measures share its signals, its forward returns and their ranks. */
export class SignalDate {
  /** Empty if the fold has no fit. */
  readonly signals: () => (Signal | undefined)[];
  /** The assets with a value on this row. */
  readonly traded: () => Subset;
  /** For each horizon that the panel has rows for. */
  readonly forward: () => (Subset & { ranks: Ranks })[];
  private readonly sorted: (SortedSignal | undefined)[] = [];
  private readonly ranked: Map<number, Ranks>[] = [];
  readonly fold: Fold;
  readonly row: number;

  constructor(block: Block, job: Job, fold: Fold, row: number) {
    this.fold = fold;
    this.row = row;
    const { assets } = fold.universe;
    this.signals = lazy(() => fold.fit?.signals(row) ?? []);
    this.traded = lazy(() => {
      const values = returnsAt(block, assets, row);
      return { values, count: countPresent(values) };
    });
    this.forward = lazy(() =>
      forwardReturns(block, assets, row, job.horizons).map((values) => {
        const ranks = new Ordering(values).ranks();
        return { values, count: ranks.count, ranks };
      }),
    );
  }

  /** A signal's ranks among `traded` or a horizon of `forward`. These are nested, so their sizes tell them apart. */
  ranks(index: number, among: Subset): Ranks | undefined {
    const signal = this.signals()[index];
    if (!signal) return undefined;
    this.sorted[index] ??= new SortedSignal(signal);
    this.ranked[index] ??= new Map();
    const ranks = this.ranked[index].get(among.count) ?? this.sorted[index].ranks(among.values);
    this.ranked[index].set(among.count, ranks);
    return ranks;
  }
}
