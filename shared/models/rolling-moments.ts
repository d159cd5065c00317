import { clear, part, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { kernels } from "../linalg/kernels.ts";
import type { Block } from "./block.ts";

/**
 * Each asset's count, mean and sum of squares over a moving window, by column of the block. Sums are of values less
 * the asset's `shift`, which is near its mean, so a mean that dwarfs the spread costs no digits, and a constant asset
 * has exactly no variance.
 */
export class RollingMoments {
  readonly count: Vector;
  readonly lastSeen: Vector;
  readonly shift: Vector;
  /** Rises whenever an asset's sums are made afresh. Other rolling sums of that asset must be too. */
  readonly epoch: Vector;
  /** The mean less the shift. */
  readonly offset: Vector;
  /** About the mean. */
  readonly squares: Vector;
  /** In the layout of `linalg/kernels/moments.ts`. */
  private readonly state: Dense;
  private end = -Infinity;
  private readonly block: Block;
  private readonly window: number;

  constructor(block: Block, window: number) {
    this.block = block;
    this.window = window;
    const width = block.assets.length;
    this.state = Dense.zeros(9, width + (width % 2));
    const fields = Array.from({ length: 6 }, (_, field) => part(this.state.row(field), 0, width));
    [this.count, this.lastSeen, this.shift, this.epoch, this.offset, this.squares] = fields;
  }

  advanceTo(end: number): void {
    const { window, block } = this;
    const { values: state, columns: stride } = this.state;
    const rowAt = (row: number): number => block.returns.byteOffset + 8 * row * block.assets.length;
    const rolls = 2 * (end - this.end) < window;
    const first = Math.max(0, end - window + 1);
    if (!rolls) clear(this.count);
    for (let row = rolls ? this.end + 1 : first; row <= end; row++) {
      if (rolls && row >= window) kernels.removeRow(state, stride, rowAt(row - window));
      kernels.addRow(state, stride, rowAt(row), row);
    }
    kernels.settle(state, stride, rowAt(first), end + 1 - first, block.assets.length, Number(!rolls));
    this.end = end;
  }
}
