import { at, get, getInt, isGap, set, setInt } from "./access";
import { indexBits, levelScale, levelsOf, sortWords } from "./levels";
import { dot } from "./vector";

/** Keys that share a level are sorted by insertion if they are no more than this, and otherwise on a finer scale. */
const CROWDED = 16;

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

/** Sorts the n keys in `scratch`, and their i32 `indexes`, into `keys` and `order`: by level, then the few that share one. */
function sortFrom(keys: usize, order: usize, n: i32, scratch: usize, indexes: usize): void {
  const scale = levelScale(scratch, n);
  const words = indexes + 4 * n;
  const vectors = sortWords(words, scratch, n, scale);
  const mask = (1 << indexBits(n)) - 1;
  let isSorted = true;
  let before = -Infinity;
  for (let i = 0, lane = words; i < n; lane += 4) {
    for (let p = lane, end = min(n, i + vectors); i < end; i++, p += 16) {
      const place = load<i32>(p) & mask;
      const key = get(scratch, place);
      if (key < before) isSorted = false;
      before = key;
      set(keys, i, key);
      setInt(order, i, getInt(indexes, place));
    }
  }
  if (isSorted) return;
  const perUnit = f64x2.extract_lane(scale, 1);
  if (perUnit > 0 && perUnit < Infinity) sortLevels(keys, order, n, scratch, scale);
  else insertionSort(keys, order, n);
}

function levelOf(key: f64, scale: v128): f64 {
  return f64x2.extract_lane(levelsOf(f64x2.splat(key), scale), 0);
}

function sortLevels(keys: usize, order: usize, n: i32, scratch: usize, scale: v128): void {
  for (let end = 1; end < n; end++) {
    if (get(keys, end - 1) <= get(keys, end)) continue;
    const level = levelOf(get(keys, end), scale);
    let start = end - 1;
    while (start > 0 && levelOf(get(keys, start - 1), scale) === level) start--;
    while (end < n && levelOf(get(keys, end), scale) === level) end++;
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
