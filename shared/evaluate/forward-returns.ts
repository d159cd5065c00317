import type { Indexes, Vector } from "../linalg/arena.ts";
import { filled, pick } from "../linalg/elements.ts";
import { kernels } from "../linalg/kernels.ts";
import type { Block } from "../models/block.ts";
import { returnsAt } from "../models/universe.ts";

/** Rounded to 12 decimals, so that equal returns reached by different paths are tied. */
const PRECISION = 1e12;

/**
 * Each asset's return over the rows after `row`, for each of the ascending horizons that the block has rows for. Gaps
 * are skipped, so a stock that delists keeps its last returns. It is NaN if the asset has no value ahead, or none on
 * `row` itself: its next return would then hold a move that a signal has already seen.
 */
export function forwardReturns(block: Block, assets: Indexes, row: number, horizons: number[]): Vector[] {
  const width = block.assets.length;
  const [growth, today] = [filled(width, NaN), returnsAt(block, assets, row)];
  const forward: Vector[] = [];
  let done = 0;
  for (const horizon of horizons) {
    if (row + horizon >= block.times.length) break;
    kernels.compound(growth.byteOffset, block.returns.byteOffset + 8 * (row + done + 1) * width, horizon - done, width);
    done = horizon;
    const gains = pick(growth, assets);
    kernels.roundGains(gains.byteOffset, today.byteOffset, PRECISION, gains.length);
    forward.push(gains);
  }
  return forward;
}
