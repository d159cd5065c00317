import type { Job } from "../../job/schema.ts";
import {
  allocate,
  allocateIndexes,
  firstIndexes,
  type Indexes,
  indexesOf,
  part,
  scoped,
  type Vector,
} from "../../linalg/arena.ts";
import { Dense } from "../../linalg/dense.ts";
import { equal, filled, pick, presence, select } from "../../linalg/elements.ts";
import { kernels } from "../../linalg/kernels.ts";
import { scaledRanks } from "../../linalg/ordering.ts";
import type { Block, BlockCharacteristics, Snapshot } from "../block.ts";
import type { Shape } from "../model.ts";
import { MOMENTUM_ROWS } from "../signals.ts";
import { overSizeFloor, RECENT_ROWS, returnsAt } from "../universe.ts";
import { MAX_YEAR_ROWS, pastCharacteristics, pastNames } from "./past-characteristics.ts";

/** The rows that one fold scores are new training rows of the next. Their ranks are kept, up to this many values. */
const KEPT_VALUES = 2 ** 21;

/** The first return of a window uses the characteristics of the row before it, which look further back. */
export function characteristicsLookback(job: Job, window: number): number {
  return Math.max(MOMENTUM_ROWS, window + (job.characteristics ? RECENT_ROWS : MAX_YEAR_ROWS));
}

/** How many characteristics there are, with the constant. */
export const characteristicCount = (job: Job, shape: Shape): number =>
  1 + (shape.characteristics || pastNames(job).length);

/** What a task holds of them: places from a file or values from the past, and the ranks that are kept. */
export function characteristicsBytes(job: Job, shape: Shape): number {
  const size = shape.assets * characteristicCount(job, shape);
  return (shape.characteristics ? 2 : 12) * size * (shape.window + shape.stride + 512) + 8 * (2 * size + KEPT_VALUES);
}

/** A training row: its returns, and the characteristics of their assets on the row before. */
export interface CrossSection {
  z: Dense;
  returns: Vector;
  /** Whether z is that of the cross-section made before this one. It is valid until the next. */
  isRepeat: boolean;
}

/** By column of the block: the ranks of a snapshot, among the assets where `alive` is 1. Rows may share them. */
export interface Ranked {
  snapshot: Snapshot;
  alive: Vector;
  ranks: Dense;
}

/** Characteristics as the models see them: ranks in [-0.5, 0.5], 0 where missing, and last a constant 1. */
export class RankedCharacteristics {
  /** With the constant. */
  readonly count: number;
  private readonly raw: BlockCharacteristics;
  private readonly columns: Indexes;
  /** Oldest first. The oldest gives its memory to the next. */
  private readonly kept: Omit<Ranked, "snapshot">[];
  private readonly ofRow: (Ranked | undefined)[] = [];
  /** Of the last cross-section, which had `count` assets. */
  private readonly last: { ranked?: Ranked; count: number; assets: Indexes; z?: Dense; room: Vector };
  private readonly block: Block;
  private readonly job: Job;

  constructor(block: Block, job: Job, stride: number) {
    this.block = block;
    this.job = job;
    const width = block.assets.length;
    this.raw = block.characteristics ?? pastCharacteristics(block, job);
    this.count = this.raw.fields.length + 1;
    const size = this.count * width;
    this.kept = Array.from({ length: stride * size < KEPT_VALUES ? stride + 1 : 1 }, () => ({
      alive: allocate(width),
      ranks: new Dense(this.count, width),
    }));
    this.last = { count: 0, assets: allocateIndexes(width), room: allocate(size) };
    this.columns = indexesOf([...block.assets.keys()]);
  }

  /** `count × assets`, as known at the close of the row. It is to be read, and only until another row is asked for. */
  at(row: number, assets: Indexes, room = allocate(this.count * assets.length)): Dense {
    const { ranks } = this.rankedAt(row);
    if (assets.length === ranks.columns) return ranks;
    const z = new Dense(this.count, assets.length, part(room, 0, this.count * assets.length));
    for (let field = 0; field < this.count; field++) pick(ranks.row(field), assets, 0, z.row(field));
    return z;
  }

  /** Of the assets with a return that were alive, and not under the size floor, a row earlier. Too few make none. */
  crossSection(row: number): CrossSection | undefined {
    if (row === 0) return undefined;
    const { block, job, columns, last } = this;
    const ranked = this.rankedAt(row - 1);
    let listed = select(columns, ranked.alive, ">", 0);
    if (block.caps && job.sizeFloor) {
      const caps = block.caps[row - 1];
      listed = overSizeFloor(block, job.sizeFloor, caps, select(listed, caps, ">", 0));
    }
    const assets = select(listed, part(block.returns, row * columns.length, columns.length), ">", -Infinity);
    if (assets.length <= job.factors) return undefined;
    const isRepeat = ranked === last.ranked && equal(assets, firstIndexes(last.assets, last.count));
    if (!isRepeat || !last.z) last.z = this.at(row - 1, assets, last.room);
    last.ranked = ranked;
    last.assets.set(assets);
    last.count = assets.length;
    return { z: last.z, returns: returnsAt(block, assets, row), isRepeat };
  }

  rankedAt(row: number): Ranked {
    const known = this.ofRow[row];
    const ranked = known && this.kept.includes(known) ? known : scoped(() => this.rank(row));
    this.ofRow[row] = ranked;
    return ranked;
  }

  /** Only assets with a value in the last few rows are ranked: which others a block has depends on later rows. */
  private rank(row: number): Ranked {
    const [snapshot, before] = [this.raw.ofRow[row], this.ofRow[row - 1]];
    const [width, oldest] = [this.columns.length, Math.max(0, row + 1 - RECENT_ROWS)];
    const recent = filled(width, NaN);
    kernels.compound(recent, this.block.returns.byteOffset + 8 * oldest * width, row + 1 - oldest, width);
    if (before?.snapshot === snapshot && this.kept.includes(before) && equal(presence(recent), before.alive))
      return before;
    const [{ alive, ranks }] = this.kept.splice(0, 1);
    scaledRanks(snapshot(), recent, ranks.slice(0, this.count - 1));
    filled(width, 1, ranks.row(this.count - 1));
    const ranked = { snapshot, alive: presence(recent, alive), ranks };
    this.kept.push(ranked);
    return ranked;
  }
}
