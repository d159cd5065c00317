// A float32 sort. Each value is rounded to one of as many levels as fit in a word of 32 bits beside its index.
import { at } from "./access";
import { sortByNetwork } from "./network-sort";

/** Added to a number under 2^32, it leaves the nearest integer in the low half of the sum's bits. */
const ROUNDER: f64 = 4503599627370496;

/** The word of a NaN, which is after all others. */
export const NO_WORD = -1;

/** How many of a word's low bits hold an index under n. */
export function indexBits(n: i32): i32 {
  return max(4, 32 - clz(n - 1));
}

/** The least of n values, at least 2, and beside it the number of levels to a unit. NaN is passed over. */
export function levelScale(x: usize, n: i32): v128 {
  let lowA = f64x2.splat(Infinity);
  let lowB = lowA;
  let highA = f64x2.neg(lowA);
  let highB = highA;
  for (let i = 0; i < n; i += 4) {
    const a = v128.load(at(x, min(i, n - 2)));
    const b = v128.load(at(x, min(i + 2, n - 2)));
    lowA = f64x2.pmin(lowA, a);
    lowB = f64x2.pmin(lowB, b);
    highA = f64x2.pmax(highA, a);
    highB = f64x2.pmax(highB, b);
  }
  lowA = f64x2.pmin(lowA, lowB);
  highA = f64x2.pmax(highA, highB);
  const low = min(f64x2.extract_lane(lowA, 0), f64x2.extract_lane(lowA, 1));
  const high = max(f64x2.extract_lane(highA, 0), f64x2.extract_lane(highA, 1));
  return f64x2(low, ((((1 as u32) << (32 - indexBits(n))) - 2) as f64) / (high - low));
}

/** If the range of the values is 0 or infinite, all have level 0. */
export function levelsOf(x: v128, scale: v128): v128 {
  const distance = f64x2.sub(x, v128.shuffle<f64>(scale, scale, 0, 0));
  return f64x2.add(f64x2.mul(distance, v128.shuffle<f64>(scale, scale, 1, 1)), f64x2.splat(ROUNDER));
}

/** Writes the words of n values, in the order of `sortByNetwork`. Returns the number of vectors that they fill. */
export function sortWords(words: usize, x: usize, n: i32, scale: v128): i32 {
  const bits = indexBits(n);
  const vectors = 1 << (bits - 2);
  let indexes = i32x4(0, 1, 2, 3);
  for (let i = 0; i < 4 * vectors; i += 4, indexes = i32x4.add(indexes, i32x4.splat(4))) {
    const a = v128.load(at(x, min(i, n)));
    const b = v128.load(at(x, min(i, n)), 16);
    const levels = v128.shuffle<u32>(inline.always(levelsOf(a, scale)), inline.always(levelsOf(b, scale)), 0, 2, 4, 6);
    const gaps = v128.shuffle<u32>(f64x2.ne(a, a), f64x2.ne(b, b), 0, 2, 4, 6);
    const absent = v128.or(gaps, i32x4.ge_s(indexes, i32x4.splat(n)));
    v128.store(words + 4 * i, v128.or(v128.or(i32x4.shl(levels, bits), indexes), absent));
  }
  sortByNetwork(words, vectors, n);
  return vectors;
}
