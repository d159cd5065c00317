import { InputError } from "../errors.ts";
import { kernels, memory } from "./kernels.ts";

declare const inArena: unique symbol;

/** Numbers that the kernels can reach. They are valid until the scope that allocated them ends. */
export type Vector = Float64Array & { readonly [inArena]: true };
export type Indexes = Int32Array & { readonly [inArena]: true };

const PAGE = 65536;
const LINE = 64;
const LIMIT = 2 ** 32 - PAGE;

// A stack: nothing is freed but by leaving a scope. Scopes are synchronous, so concurrent runs cannot interleave.
let top = PAGE;
const marks: number[] = [];
let buffer = memory.buffer;
let capacity = buffer.byteLength;

function reserve(bytes: number): number {
  const start = top;
  const end = start + Math.ceil(bytes / LINE) * LINE;
  // Kernels may read a little past the end of an array.
  if (end + LINE > capacity) {
    if (end + LINE > LIMIT)
      throw new InputError("This fit needs over 4 GB. Use a shorter window, or fewer assets or factors.");
    memory.grow(Math.ceil((Math.min(LIMIT, 1.25 * end) - capacity) / PAGE));
    buffer = memory.buffer;
    capacity = buffer.byteLength;
  }
  top = end;
  return start;
}

/** Runs `work`, then frees all that it allocated. The result must not point into the arena. */
export function scoped<T>(work: () => T): T {
  marks.push(top);
  try {
    return work();
  } finally {
    top = marks.pop() ?? PAGE;
  }
}

/** A value made on first use. It lasts as long as the present scope, even if that use is in an inner one. */
export function lazy<T>(make: () => T): () => T {
  const depth = marks.length;
  let made: { value: T } | undefined;
  return () => {
    if (!made) {
      made = { value: make() };
      marks.fill(top, depth);
    }
    return made.value;
  };
}

/** Holds whatever was there before. Memory that is never touched costs nothing. */
export function allocate(length: number): Vector {
  const start = reserve(8 * length);
  return new Float64Array(buffer, start, length) as Vector;
}

export function allocateIndexes(length: number): Indexes {
  const start = reserve(4 * length);
  return new Int32Array(buffer, start, length) as Indexes;
}

export function indexesOf(values: ArrayLike<number>): Indexes {
  const indexes = allocateIndexes(values.length);
  indexes.set(values);
  return indexes;
}

export function firstIndexes(indexes: Indexes, count: number): Indexes {
  return count === indexes.length ? indexes : (new Int32Array(buffer, indexes.byteOffset, count) as Indexes);
}

/** With room after them for a kernel to write 15 more. */
export function allocateBytes(length: number): Uint8Array {
  const start = reserve(length + 15);
  return new Uint8Array(buffer, start, length);
}

export function bytesOf(values: Uint8Array): Uint8Array {
  const bytes = allocateBytes(values.length);
  bytes.set(values);
  return bytes;
}

/** In single precision. */
export function allocateSingles(length: number): Float32Array {
  const start = reserve(4 * length);
  return new Float32Array(buffer, start, length);
}

export function clear<T extends Vector | Float32Array>(vector: T): T {
  kernels.setBytes(vector, 0, vector.byteLength);
  return vector;
}

export function zeros(length: number): Vector {
  return clear(allocate(length));
}

export function vectorOf(values: ArrayLike<number>): Vector {
  const vector = allocate(values.length);
  vector.set(values);
  return vector;
}

/** A view of `length` elements from `start`. */
export function part(vector: Vector, start: number, length: number): Vector {
  return new Float64Array(buffer, vector.byteOffset + 8 * start, length) as Vector;
}
