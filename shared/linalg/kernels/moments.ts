// Rolling sums for the columns of a row-major matrix with gaps. The state is the arrays below, one after another, each
// `stride` values long: an even number that is at least the width. Sums are of values less the column's shift.
import { at, get, isGap, set } from "./access";

const COUNT = 0;
const LAST_SEEN = 1;
const SHIFT = 2;
const EPOCH = 3;
const OFFSET = 4;
const CENTRED = 5;
const SUM = 6;
const SQUARES = 7;
/** The most that SQUARES has held. */
const PEAK = 8;

/** Sums are made afresh once they have held this many times what is left in them: three digits have been lost. */
const MAX_CANCELLATION = 1e3;

/** A column's first value becomes its shift. */
export function addRow(state: usize, stride: i32, values: usize, row: f64): void {
  const one = f64x2.splat(1);
  const field = (stride as usize) << 3;
  for (let p = state, end = state + field; p < end; p += 16, values += 16) {
    const x = v128.load(values);
    const seen = f64x2.eq(x, x);
    const count = v128.load(p + COUNT * field);
    const first = v128.and(seen, f64x2.eq(count, f64x2.splat(0)));
    const shift = v128.bitselect(x, v128.load(p + SHIFT * field), first);
    const y = v128.and(f64x2.sub(x, shift), seen);
    const squares = f64x2.add(v128.andnot(v128.load(p + SQUARES * field), first), f64x2.mul(y, y));
    v128.store(p + COUNT * field, f64x2.add(count, v128.and(one, seen)));
    v128.store(p + LAST_SEEN * field, v128.bitselect(f64x2.splat(row), v128.load(p + LAST_SEEN * field), seen));
    v128.store(p + SHIFT * field, shift);
    v128.store(p + EPOCH * field, f64x2.add(v128.load(p + EPOCH * field), v128.and(one, first)));
    v128.store(p + SUM * field, f64x2.add(v128.andnot(v128.load(p + SUM * field), first), y));
    v128.store(p + SQUARES * field, squares);
    v128.store(p + PEAK * field, f64x2.pmax(v128.andnot(v128.load(p + PEAK * field), first), squares));
  }
}

export function removeRow(state: usize, stride: i32, values: usize): void {
  const field = (stride as usize) << 3;
  for (let p = state, end = state + field; p < end; p += 16, values += 16) {
    const x = v128.load(values);
    const seen = f64x2.eq(x, x);
    const y = v128.and(f64x2.sub(x, v128.load(p + SHIFT * field)), seen);
    v128.store(p + COUNT * field, f64x2.sub(v128.load(p + COUNT * field), v128.and(f64x2.splat(1), seen)));
    v128.store(p + SUM * field, f64x2.sub(v128.load(p + SUM * field), y));
    v128.store(p + SQUARES * field, f64x2.sub(v128.load(p + SQUARES * field), f64x2.mul(y, y)));
  }
}

/** Sums a column about `shift`. */
function sumAbout(p: usize, stride: i32, shift: f64, column: usize, rows: i32, width: i32): void {
  let sum: f64 = 0;
  let squares: f64 = 0;
  for (let r = 0; r < rows; r++) {
    const y = get(column, r * width) - shift;
    if (isGap(y)) continue;
    sum += y;
    squares += y * y;
  }
  set(p, SHIFT * stride, shift);
  set(p, SUM * stride, sum);
  set(p, SQUARES * stride, squares);
  set(p, PEAK * stride, squares);
}

/** Returns the sum of squares about the mean. */
function derive(p: usize, stride: i32): f64 {
  const offset = get(p, SUM * stride) / get(p, COUNT * stride);
  const centred = get(p, SQUARES * stride) - get(p, SUM * stride) * offset;
  set(p, OFFSET * stride, offset);
  set(p, CENTRED * stride, centred);
  return centred;
}

/**
 * Sets OFFSET and CENTRED for the window of `rows` by `width`. A column whose sums have lost digits is first summed
 * afresh about its mean, as all are if `isNew`: that is, if no row has been removed from the sums.
 */
export function settle(state: usize, stride: i32, window: usize, rows: i32, width: i32, isNew: bool): void {
  for (let i = 0; i < width; i++) {
    const p = at(state, i);
    const column = at(window, i);
    const centred = derive(p, stride);
    if (get(p, COUNT * stride) === 0 || !(isNew || get(p, PEAK * stride) > MAX_CANCELLATION * centred)) continue;
    if (!isNew) {
      // Measured from one of them, the mean of equal values is exactly that value.
      let first = column;
      while (isGap(get(first, 0))) first = at(first, width);
      sumAbout(p, stride, get(first, 0), column, rows, width);
    }
    sumAbout(p, stride, get(p, SHIFT * stride) + get(p, SUM * stride) / get(p, COUNT * stride), column, rows, width);
    set(p, EPOCH * stride, get(p, EPOCH * stride) + 1);
    derive(p, stride);
  }
}
