import { decompressLz4 } from "hyparquet-compressors";

/**
 * Arrow wraps LZ4 blocks in the LZ4 frame format, and Parquet in Hadoop's, which is the one that the library reads.
 * This moves the blocks from the one wrapper to the other.
 */
export function decompressLz4Frame(frame: Uint8Array, length: number): Uint8Array {
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
  const [flags, blockBytes] = [frame[4], 2 ** (8 + 2 * (frame[5] >> 4))];
  const parts: Uint8Array[] = [];
  for (let at = 7 + (flags & 8), left = length; left > 0; left -= blockBytes) {
    const size = view.getUint32(at, true) & 0x7fffffff;
    if (size === 0 || at + size > frame.length) throw new Error("an LZ4 block is cut off");
    // A block stored as it is becomes one run of literals: a token, then its length in steps of 255.
    const steps = () => (size < 15 ? [] : [...Array(Math.floor((size - 15) / 255)).fill(255), (size - 15) % 255]);
    const run = frame[at + 3] & 0x80 ? [Math.min(size, 15) << 4, ...steps()] : [];
    const sizes = Buffer.alloc(8);
    sizes.writeUint32BE(Math.min(blockBytes, left));
    sizes.writeUint32BE(run.length + size, 4);
    parts.push(sizes, Uint8Array.from(run), frame.subarray(at + 4, at + 4 + size));
    at += 4 + size + (flags & 16 ? 4 : 0);
  }
  return decompressLz4(Buffer.concat(parts), length);
}
