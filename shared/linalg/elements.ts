// Work on vectors element by element, where NaN is a gap.
import { allocate, allocateIndexes, firstIndexes, type Indexes, scoped, type Vector } from "./arena.ts";
import { kernels } from "./kernels.ts";

/** The operations of the kernel `map`, by number. */
const operation =
  (code: number) =>
  (x: Vector, out = allocate(x.length)): Vector => {
    kernels.map(out, code, x, x.length);
    return out;
  };

export const absolute = operation(0);
export const squareRoot = operation(1);
export const reciprocal = operation(2);
export const positivePart = operation(3);
export const zeroGaps = operation(4);
/** 1 for a value and 0 for a gap. */
export const presence = operation(5);
/** The same values, with one bit pattern for all gaps and one for both zeros. */
export const canonical = operation(6);

export function filled(length: number, value: number, out = allocate(length)): Vector {
  kernels.fill(out, value, length);
  return out;
}

export function sum(x: Vector): number {
  return kernels.sum(x, x.length);
}

export const average = (x: Vector): number => sum(x) / x.length;

/** How many values are under `low` or over `high`. */
export function countOutside(x: Vector, low: number, high: number): number {
  return kernels.countOutside(x, low, high, x.length);
}

/** The place of the first largest value. */
export function placeOfLargest(x: Vector): number {
  return kernels.largest(x, x.length);
}

/** Bit for bit. */
export function equal<T extends Vector | Indexes>(a: T, b: T): boolean {
  return a.length === b.length && kernels.equal(a, b, a.byteLength) === 1;
}

/** `x[start + index]` for each of the indexes. */
export function pick(x: Vector, indexes: Indexes, start = 0, out = allocate(indexes.length)): Vector {
  kernels.pick(out, indexes, x.byteOffset + 8 * start, indexes.length);
  return out;
}

/** Writes each value of x to its index of `out`. */
export function place(x: Vector, indexes: Indexes, out: Vector): Vector {
  kernels.place(out, indexes, x, indexes.length);
  return out;
}

/** `place` from `start` of `out` on, passing over gaps. Returns the place of an infinite value, where it stops, or -1. */
export function placeFinite(x: Vector, indexes: Indexes, out: Vector, start: number): number {
  return kernels.placeFinite(out.byteOffset + 8 * start, indexes, x, indexes.length);
}

/** `place` of each row of x into a new row of `length` indexes, which holds -1 elsewhere. */
export function spreadIndexes(x: Indexes, indexes: Indexes, length: number, rows = 1): Indexes {
  const [out, n] = [allocateIndexes(rows * length), indexes.length];
  kernels.setBytes(out, 0xff, out.byteLength);
  for (let row = 0; row < rows; row++)
    kernels.placeIndexes(out.byteOffset + 4 * row * length, indexes, x.byteOffset + 4 * row * n, n);
  return out;
}

/** The indexes at which x is over the bound, or at least it. */
export function select(indexes: Indexes, x: Vector, test: ">" | ">=", bound: number): Indexes {
  const out = allocateIndexes(indexes.length);
  const inclusive = Number(test === ">=");
  const count = kernels.select(out, indexes, x, bound, inclusive, indexes.length);
  return firstIndexes(out, count);
}

/** The places at which x is not 0. */
export function support(x: Vector): Indexes {
  const out = allocateIndexes(x.length);
  return firstIndexes(out, kernels.support(out, x, x.length));
}

/** Adds each value of x to the count, sum and sum of squares of its group. A gap or a negative group is passed over. */
export function tally(x: Vector, groups: Indexes, sums: Vector): Vector {
  kernels.tally(sums, groups, x, x.length);
  return sums;
}

/** Whether two places hold nearly the same pair of values. */
export function hasRepeat(x: Vector, y: Vector): boolean {
  const bits = 33 - Math.clz32(x.length);
  return scoped(() => kernels.hasRepeat(x, y, x.length, allocate(2 ** bits), bits) === 1);
}
