import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from "node:zlib";
import type { CompressionCodec } from "hyparquet";
import { snappyUncompressor } from "hysnappy";

/** It writes no more than the length that the file declares, whatever the compressed bytes say. */
export type Decompress = (input: Uint8Array, length: number) => Uint8Array;

/** With one byte to spare, zlib finishes in its first buffer and returns that without a copy. */
const limitedTo = (length: number) => ({ maxOutputLength: length || 1, chunkSize: Math.max(64, length + 1) });

export const decompressZstd: Decompress = (input, length) => {
  const output = zstdDecompressSync(input, limitedTo(length));
  if (output.length !== length) throw new Error("a Zstandard block cannot be unpacked");
  return output;
};

const CODECS: Partial<Record<CompressionCodec, Decompress>> = {
  UNCOMPRESSED: (input) => input,
  SNAPPY: snappyUncompressor(),
  GZIP: (input, length) => gunzipSync(input, limitedTo(length)),
  BROTLI: (input, length) => brotliDecompressSync(input, limitedTo(length)),
  ZSTD: decompressZstd,
};

/** The library of the other codecs takes as long to load as a small file takes to read. */
export async function decompressorOf(codec: CompressionCodec): Promise<Decompress> {
  const decompress = CODECS[codec] ?? (await import("hyparquet-compressors")).compressors[codec];
  if (!decompress) throw new Error(`its codec, ${codec}, is not known`);
  return decompress;
}
