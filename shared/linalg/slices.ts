// Runs of bytes, such as texts, that lie one after another.
import { allocateBytes, allocateIndexes, bytesOf, type Indexes, scoped } from "./arena.ts";
import { kernels } from "./kernels.ts";

/** The picked slices of `source` one after another, and where each starts. Slice k runs from starts[k] to the next. */
export function concatenateSlices(
  source: Uint8Array,
  starts: Indexes,
  picked: Indexes,
): { offsets: Int32Array; bytes: Uint8Array } {
  const [offsets, from] = [allocateIndexes(picked.length + 1), bytesOf(source)];
  kernels.sliceOffsets(offsets, starts, picked, picked.length);
  const out = allocateBytes(offsets[picked.length]);
  kernels.copySlices(out, offsets, from, starts, picked, picked.length);
  return { offsets: offsets.slice(), bytes: out.slice() };
}

/**
 * The distinct ones among some slices. `out` gets the number of each slice among those. Each has `width` bytes or, if
 * that is 0, follows its length in 4 bytes. Undefined if the source ends too soon.
 */
export function distinctSlices(
  source: Uint8Array,
  width: number,
  out: Int32Array | Float64Array,
): { bytes: Uint8Array; count: number } | undefined {
  return scoped(() => {
    const bits = 33 - Math.clz32(out.length);
    const [bytes, numbers, starts] = [bytesOf(source), allocateIndexes(out.length), allocateIndexes(out.length + 1)];
    const count = kernels.numberSlices(
      numbers,
      starts,
      bytes,
      source.length,
      width,
      out.length,
      allocateIndexes(2 ** bits),
      bits,
    );
    out.set(numbers);
    return count < 0 ? undefined : { bytes: bytes.slice(0, starts[count]), count };
  });
}
