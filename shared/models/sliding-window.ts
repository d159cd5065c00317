import type { Job } from "../job/schema.ts";
import { allocate, allocateIndexes, firstIndexes, type Indexes, part, type Vector, zeros } from "../linalg/arena.ts";
import { equal, pick, place } from "../linalg/elements.ts";
import { scale } from "../linalg/vector.ts";
import type { Block } from "./block.ts";
import type { Pace } from "./model.ts";
import { RollingGram } from "./rolling-gram.ts";
import { ScaledWindow } from "./scaled-window.ts";
import type { Universe } from "./universe.ts";
import { FREE, WindowRows } from "./window-rows.ts";

/** About how many products with the window a fold takes. */
const productsPerFold = (job: Job): number => 12 + 2 * job.factors;

/** Beyond this the Gram matrix leaves the cache, and its five copies take too much memory. */
const MAX_GRAM_SLOTS = 2048;

/** Multiply-adds for a fold, with the Gram matrix and straight from the rows. */
export function foldWork(job: Job, { window, stride }: Pace, slots: number): { gram: number; rows: number } {
  const upkeep = Math.min(stride, window / 2) + window / 2 / (job.foldsPerTask ?? 64);
  return {
    gram: slots > MAX_GRAM_SLOTS ? Infinity : slots * slots * (productsPerFold(job) + upkeep),
    rows: 2.5 * slots * window * productsPerFold(job),
  };
}

/** With room for a few newcomers, so that a listing seldom forces a new layout. */
const slotsFor = (assets: number): number => 4 * Math.ceil((assets * 1.005 + 1) / 4);

/** Carries a task's training window from fold to fold, doing work only for the rows and assets that change. */
export class SlidingWindow {
  private readonly rows: WindowRows;
  private readonly gram: RollingGram;
  private usesGram = false;
  private readonly slotOf: Int32Array;
  /** The epoch of each asset's moments when it was given its slot. */
  private readonly epochOf: Int32Array;
  private gapsHoldMeans = false;
  /** The last universe: how many assets it had, and each one's column, epoch and slot. */
  private readonly last: { count: number; assets: Indexes; epochs: Vector; slots: Indexes };
  private readonly job: Job;
  private readonly pace: Pace;

  constructor(block: Block, job: Job, pace: Pace) {
    this.pace = pace;
    this.job = job;
    const maxSlots = slotsFor(block.assets.length);
    this.rows = new WindowRows(block, pace.window, maxSlots);
    this.gram = new RollingGram(this.rows, Math.min(maxSlots, MAX_GRAM_SLOTS));
    this.slotOf = new Int32Array(block.assets.length).fill(FREE);
    this.epochOf = new Int32Array(block.assets.length);
    this.last = {
      count: 0,
      assets: allocateIndexes(maxSlots),
      epochs: allocate(maxSlots),
      slots: allocateIndexes(maxSlots),
    };
  }

  /** The window that ends at a later row than before. It is valid until the next call. */
  at(end: number, universe: Universe, multiplier: Vector): ScaledWindow {
    const { rows, last } = this;
    const { assets, moments } = universe;
    const epochs = pick(moments.epoch, assets);
    const isSame =
      equal(assets, firstIndexes(last.assets, last.count)) && equal(epochs, part(last.epochs, 0, last.count));
    if (isSame && 2 * (end - rows.end) < rows.window) this.rollTo(end);
    else {
      if (!this.follow(end, universe)) this.restart(end, universe);
      last.count = assets.length;
      last.assets.set(assets);
      scale(1, epochs, last.epochs);
      for (let i = 0; i < assets.length; i++) last.slots[i] = this.slotOf[assets[i]];
    }
    const slots = firstIndexes(last.slots, last.count);
    const means = place(pick(moments.offset, assets), slots, zeros(rows.matrix.columns));
    const gram = this.usesGram ? this.gram.product(means, () => this.emptyGaps()) : undefined;
    let isFilled = false;
    const filledRows = (): WindowRows => {
      if (!isFilled) rows.fillGaps(means);
      isFilled = this.gapsHoldMeans = true;
      return rows;
    };
    return new ScaledWindow(rows.matrix.rows, filledRows, rows.gapped, gram, slots, means, multiplier);
  }

  private rollTo(end: number): void {
    const previousEnd = this.rows.end;
    while (this.rows.end < end) this.rows.roll();
    if (this.usesGram) this.gram.rollFrom(previousEnd);
  }

  private emptyGaps(): void {
    if (this.gapsHoldMeans) this.rows.fillGaps();
    this.gapsHoldMeans = false;
  }

  private restart(end: number, { assets, moments }: Universe): void {
    const slots = slotsFor(assets.length);
    this.rows.reset(end, assets, slots, moments.shift);
    this.gapsHoldMeans = false;
    this.slotOf.fill(FREE);
    assets.forEach((asset, slot) => {
      this.slotOf[asset] = slot;
    });
    this.epochOf.set(moments.epoch);
    const work = foldWork(this.job, this.pace, slots);
    this.usesGram = work.gram < work.rows;
    if (this.usesGram) this.gram.rebuild();
  }

  /** Updates the window in place, unless starting again is cheaper. */
  private follow(end: number, { assets, moments }: Universe): boolean {
    const { rows, slotOf, epochOf } = this;
    const slots = rows.matrix.columns;
    if (2 * (end - rows.end) >= rows.window || assets.length > slots || slotsFor(assets.length) < 0.8 * slots)
      return false;
    const stays = new Uint8Array(slots);
    const newcomers: number[] = [];
    for (const asset of assets) {
      if (slotOf[asset] !== FREE && epochOf[asset] === moments.epoch[asset]) stays[slotOf[asset]] = 1;
      else newcomers.push(asset);
    }
    if (newcomers.length > 1 + slots / 8) return false;

    for (let slot = 0; slot < slots; slot++) {
      if (stays[slot] || rows.assets[slot] === FREE) continue;
      slotOf[rows.assets[slot]] = FREE;
      rows.evict(slot);
    }
    this.rollTo(end);
    for (const asset of newcomers) {
      slotOf[asset] = rows.assets.indexOf(FREE);
      epochOf[asset] = moments.epoch[asset];
      rows.admit(slotOf[asset], asset, moments.shift[asset]);
    }
    if (this.usesGram && newcomers.length > 0) {
      this.emptyGaps();
      for (const asset of newcomers) this.gram.admit(slotOf[asset]);
    }
    return true;
  }
}
