import type { Job } from "../../job/schema.js";
import {
  allocate,
  allocateIndexes,
  firstIndexes,
  type Indexes,
  indexesOf,
  part,
  scoped,
  type Vector,
  zeros,
} from "../../linalg/arena.js";
import { Dense } from "../../linalg/dense.js";
import { equal, filled, pick, presence, select } from "../../linalg/elements.js";
import { kernels } from "../../linalg/kernels.js";
import { scaledRanks } from "../../linalg/ordering.js";
import type { Block, BlockCharacteristics, Snapshot } from "../block.js";
import type { Shape } from "../model.js";
import { MOMENTUM_ROWS } from "../signals.js";
import { overSizeFloor, RECENT_ROWS, returnsAt } from "../universe.js";
import { MAX_YEAR_ROWS, pastCharacteristics, pastNames } from "./past-characteristics.js";

/** The first return of a window uses the characteristics of the row before it, which look further back. */
export function characteristicsLookback(job: Job, window: number): number {
  return Math.max(MOMENTUM_ROWS, window + (job.characteristics ? RECENT_ROWS : MAX_YEAR_ROWS));
}

/** How many characteristics there are, with the constant. */
export const characteristicCount = (job: Job, shape: Shape): number =>
  1 + (shape.characteristics || pastNames(job).length);

/** A training row: its returns, and the characteristics of their assets on the row before. */
export interface CrossSection {
  z: Dense;
  returns: Vector;
  /** Whether z is that of the cross-section made before this one. It is valid until the next. */
  isRepeat: boolean;
}

/** Characteristics as the models see them: ranks in [-0.5, 0.5], 0 where missing, and last a constant 1. */
export class Characteristics {
  /** With the constant. */
  readonly count: number;
  private readonly raw: BlockCharacteristics;
  /** By column of the block: the ranks of the snapshot `ranked`, among the assets where `alive` is 1. */
  private readonly ranks: Dense;
  private readonly alive: Vector;
  private readonly columns: Indexes;
  private ranked?: Snapshot;
  /** Of the last cross-section. `count` is its number of assets, or 0 once the ranks have changed. */
  private readonly last: { count: number; assets: Indexes; z: Vector };

  constructor(
    private readonly block: Block,
    private readonly job: Job,
  ) {
    this.raw = block.characteristics ?? pastCharacteristics(block, job);
    this.count = this.raw.fields.length + 1;
    this.ranks = new Dense(this.count, block.assets.length);
    this.ranks.row(this.count - 1).fill(1);
    this.alive = zeros(block.assets.length);
    this.last = { count: 0, assets: allocateIndexes(block.assets.length), z: allocate(this.ranks.values.length) };
    this.columns = indexesOf([...block.assets.keys()]);
  }

  /** `count × assets`, as known at the close of the row. */
  at(row: number, assets: Indexes, z = new Dense(this.count, assets.length)): Dense {
    this.rank(row);
    for (let field = 0; field < this.count; field++) pick(this.ranks.row(field), assets, 0, z.row(field));
    return z;
  }

  /** Of the assets with a return that were alive, and not under the size floor, a row earlier. Too few make none. */
  crossSection(row: number): CrossSection | undefined {
    if (row === 0) return undefined;
    const { block, job, alive, last } = this;
    this.rank(row - 1);
    let listed = select(this.columns, alive, ">", 0);
    if (block.caps && job.sizeFloor) {
      const caps = block.caps[row - 1];
      listed = overSizeFloor(block, job.sizeFloor, caps, select(listed, caps, ">", 0));
    }
    const assets = select(listed, part(block.returns, row * alive.length, alive.length), ">", -Infinity);
    if (assets.length <= job.factors) return undefined;
    const z = new Dense(this.count, assets.length, part(last.z, 0, this.count * assets.length));
    const isRepeat = equal(assets, firstIndexes(last.assets, last.count));
    if (!isRepeat) this.at(row - 1, assets, z);
    last.assets.set(assets);
    last.count = assets.length;
    return { z, returns: returnsAt(block, assets, row), isRepeat };
  }

  /** Only assets with a value in the last few rows are ranked: which others a block has depends on later rows. */
  private rank(row: number): void {
    const { alive, ranks } = this;
    const snapshot = this.raw.ofRow[row];
    const [width, oldest] = [alive.length, Math.max(0, row + 1 - RECENT_ROWS)];
    const recent = filled(width, NaN);
    kernels.compound(recent.byteOffset, this.block.returns.byteOffset + 8 * oldest * width, row + 1 - oldest, width);
    if (snapshot === this.ranked && equal(presence(recent), alive)) return;
    this.ranked = snapshot;
    this.last.count = 0;
    presence(recent, alive);
    scoped(() => {
      for (let field = 0; field < this.count - 1; field++) scaledRanks(snapshot(field), recent, ranks.row(field));
    });
  }
}
