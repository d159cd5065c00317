// Element by element, where NaN is a gap and an `index` holds i32.
import { at, get, getInt, isGap, set, setInt, total } from "./access";

/** Numbered as in `../elements.ts`. */
function operate(operation: i32, x: v128): v128 {
  const zero = f64x2.splat(0);
  const one = f64x2.splat(1);
  if (operation === 0) return f64x2.abs(x);
  if (operation === 1) return f64x2.sqrt(x);
  if (operation === 2) return f64x2.div(one, x);
  if (operation === 3) return f64x2.pmax(x, zero);
  if (operation === 6) return v128.bitselect(f64x2.add(x, zero), f64x2.splat(NaN), f64x2.eq(x, x));
  return v128.and(operation === 4 ? x : one, f64x2.eq(x, x));
}

function mapPairs(out: usize, operation: i32, x: usize, n: i32): void {
  for (let i = 0; i + 2 <= n; i += 2) v128.store(at(out, i), inline.always(operate(operation, v128.load(at(x, i)))));
}

export function map(out: usize, operation: i32, x: usize, n: i32): void {
  // The commonest operations get loops of their own, which test nothing.
  if (operation === 0) inline.always(mapPairs(out, 0, x, n));
  else if (operation === 4) inline.always(mapPairs(out, 4, x, n));
  else if (operation === 5) inline.always(mapPairs(out, 5, x, n));
  else mapPairs(out, operation, x, n);
  if (n & 1) set(out, n - 1, f64x2.extract_lane(operate(operation, v128.load64_splat(at(x, n - 1))), 0));
}

export function fill(out: usize, value: f64, n: i32): void {
  for (let i = 0; i < n; i++) set(out, i, value);
}

export function sum(x: usize, n: i32): f64 {
  let s0 = f64x2.splat(0);
  let s1 = s0;
  let i = 0;
  for (; i + 4 <= n; i += 4) {
    s0 = f64x2.add(s0, v128.load(at(x, i)));
    s1 = f64x2.add(s1, v128.load(at(x, i), 16));
  }
  let rest = total(f64x2.add(s0, s1));
  for (; i < n; i++) rest += get(x, i);
  return rest;
}

/** How many values are under `low` or over `high`. */
export function countOutside(x: usize, low: f64, high: f64, n: i32): i32 {
  let counts = i64x2.splat(0);
  for (let i = 0; i + 2 <= n; i += 2) {
    const two = v128.load(at(x, i));
    counts = i64x2.sub(counts, v128.or(f64x2.lt(two, f64x2.splat(low)), f64x2.gt(two, f64x2.splat(high))));
  }
  const isLast = n & 1 && (get(x, n - 1) < low || get(x, n - 1) > high);
  return ((i64x2.extract_lane(counts, 0) + i64x2.extract_lane(counts, 1)) as i32) + (isLast ? 1 : 0);
}

/** The place of the first largest value. */
export function largest(x: usize, n: i32): i32 {
  let lanes = f64x2.splat(-Infinity);
  let others = lanes;
  let i = 0;
  for (; i + 4 <= n; i += 4) {
    lanes = f64x2.pmax(lanes, v128.load(at(x, i)));
    others = f64x2.pmax(others, v128.load(at(x, i), 16));
  }
  lanes = f64x2.pmax(lanes, others);
  let most = max(f64x2.extract_lane(lanes, 0), f64x2.extract_lane(lanes, 1));
  for (; i < n; i++) if (get(x, i) > most) most = get(x, i);
  for (i = 0; i < n; i++) if (get(x, i) === most) return i;
  return 0;
}

export function equal(a: usize, b: usize, bytes: usize): bool {
  return memory.compare(a, b, bytes) === 0;
}

/** out[i] = x[index[i]] */
export function pick(out: usize, index: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i++) set(out, i, get(x, getInt(index, i)));
}

/** out[index[i]] = x[i] */
export function place(out: usize, index: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i++) set(out, getInt(index, i), get(x, i));
}

/** `place`, passing over gaps. It stops at an infinite value and returns its place, or else -1. */
export function placeFinite(out: usize, index: usize, x: usize, n: i32): i32 {
  for (let i = 0; i < n; i++) {
    const value = get(x, i);
    if (abs(value) === Infinity) return i;
    // A gap is written back to where it was, since a branch on it would often be mispredicted.
    const to = at(out, getInt(index, i));
    store<f64>(isGap(value) ? at(x, i) : to, value);
  }
  return -1;
}

