// Integers that stand for something else, such as the dates of a long file.
import { allocateIndexes, firstIndexes, type Indexes, indexesOf, scoped } from "./arena.js";
import { kernels } from "./kernels.js";

/** Writes `table[code]` for each code to `out`. Returns false, and writes nothing, if one is outside the table. */
export function lookUp(table: ArrayLike<number>, codes: Int32Array, out: Int32Array): boolean {
  return scoped(() => {
    const found = indexesOf(codes);
    const isSound = kernels.lookUp(found.byteOffset, indexesOf(table).byteOffset, table.length, found.length) === 1;
    if (isSound) out.set(found);
    return isSound;
  });
}

/** Where each run of equal codes starts, and last where they all end. There must be a code. */
export function runBounds(codes: Int32Array): Indexes {
  const bounds = allocateIndexes(codes.length + 1);
  return firstIndexes(bounds, 1 + kernels.findRuns(bounds.byteOffset, indexesOf(codes).byteOffset, codes.length));
}

/** The places of codes from 0 up, in a stable order of code. */
export function orderOfCodes(codes: Int32Array): Indexes {
  const [order, { byteOffset, length }] = [allocateIndexes(codes.length), indexesOf(codes)];
  const size = 1 + kernels.largestCode(byteOffset, length);
  kernels.orderCodes(order.byteOffset, byteOffset, size, length, allocateIndexes(size + 1).byteOffset);
  return order;
}
