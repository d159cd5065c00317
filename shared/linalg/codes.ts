// Integers that stand for something else, such as the dates of a long file.
import { allocateIndexes, bytesOf, firstIndexes, type Indexes, indexesOf } from "./arena.ts";
import { kernels } from "./kernels.ts";

/** `table[code]` for each code. */
export function lookUp(table: Indexes, codes: Indexes): Indexes {
  const out = allocateIndexes(codes.length);
  kernels.lookUp(out, codes, table, codes.length);
  return out;
}

export const largestCode = (codes: Indexes): number => kernels.largestCode(codes, codes.length);

/** From Parquet's mix of runs and packed bits, of a width up to 25. Undefined if the bytes end too soon. */
export function unpackRuns(bytes: Uint8Array, width: number, count: number): Indexes | undefined {
  const [out, from] = [allocateIndexes(count), bytesOf(bytes)];
  return kernels.unpackRuns(out, from, bytes.length, width, count) ? out : undefined;
}

/** Where each run of equal codes starts, and last where they all end. There must be a code. */
export function runBounds(codes: Indexes): Indexes {
  const bounds = allocateIndexes(codes.length + 1);
  return firstIndexes(bounds, 1 + kernels.findRuns(bounds, codes, codes.length));
}

/** The places of codes from 0 up, in a stable order of code. */
export function orderOfCodes(codes: Indexes): Indexes {
  const [order, size] = [allocateIndexes(codes.length), 1 + largestCode(codes)];
  kernels.orderCodes(order, codes, size, codes.length, allocateIndexes(size + 1));
  return order;
}

function allocateHalves(length: number): Uint16Array {
  const { buffer, byteOffset } = allocateIndexes(Math.ceil(length / 2));
  return new Uint16Array(buffer, byteOffset, length);
}

/** `out.set(x)`, which is slow from one type to another. */
export function packIndexes(x: Indexes, out: Uint16Array | Uint32Array): void {
  const packed = out instanceof Uint16Array ? allocateHalves(x.length) : x;
  if (packed !== x) kernels.narrow(packed, x, x.length);
  out.set(packed);
}

/** `indexesOf`, likewise. */
export function unpackIndexes(values: ArrayLike<number>): Indexes {
  if (!(values instanceof Uint16Array)) return indexesOf(values);
  const [packed, out] = [allocateHalves(values.length), allocateIndexes(values.length)];
  packed.set(values);
  kernels.widen(out, packed, values.length);
  return out;
}
