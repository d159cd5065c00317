import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { MissingObjectError } from "../errors.ts";
import type { Store } from "../store/store.ts";

/**
 * What the workflow caches between its stages: a chunk of the panel or the result of a task. It is stored as a line of
 * JSON, the bytes of each array, and a CRC-32 of the key and all that. Arrow would take longer to load, in each thread,
 * than a small task takes to fit.
 */
export interface StoredArrays<Header = unknown, Held = Values> {
  header: Header;
  arrays: Record<string, Held>;
}

export type Values = Float64Array | Uint16Array | Uint32Array;

/** By the bytes of an element. */
const TYPES = { 8: Float64Array, 4: Uint32Array, 2: Uint16Array };
type FirstLine = [header: unknown, arrays: [name: string, bytes: keyof typeof TYPES, length: number][]];

/** 128 bits of the SHA-256 of the content. */
export function contentName(header: unknown, arrays: StoredArrays["arrays"] = {}): string {
  const hash = createHash("sha256").update(JSON.stringify(header));
  for (const [name, values] of Object.entries(arrays)) hash.update(`${name}:${values.length}`).update(values);
  return hash.digest("hex").slice(0, 32);
}

export function writeArrays(store: Store, key: string, { header, arrays }: StoredArrays): Promise<void> {
  // With the widest elements first, and the line padded, every array can be read where it lies.
  const sorted = Object.entries(arrays).sort(([, a], [, b]) => b.BYTES_PER_ELEMENT - a.BYTES_PER_ELEMENT);
  const line = JSON.stringify([
    header,
    sorted.map(([name, values]) => [name, values.BYTES_PER_ELEMENT, values.length]),
  ]);
  const first = Buffer.from(`${line}${" ".repeat(7 - (Buffer.byteLength(line) % 8))}\n`);
  const parts = sorted.map(([, { buffer, byteOffset, byteLength }]) => new Uint8Array(buffer, byteOffset, byteLength));
  return store.write(key, withChecksum(key, [first, ...parts.filter(({ length }) => length > 0)]));
}

async function* withChecksum(key: string, parts: Uint8Array[]): AsyncGenerator<Uint8Array> {
  let checksum = crc32(key);
  for (const bytes of parts) {
    checksum = crc32(bytes, checksum);
    yield bytes;
  }
  const trailer = Buffer.alloc(4);
  trailer.writeUInt32LE(checksum);
  yield trailer;
}

/** Undefined if the piece is missing or damaged. A damaged one is deleted, so that the next plan makes it again. */
export async function readArrays<P extends StoredArrays>(store: Store, key: string): Promise<P | undefined> {
  const bytes = await store.read(key).catch((error) => {
    if (!(error instanceof MissingObjectError)) throw error;
  });
  if (!bytes) return undefined;
  const stream = bytes.subarray(0, -4);
  if (stream.length === 0 || crc32(stream, crc32(key)) !== Buffer.from(bytes.subarray(-4)).readUInt32LE()) {
    await store.delete([key]);
    return undefined;
  }
  let at = stream.indexOf(10) + 1;
  const [header, layout]: FirstLine = JSON.parse(new TextDecoder().decode(stream.subarray(0, at)));
  const arrays = layout.map(([name, size, length]) => {
    const values = new TYPES[size](bytes.buffer as ArrayBuffer, bytes.byteOffset + at, length);
    at += values.byteLength;
    return [name, values];
  });
  return { header, arrays: Object.fromEntries(arrays) } as P;
}

/** Frees the arrays now. The garbage collector would let those of several tasks pile up first. */
export function release(arrays: Values[]): void {
  for (const buffer of new Set(arrays.map(({ buffer }) => buffer as ArrayBuffer))) buffer.transfer(0);
}
