import { forwardReturns } from "../evaluate/forward-returns.ts";
import { quintilesOf } from "../evaluate/quintiles.ts";
import { MIN_PAIRS, rankCorrelation, SortedSignal } from "../evaluate/rank-correlation.ts";
import type { ReferenceFit } from "../evaluate/reference-fit.ts";
import type { Job } from "../job/schema.ts";
import { type Indexes, lazy, type Vector, vectorOf } from "../linalg/arena.ts";
import { presence, sum } from "../linalg/elements.ts";
import { Ordering, type Ranks } from "../linalg/ordering.ts";
import { addScaled, multiply } from "../linalg/vector.ts";
import type { Block } from "../models/block.ts";
import { modelOf } from "../models/index.ts";
import type { Explanation, Fit, Signal } from "../models/model.ts";
import { ownSignals } from "../models/own-signals.ts";
import { PcaFit } from "../models/pca-fit.ts";
import { returnsAt, type Universe } from "../models/universe.ts";

/** A fold's first and last training rows, and the last row that it scores, which the panel may not have yet. */
export type FoldRows = [first: number, last: number, lastScored: number];

/** A fold while its task runs. */
export interface Fold {
  rows: FoldRows;
  /** Of its task. */
  isLast: boolean;
  universe: Universe;
  /** Undefined if the universe is too small. */
  fit?: Fit;
  /** Undefined without a reference, or if `withLoadings` is. */
  reference(): ReferenceFit | undefined;
}

/** The fit, if it has fixed loadings and kept a component. */
export function withLoadings({ fit }: Pick<Fold, "fit">): PcaFit | undefined {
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
    this.explanation = lazy(() => (this.isScored ? fold.fit?.explain?.(row) : undefined));
  }
}

/** Some of the universe: the assets where `values` is not NaN. */
export interface Subset {
  values: Vector;
  count: number;
}

/** Forward returns, and their ranks. */
type Forward = Subset & { ranks: Ranks };

function subsetOf(values: Vector): Subset {
  return { values, count: countPresent(values) };
}

function rankedReturns(values: Vector): Forward {
  const ranks = new Ordering(values).ranks();
  return { values, count: ranks.count, ranks };
}

/** A row on which a fold predicts. Recorders share its signals, its forward returns and their ranks. */
export class SignalDate {
  readonly fold: Fold;
  readonly row: number;
  /** Empty if the fold has no fit. */
  readonly signals: () => (Signal | undefined)[];
  /** For each horizon that the panel has rows for. */
  readonly forward: () => Forward[];
  /** The assets with a value on this row. */
  private readonly traded: () => Subset;
  private readonly sorted: (SortedSignal | undefined)[] = [];
  private readonly ranked: Map<number, Ranks>[] = [];

  constructor(block: Block, job: Job, fold: Fold, row: number) {
    this.fold = fold;
    this.row = row;
    const { assets } = fold.universe;
    this.signals = lazy(() => {
      const { fit } = fold;
      if (!fit || !block.signals) return fit?.signals(row) ?? [];
      const built = fit.signals(row);
      built.length = modelOf(job).signalNames(job).length;
      return [...built, ...ownSignals(block.signals(row), assets, fit.exposuresAt?.(row))];
    });
    this.traded = lazy(() => subsetOf(returnsAt(block, assets, row)));
    this.forward = lazy(() =>
      (job.given?.isAligned ? [this.traded().values] : forwardReturns(block, job, assets, row)).map(rankedReturns),
    );
  }

  /** A signal's rank correlation with one horizon of `forward`, over the assets that have both. */
  ic(index: number, forward: Forward): { count: number; ic: number } {
    const signal = this.signals()[index];
    if (!signal) return { count: 0, ic: NaN };
    const ranks = this.ranks(signal, index, forward);
    const returns = ranks.count === forward.count ? forward.ranks : new Ordering(forward.values).ranks(signal.values);
    return { count: ranks.count, ic: rankCorrelation(ranks, returns) };
  }

  /** A signal's quintiles among the assets that have it and a value on this row. */
  quintiles(index: number): Indexes | undefined {
    const [signal, traded] = [this.signals()[index], this.traded()];
    if (!signal) return undefined;
    const ranks = this.ranks(signal, index, traded);
    // Adding 0 times the signal leaves a gap where it has one.
    return quintilesOf(
      ranks,
      ranks.count === traded.count ? traded.values : addScaled(vectorOf(traded.values), 0, signal.values),
    );
  }

  /**
   * What a strategy would hold, at any scale, of the assets that have a value on this row. `signals` is how many of
   * the strategies trade a signal. Undefined if it would hold nothing.
   */
  weights(strategy: number, signals: number): Vector | undefined {
    const [signal, traded] = [this.signals()[strategy], this.traded()];
    if (strategy >= signals) {
      const tangency = this.fold.fit?.tangencies(this.row)[strategy - signals];
      return tangency && multiply(tangency, presence(traded.values));
    }
    const ranks = signal && this.ranks(signal, strategy, traded);
    return ranks && ranks.count >= MIN_PAIRS ? ranks.centred : undefined;
  }

  /** Among `traded` or a horizon of `forward`. These are nested, so their sizes tell them apart. */
  private ranks(signal: Signal, index: number, among: Subset): Ranks {
    this.sorted[index] ??= new SortedSignal(signal);
    this.ranked[index] ??= new Map();
    const sorted = this.sorted[index];
    return this.ranked[index].getOrInsertComputed(among.count, () => sorted.ranks(among.values));
  }
}
