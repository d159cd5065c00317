import { allocate, firstIndexes, type Indexes, type Vector } from "../linalg/arena.ts";
import { pick, place } from "../linalg/elements.ts";
import { kernels } from "../linalg/kernels.ts";
import { Ordering } from "../linalg/ordering.ts";
import { normalize } from "../linalg/vector.ts";
import { atLeast } from "./universe.ts";

/** How many of the assets a size such as `10%` or `8` stands for. */
export function proximateSize(size: string | number, assets: number): number {
  const isShare = typeof size === "string" && size.endsWith("%");
  return Math.min(assets, isShare ? Math.max(1, atLeast(Number.parseFloat(size) / 100, assets)) : Number(size));
}

/** At least the first `count` assets from the largest absolute loading down, ties to the first asset. */
export function byMagnitude(loadings: Vector, count = loadings.length): Indexes {
  const keys = allocate(loadings.length);
  kernels.magnitudeKeys(keys, loadings, count, keys.length);
  return new Ordering(keys).indexes;
}

/** What soft thresholding takes off each of the `size` largest loadings: the largest one that is left out. */
export function shrinkage(loadings: Vector, order: Indexes, size: number): number {
  const next = size < order.length ? Math.abs(loadings[order[size]]) : 0;
  // If all are tied with it, nothing but rounding would be left.
  return next < (1 - 1e-7) * Math.abs(loadings[order[0]]) ? next : 0;
}

/** Writes the `size` largest loadings, less `shrink` in magnitude, into a zero vector, at unit length. */
export function sparsify(loadings: Vector, order: Indexes, size: number, shrink: number, out: Vector): void {
  const held = firstIndexes(order, size);
  const values = pick(loadings, held);
  for (let i = 0; shrink > 0 && i < size; i++) values[i] -= Math.sign(values[i]) * shrink;
  place(normalize(values), held, out);
}