/** `place` for i32 values. */
export function placeIndexes(out: usize, index: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i++) setInt(out, getInt(index, i), getInt(x, i));
}

/** Writes the entries of `index` at which x is over `bound` or, if `inclusive`, equal to it. Returns their number. */
export function select(out: usize, index: usize, x: usize, bound: f64, inclusive: bool, n: i32): i32 {
  let count = 0;
  for (let i = 0; i < n; i++) {
    const value = get(x, getInt(index, i));
    setInt(out, count, getInt(index, i));
    count += ((value > bound) as i32) | ((inclusive as i32) & ((value === bound) as i32));
  }
  return count;
}

/** Writes the places at which x is not 0, and returns their number. */
export function support(out: usize, x: usize, n: i32): i32 {
  let count = 0;
  for (let i = 0; i < n; i++) {
    setInt(out, count, i);
    count += (get(x, i) !== 0) as i32;
  }
  return count;
}

/**
 * out[i] = x[index[i]] - shift[i], but 0 for a negative index or a gap. Writes the places of the gaps to the i32
 * `gaps`, and returns their number.
 */
export function pickShifted(out: usize, gaps: usize, index: usize, x: usize, shift: usize, n: i32): i32 {
  let count = 0;
  for (let i = 0; i < n; i++) {
    let value = getInt(index, i) < 0 ? 0 : get(x, getInt(index, i)) - get(shift, i);
    if (isGap(value)) {
      setInt(gaps, count++, i);
      value = 0;
    }
    set(out, i, value);
  }
  return count;
}

/** Adds each value of x to the count, the sum and the sum of squares that start at 3 index[i] of `sums`. */
export function tally(sums: usize, index: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i++) {
    const value = get(x, i);
    if (isGap(value) || getInt(index, i) < 0) continue;
    const slot = at(sums, 3 * getInt(index, i));
    v128.store(slot, f64x2.add(v128.load(slot), f64x2(1, value)));
    set(slot, 2, get(slot, 2) + value * value);
  }
}

/** The sum of each column of a row-major matrix, a gap counting 0. With n odd it goes one past the ends. */
export function sumColumns(out: usize, a: usize, rows: i32, n: i32): void {
  memory.fill(out, 0, 8 * n);
  for (let r = 0; r < rows; r++, a = at(a, n)) {
    for (let i = 0; i < n; i += 2) {
      const x = v128.load(at(a, i));
      v128.store(at(out, i), f64x2.add(v128.load(at(out, i)), v128.and(x, f64x2.eq(x, x))));
    }
  }
}

/** Multiplies `growth` by 1 + each row, likewise. It stays NaN until its column has had a value. */
export function compound(growth: usize, a: usize, rows: i32, n: i32): void {
  const one = f64x2.splat(1);
  for (let r = 0; r < rows; r++, a = at(a, n)) {
    for (let i = 0; i < n; i += 2) {
      const before = v128.load(at(growth, i));
      const after = f64x2.mul(
        v128.bitselect(before, one, f64x2.eq(before, before)),
        f64x2.add(one, v128.load(at(a, i))),
      );
      v128.store(at(growth, i), v128.bitselect(after, before, f64x2.eq(after, after)));
    }
  }
}

/** x becomes x - 1 to the nearest 1 / `precision`, and NaN where `among` is. */
export function roundGains(x: usize, among: usize, precision: f64, n: i32): void {
  for (let i = 0; i < n; i++) set(x, i, isGap(get(among, i)) ? NaN : nearest((get(x, i) - 1) * precision) / precision);
}

/** Whether two places hold the same pair, to single precision. `table` is scratch for 2^bits values, over n. */
export function hasRepeat(x: usize, y: usize, n: i32, table: usize, bits: i32): bool {
  const mask = (1 << bits) - 1;
  memory.fill(table, 0xff, 8 << bits);
  for (let i = 0; i < n; i++) {
    const first = reinterpret<u32>(get(x, i) as f32);
    const key = ((first as u64) << 32) | (reinterpret<u32>(get(y, i) as f32) as u64);
    let slot = ((first * 0x9e3779b1) >>> (32 - bits)) as i32;
    for (; load<i64>(at(table, slot)) !== -1; slot = (slot + 1) & mask)
      if (load<u64>(at(table, slot)) === key) return true;
    store<u64>(at(table, slot), key);
  }
  return false;
}
