// Arrays of i32 that stand for something else, such as the dates of a long file.
import { getInt, setInt } from "./access";

/** out[i] = table[codes[i]] */
export function lookUp(out: usize, codes: usize, table: usize, n: i32): void {
  for (let i = 0; i < n; i++) setInt(out, i, getInt(table, getInt(codes, i)));
}

/** Writes where each run of equal codes starts, and then n, which is over 0. Returns the number of runs. */
export function findRuns(out: usize, codes: usize, n: i32): i32 {
  let count = 1;
  setInt(out, 0, 0);
  for (let i = 1; i < n; i++) if (getInt(codes, i) !== getInt(codes, i - 1)) setInt(out, count++, i);
  setInt(out, count, n);
  return count;
}

/** The places of n codes, which are under `size`, in a stable order of code. `counts` is scratch for `size` + 1. */
export function orderCodes(out: usize, codes: usize, size: i32, n: i32, counts: usize): void {
  memory.fill(counts, 0, 4 * (size + 1));
  for (let i = 0; i < n; i++) setInt(counts, getInt(codes, i) + 1, getInt(counts, getInt(codes, i) + 1) + 1);
  for (let code = 1; code < size; code++) setInt(counts, code, getInt(counts, code) + getInt(counts, code - 1));
  for (let i = 0; i < n; i++) {
    const next = getInt(counts, getInt(codes, i));
    setInt(out, next, i);
    setInt(counts, getInt(codes, i), next + 1);
  }
}

/** 0 if there is none. */
export function largestCode(codes: usize, n: i32): i32 {
  let most = i32x4.splat(0);
  let i = 0;
  for (; i + 4 <= n; i += 4) most = i32x4.max_s(most, v128.load(codes + 4 * i));
  for (; i < n; i++) most = i32x4.max_s(most, v128.load32_splat(codes + 4 * i));
  most = i32x4.max_s(most, v128.shuffle<i32>(most, most, 2, 3, 0, 1));
  return max(i32x4.extract_lane(most, 0), i32x4.extract_lane(most, 1));
}

/**
 * Unpacks n codes of `width` bits, at most 25, from `size` bytes of runs. Each run starts with a varint, whose lowest
 * bit tells groups of eight packed codes from one that repeats. Returns whether the bytes held them all.
 */
export function unpackRuns(out: usize, bytes: usize, size: i32, width: i32, n: i32): bool {
  const mask = (1 << width) - 1;
  for (let i = 0, from = bytes, end = bytes + size; i < n;) {
    let header: u32 = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      if (from >= end) return false;
      header |= ((load<u8>(from) & 127) as u32) << shift;
      more = load<u8>(from++) > 127;
    }
    const isPacked = (header & 1) === 1;
    const count = min<i64>(n - i, ((header >> 1) as i64) * (isPacked ? 8 : 1)) as i32;
    const length = ((isPacked ? (count as i64) * width : width) + 7) >> 3;
    if (length > ((end - from) as i64)) return false;
    const step = (isPacked ? width : 0) as u64;
    for (let bit: u64 = 0, last = i + count; i < last; i++, bit += step)
      setInt(out, i, (load<u32>(from + ((bit >> 3) as usize)) >> ((bit as u32) & 7)) & mask);
    from += length as usize;
  }
  return true;
}

/** From i32 to u16, eight at a time. */
export function narrow(out: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i += 8)
    v128.store(out + 2 * i, i16x8.narrow_i32x4_u(v128.load(x + 4 * i), v128.load(x + 4 * i, 16)));
}

/** From u16 to i32, likewise. */
export function widen(out: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i += 8) {
    v128.store(out + 4 * i, v128.load16x4_u(x + 2 * i));
    v128.store(out + 4 * i, v128.load16x4_u(x + 2 * i, 8), 16);
  }
}
