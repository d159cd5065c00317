// A value's place, in i32, is twice the number of smaller values, plus the number of its equals and itself. It is 0 or
// less for a gap. Less the number of values, it is twice the value's centred rank.
import { at, get, getInt, isGap, set, setInt } from "./access";
import { indexBits, levelScale, NO_WORD, sortWords } from "./levels";
import { sort } from "./sort";

/** Places the values of `count` words that share a level, and have `below` before them. */
function placeCrowd(out: usize, x: usize, words: usize, mask: i32, below: i32, count: i32, scratch: usize): void {
  const keys = at(scratch, count);
  const order = at(keys, count);
  let isTied = true;
  for (let i = 0; i < count; i++) {
    set(scratch, i, get(x, getInt(words, i) & mask));
    if (get(scratch, i) !== get(scratch, 0)) isTied = false;
  }
  if (isTied) {
    for (let i = 0; i < count; i++) setInt(out, getInt(words, i) & mask, 2 * below + count);
    return;
  }
  sort(keys, order, scratch, count, at(order, count));
  for (let start = 0, end = 1; start < count; end++) {
    if (end < count && get(keys, end) === get(keys, start)) continue;
    for (const place = 2 * below + start + end; start < end; start++)
      setInt(out, getInt(words, getInt(order, start)) & mask, place);
  }
}

function placeRow(out: usize, x: usize, n: i32, scratch: usize): void {
  const network = at(scratch, n);
  const vectors = sortWords(network, x, n, levelScale(x, n));
  const mask = (1 << indexBits(n)) - 1;
  memory.fill(out, 0, 4 * n);
  let count = 0;
  let nearest: u32 = -1;
  for (let lane = network, before = NO_WORD; lane < network + 16; lane += 4) {
    for (let p = lane, end = lane + 16 * vectors; p < end; p += 16) {
      const word = load<i32>(p);
      if (word === NO_WORD) break;
      setInt(out, word & mask, 2 * count + 1);
      setInt(scratch, count++, word);
      nearest = min<u32>(nearest, word ^ before);
      before = word;
    }
  }
  if (nearest > (mask as u32)) return;
  for (let start = 0, end = 1; start < count; end++) {
    if (end < count && ((getInt(scratch, end) ^ getInt(scratch, start)) as u32) <= (mask as u32)) continue;
    if (end - start > 1) placeCrowd(out, x, scratch + 4 * start, mask, start, end - start, network);
    start = end;
  }
}

/** The places in each row of A. `scratch` holds 7n + 24 values. */
export function placesInRows(out: usize, a: usize, rows: i32, n: i32, scratch: usize): void {
  for (let r = 0; r < rows; r++) {
    if (n > 1) placeRow(out + 4 * r * n, at(a, r * n), n, scratch);
    else if (n > 0) setInt(out, r, !isGap(get(a, r)) as i32);
  }
}

/** Places anew, by counting, the values that are not `absent`. Returns their number. `counts` holds n + 1 i32. */
function placeAmong(places: usize, absent: usize, n: i32, counts: usize): i32 {
  memory.fill(counts, 0, 4 * (n + 1));
  for (let i = 0; i < n; i++) {
    const slot = ((getInt(places, i) + 1) >> 1) & ~getInt(absent, i);
    setInt(places, i, slot);
    setInt(counts, slot, getInt(counts, slot) + 1);
  }
  setInt(counts, 0, 0);
  let below = 0;
  for (let slot = 1; slot <= n; slot++) {
    const count = getInt(counts, slot);
    setInt(counts, slot, 2 * below + count);
    below += count;
  }
  for (let i = 0; i < n; i++) setInt(places, i, getInt(counts, getInt(places, i)));
  return below;
}

/** How many values have a place, or -1 if one of those is `absent`. */
function countPlaced(places: usize, absent: usize, n: i32): i32 {
  let counts = i32x4.splat(0);
  let stale = counts;
  for (let i = 0, left = i32x4.sub(i32x4.splat(n), i32x4(0, 1, 2, 3)); i < n; i += 4) {
    const placed = i32x4.gt_s(i32x4.min_s(v128.load(places + 4 * i), left), i32x4.splat(0));
    counts = i32x4.sub(counts, placed);
    stale = v128.or(stale, v128.and(placed, v128.load(absent + 4 * i)));
    left = i32x4.sub(left, i32x4.splat(4));
  }
  counts = i32x4.add(counts, v128.shuffle<i32>(counts, counts, 2, 3, 0, 1));
  return v128.any_true(stale) ? -1 : i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 1);
}

/**
 * For each row of places, which are spent: ranks from -0.5 to 0.5 of the values whose entry of `among` is not NaN, and 0
 * for the rest. `scratch` holds n + 4 values.
 */
export function scaledRanks(out: usize, places: usize, among: usize, rows: i32, n: i32, scratch: usize): void {
  for (let i = 0; i < n; i++) setInt(scratch, i, -(isGap(get(among, i)) as i32));
  for (let r = 0; r < rows; r++, out = at(out, n), places += 4 * n) {
    let count = countPlaced(places, scratch, n);
    if (count < 0) count = placeAmong(places, scratch, n, scratch + 4 * n);
    const halfStep = 0.5 / (max(1, count - 1) as f64);
    let i = 0;
    for (const middle = i32x4.splat(count), step = f64x2.splat(halfStep); i + 4 <= n; i += 4) {
      const place = v128.load(places + 4 * i);
      const centred = v128.and(i32x4.sub(place, middle), i32x4.gt_s(place, i32x4.splat(0)));
      const upper = v128.shuffle<i32>(centred, centred, 2, 3, 2, 3);
      v128.store(at(out, i), f64x2.mul(step, f64x2.convert_low_i32x4_s(centred)));
      v128.store(at(out, i), f64x2.mul(step, f64x2.convert_low_i32x4_s(upper)), 16);
    }
    for (; i < n; i++) set(out, i, getInt(places, i) > 0 ? halfStep * ((getInt(places, i) - count) as f64) : 0);
  }
}
