import { at, get, getInt, isGap, set, setInt } from "./access";
import { sortByNetwork } from "./network-sort";
import { dot } from "./vector";

/** Keys that share a level are sorted by insertion if they are no more than this, and otherwise on a finer scale. */
const CROWDED = 16;
/** Added to a number under 2^32, it leaves the nearest integer in the low half of the sum's bits. */
const ROUNDER: f64 = 4503599627370496;

function insertionSort(keys: usize, order: usize, n: i32): void {
  for (let i = 1; i < n; i++) {
    const key = get(keys, i);
    const index = getInt(order, i);
    let j = i;
    for (; j > 0 && get(keys, j - 1) > key; j--) {
      set(keys, j, get(keys, j - 1));
      setInt(order, j, getInt(order, j - 1));
    }
    set(keys, j, key);
    setInt(order, j, index);
  }
}

/** The least and the greatest of n values, at least 2, side by side. */
function extremes(x: usize, n: i32): v128 {
  let low = f64x2.splat(Infinity);
  let high = f64x2.neg(low);
  for (let i = 0; i < n; i += 4) {
    const a = v128.load(at(x, min(i, n - 2)));
    const b = v128.load(at(x, min(i + 2, n - 2)));
    low = f64x2.pmin(low, f64x2.pmin(a, b));
    high = f64x2.pmax(high, f64x2.pmax(a, b));
  }
  return f64x2(
    min(f64x2.extract_lane(low, 0), f64x2.extract_lane(low, 1)),
    max(f64x2.extract_lane(high, 0), f64x2.extract_lane(high, 1)),
  );
}

function levelsOf(x: v128, low: f64, perUnit: f64): v128 {
  return f64x2.add(f64x2.mul(f64x2.sub(x, f64x2.splat(low)), f64x2.splat(perUnit)), f64x2.splat(ROUNDER));
}

function levelOf(key: f64, low: f64, perUnit: f64): f64 {
  return (key - low) * perUnit + ROUNDER;
}

/**
 * Sorts the n keys in `scratch`, and the i32 indexes after them, into `keys` and `order`. Each key is rounded to one of
 * as many levels as fit in 32 bits beside its place. Those words are sorted, and then the few keys that share a level.
 */
function sortFrom(keys: usize, order: usize, n: i32, scratch: usize, indexes: usize): void {
  const range = extremes(scratch, n);
  const low = f64x2.extract_lane(range, 0);
  const bits = max(4, 32 - clz(n - 1));
  const perUnit = ((((1 as u32) << (32 - bits)) - 1) as f64) / (f64x2.extract_lane(range, 1) - low);
  const words = indexes + 4 * n;
  const vectors = 1 << (bits - 2);
  let places = i32x4(0, 1, 2, 3);
  for (let i = 0; i < 4 * vectors; i += 4, places = i32x4.add(places, i32x4.splat(4))) {
    const from = at(scratch, min(i, n));
    const first = levelsOf(v128.load(from), low, perUnit);
    const levels = v128.shuffle<u32>(first, levelsOf(v128.load(from, 16), low, perUnit), 0, 2, 4, 6);
    v128.store(words + 4 * i, v128.or(v128.or(i32x4.shl(levels, bits), places), i32x4.ge_s(places, i32x4.splat(n))));
  }
  sortByNetwork(words, vectors, n);
  let isSorted = true;
  let before = -Infinity;
  for (let i = 0, lane = words; i < n; lane += 4) {
    for (let p = lane, end = min(n, i + vectors); i < end; i++, p += 16) {
      const place = load<i32>(p) & ((1 << bits) - 1);
      const key = get(scratch, place);
      if (key < before) isSorted = false;
      before = key;
      set(keys, i, key);
      setInt(order, i, getInt(indexes, place));
    }
  }
  if (isSorted) return;
  if (perUnit > 0 && perUnit < Infinity) sortLevels(keys, order, n, scratch, low, perUnit);
  else insertionSort(keys, order, n);
}

function sortLevels(keys: usize, order: usize, n: i32, scratch: usize, low: f64, perUnit: f64): void {
  for (let end = 1; end < n; end++) {
    if (get(keys, end - 1) <= get(keys, end)) continue;
    const level = levelOf(get(keys, end), low, perUnit);
    let start = end - 1;
    while (start > 0 && levelOf(get(keys, start - 1), low, perUnit) === level) start--;
    while (end < n && levelOf(get(keys, end), low, perUnit) === level) end++;
    const count = end - start;
    if (count <= CROWDED) insertionSort(at(keys, start), order + 4 * start, count);
    else {
      memory.copy(scratch, at(keys, start), 8 * count);
      memory.copy(at(scratch, count), order + 4 * start, 4 * count);
      sortFrom(at(keys, start), order + 4 * start, count, scratch, at(scratch, count));
    }
  }
}

/**
 * A stable ascending sort of the values that are not NaN, into `keys` and their i32 indexes `order`. Returns how many
 * there are. `scratch` holds 3n + 8 values.
 */
export function sort(keys: usize, order: usize, values: usize, n: i32, scratch: usize): i32 {
  const indexes = at(scratch, n);
  let count = 0;
  for (let i = 0; i < n; i++) {
    const value = get(values, i);
    if (isGap(value)) continue;
    set(scratch, count, value);
    setInt(indexes, count++, i);
  }
  if (count === 1) {
    set(keys, 0, get(scratch, 0));
    setInt(order, 0, getInt(indexes, 0));
  }
  if (count > 1) sortFrom(keys, order, count, scratch, indexes);
  return count;
}

/** Keys that sort the largest magnitudes first: -|x|, or NaN for most of those that are not among the first `count`. */
export function magnitudeKeys(out: usize, x: usize, count: i32, n: i32): void {
  let cut = 2.5 * sqrt(dot(x, x, n) / n);
  for (let tries = 0; ; tries++, cut = tries < 12 ? 0.8 * cut : 0) {
    let over = i64x2.splat(0);
    for (let i = 0; i + 2 <= n; i += 2)
      over = i64x2.sub(over, f64x2.ge(f64x2.abs(v128.load(at(x, i))), f64x2.splat(cut)));
    if (cut === 0 || i64x2.extract_lane(over, 0) + i64x2.extract_lane(over, 1) >= count) break;
  }
  for (let i = 0; i < n; i += 2) {
    const size = f64x2.abs(v128.load(at(x, i)));
    v128.store(at(out, i), v128.or(f64x2.neg(size), f64x2.lt(size, f64x2.splat(cut))));
  }
}
