import type { Job } from "../job/schema.ts";
import { allocate, type Indexes, type Vector } from "../linalg/arena.ts";
import { pick } from "../linalg/elements.ts";
import { kernels } from "../linalg/kernels.ts";
import type { Block } from "./block.ts";

export const MOMENTUM_ROWS = 21;
export const REVERSAL_ROWS = 5;

export function signalNames({ factors }: Job): string[] {
  return ["premium", ...Array.from({ length: factors }, (_, k) => `premium_${k + 1}`), "momentum", "reversal"];
}

/** Each asset's sum of returns over the `count` rows up to `last`, a gap counting 0. */
export function trailingSum({ returns, assets: all }: Block, assets: Indexes, last: number, count: number): Vector {
  const first = Math.max(0, last + 1 - count);
  const sums = allocate(all.length);
  kernels.sumColumns(sums, returns.byteOffset + 8 * first * all.length, last + 1 - first, all.length);
  return pick(sums, assets);
}
