import type { Job } from "../job/schema.ts";
import { type Indexes, indexesOf, type Vector } from "../linalg/arena.ts";
import { pick, placeOfLargest, reciprocal, select, squareRoot } from "../linalg/elements.ts";
import { Ordering } from "../linalg/ordering.ts";
import { addScaled, multiply } from "../linalg/vector.ts";
import type { Block } from "./block.ts";
import { RollingMoments } from "./rolling-moments.ts";

/** An asset needs a value in this many last rows of the window. */
export const RECENT_ROWS = 5;
/** A cash-like asset, with under this share of the median standard deviation, would take over every portfolio. */
export const FLAT_SHARE = 0.01;

/** Why an asset with a value in the window is left out, in the order in which they are tested. */
export const EXCLUSIONS = ["low_coverage", "stale", "flat", "no_cap", "under_size_floor"] as const;

/** The assets of one fold. Every vector of a fold is in this order. */
export interface Universe {
  /** Ascending columns of the block. */
  assets: Indexes;
  /** Of the observed training values, with divisor n. */
  mean: Vector;
  sd: Vector;
  /** A count for each of `EXCLUSIONS`. */
  excluded: number[];
  /** The assets with a value in the window, and then those that are left after each of `EXCLUSIONS`. */
  stages: Indexes[];
  /** The sums behind `mean` and `sd`. */
  moments: RollingMoments;
}

/** The fewest values that meet a share of a count, forgiving the rounding in their product. */
export const atLeast = (share: number, count: number): number => Math.ceil(share * count - 1e-9);

/** Decides each fold's universe from the rows up to its end. */
export class UniverseTracker {
  private readonly moments: RollingMoments;
  private readonly columns: Indexes;
  private readonly block: Block;
  private readonly job: Job;
  private readonly window: number;

  constructor(block: Block, job: Job, window: number) {
    this.block = block;
    this.job = job;
    this.window = window;
    this.moments = new RollingMoments(block, window);
    this.columns = indexesOf([...block.assets.keys()]);
  }

  /** For ascending ends. */
  at(end: number): Universe {
    const { block, job, moments } = this;
    moments.advanceTo(end);
    const sd = squareRoot(multiply(moments.squares, reciprocal(moments.count)));
    const seen = select(this.columns, moments.count, ">", 0);
    const covered = select(seen, moments.count, ">=", atLeast(job.minCoverage, Math.min(this.window, end + 1)));
    const recent = select(covered, moments.lastSeen, ">", end - RECENT_ROWS);
    const moving = withoutFlat(select(recent, sd, ">", 0), sd);
    const caps = block.caps?.[end];
    const sized = caps ? select(moving, caps, ">", 0) : moving;
    const large = caps && job.sizeFloor ? overSizeFloor(block, job.sizeFloor, caps, sized) : sized;
    // Given signals need no history, so no asset is left out.
    const assets = job.given ? this.columns : large;
    const stages = [seen, covered, recent, moving, sized, large];
    return {
      assets,
      mean: addScaled(pick(moments.shift, assets), 1, pick(moments.offset, assets)),
      sd: pick(sd, assets),
      excluded: EXCLUSIONS.map((_, stage) => stages[stage].length - stages[stage + 1].length),
      stages,
      moments,
    };
  }
}

function withoutFlat(assets: Indexes, sd: Vector): Indexes {
  const own = pick(sd, assets);
  // The median takes a sort, and is seldom needed.
  if (select(assets, sd, ">", FLAT_SHARE * own[placeOfLargest(own)]).length === assets.length) return assets;
  return select(assets, sd, ">", FLAT_SHARE * new Ordering(own).quantile(0.5));
}

/** The assets whose cap reaches a percentile, such as `20%`, of those among them that set breakpoints. */
export function overSizeFloor({ breakpoints }: Block, percentile: string, caps: Vector, assets: Indexes): Indexes {
  const setters = breakpoints ? select(assets, breakpoints, ">", 0) : assets;
  const share = Number.parseFloat(percentile) / 100;
  return select(assets, caps, ">=", setters.length > 0 ? new Ordering(pick(caps, setters)).quantile(share) : Infinity);
}

/** The universe's returns on a row; NaN is a gap. */
export function returnsAt(block: Block, assets: Indexes, row: number): Vector {
  return pick(block.returns, assets, row * block.assets.length);
}
