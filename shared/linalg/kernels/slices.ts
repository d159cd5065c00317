// Runs of bytes, such as texts, that lie one after another.
import { getInt, setInt } from "./access";

/** The i32 running sums, from 0, of the lengths of the slices that `index` picks. Slice k starts at the i32 starts[k]. */
export function sliceOffsets(out: usize, starts: usize, index: usize, n: i32): void {
  setInt(out, 0, 0);
  for (let i = 0; i < n; i++) {
    setInt(out, i + 1, getInt(out, i) + getInt(starts, getInt(index, i) + 1) - getInt(starts, getInt(index, i)));
  }
}

/** Copies those slices of `bytes` to those offsets, and up to 15 bytes more. */
export function copySlices(out: usize, offsets: usize, bytes: usize, starts: usize, index: usize, n: i32): void {
  for (let i = 0; i < n; i++) {
    let from = bytes + getInt(starts, getInt(index, i));
    for (let to = out + getInt(offsets, i), end = out + getInt(offsets, i + 1); to < end; to += 16, from += 16) {
      v128.store(to, v128.load(from));
    }
  }
}

/** The first eight of `left` bytes, with 0 for those that it lacks. */
function wordOf(from: usize, left: i32): u64 {
  const spare = (8 * max(0, 8 - left)) as u64;
  return load<u64>(from) << spare;
}

function hashOf(from: usize, length: i32): u32 {
  let hash: u64 = 0;
  for (let i = 0; i < length; i += 8) {
    hash = (hash ^ (hash >> 29) ^ wordOf(from + i, length - i)) * (((0x9e3779b9 as u64) << 32) | 0x7f4a7c15);
  }
  return (hash >> 32) as u32;
}

function isSame(a: usize, b: usize, length: i32): bool {
  let differences: u64 = 0;
  for (let i = 0; i < length; i += 8) differences |= wordOf(a + i, length - i) ^ wordOf(b + i, length - i);
  return differences === 0;
}

/**
 * Numbers the distinct ones among n slices in `size` bytes, in i32, and moves them to the front in that order. Each has
 * `width` bytes or, if that is 0, follows its u32 length. Returns how many there are, or -1 if the bytes end too soon.
 * The i32 `starts` gets where each starts, and then their end. `table` is scratch for 2^bits i32, over n.
 */
export function numberSlices(
  numbers: usize,
  starts: usize,
  bytes: usize,
  size: i32,
  width: i32,
  n: i32,
  table: usize,
  bits: i32,
): i32 {
  memory.fill(table, 0xff, 4 << bits);
  setInt(starts, 0, 0);
  let count = 0;
  for (let i = 0, from = bytes, end = bytes + size; i < n; i++) {
    const length = width > 0 ? width : 4 + (min<u32>(load<u32>(from), size) as i32);
    if (length > ((end - from) as i32)) return -1;
    let slot = (hashOf(from, length) >>> (32 - bits)) as i32;
    let number = getInt(table, slot);
    // Slices of different lengths differ in their first four bytes.
    while (number >= 0 && !isSame(bytes + getInt(starts, number), from, length)) {
      slot = (slot + 1) & ((1 << bits) - 1);
      number = getInt(table, slot);
    }
    if (number < 0) {
      number = count++;
      setInt(table, slot, number);
      memory.copy(bytes + getInt(starts, number), from, length);
      setInt(starts, count, getInt(starts, number) + length);
    }
    setInt(numbers, i, number);
    from += length;
  }
  return count;
}
