import type { Job } from "../job/schema.ts";
import { type Indexes, part, type Vector } from "../linalg/arena.ts";
import { filled, pick } from "../linalg/elements.ts";
import { kernels } from "../linalg/kernels.ts";
import type { Block } from "../models/block.ts";
import { returnsAt } from "../models/universe.ts";

/** Rounded to 12 decimals, so that equal returns reached by different paths are tied. */
const PRECISION = 1e12;

/** As the kernel `compound`, but by sums: `growth` is 1 plus the changes so far, or NaN before the first. */
function addChanges(growth: Vector, rows: Vector): void {
  for (let at = 0; at < rows.length; at++) {
    const asset = at % growth.length;
    if (!Number.isNaN(rows[at])) growth[asset] = (Number.isNaN(growth[asset]) ? 1 : growth[asset]) + rows[at];
  }
}

/**
 * Each asset's return over the rows after `row`, for each of the ascending horizons that the block has rows for. Gaps
 * are skipped, so a stock that delists keeps its last returns. It is NaN if the asset has no value ahead, or none on
 * `row` itself: its next return would then hold a move that a signal has already seen.
 */
export function forwardReturns(block: Block, { horizons, values }: Job, assets: Indexes, row: number): Vector[] {
  const width = block.assets.length;
  const [growth, today] = [filled(width, NaN), returnsAt(block, assets, row)];
  const forward: Vector[] = [];
  let done = 0;
  for (const horizon of horizons) {
    if (row + horizon >= block.times.length) break;
    const rows = part(block.returns, (row + done + 1) * width, (horizon - done) * width);
    if (values === "levels") addChanges(growth, rows);
    else kernels.compound(growth, rows, horizon - done, width);
    done = horizon;
    const gains = pick(growth, assets);
    kernels.roundGains(gains, today, PRECISION, gains.length);
    forward.push(gains);
  }
  return forward;
}
