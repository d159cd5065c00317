// Products with f32 copies of a matrix, at twice the speed and in half the cache. Vectors are f64, n is a multiple of 4.
import { at, get, madd, madd32, msub32, totals32 } from "./access";

/** A sum in f32 moves to f64 after one or two times this many terms, before its rounding grows. */
const RUN = 64;

/** Two pairs of f64 as four f32. */
function narrow(low: v128, high: v128): v128 {
  return v128.shuffle<f64>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 2);
}

/** out = x, in f32, with `stride` bytes from each four values to the next. */
export function demote(out: usize, stride: usize, x: usize, n: i32): void {
  for (const end = at(x, n); x < end; x += 32, out += stride) v128.store(out, narrow(v128.load(x), v128.load(x, 16)));
}

/**
 * The products keep x and their running sums in one f32 array, four of one and then four of the other, so that one
 * address serves both. This adds the first n sums to y, and clears them.
 */
function drain(y: usize, terms: usize, n: i32): void {
  for (const end = at(y, n); y < end; y += 32, terms += 32) {
    v128.store(y, f64x2.add(v128.load(y), f64x2.promote_low_f32x4(v128.load64_zero(terms, 16))));
    v128.store(y, f64x2.add(v128.load(y, 16), f64x2.promote_low_f32x4(v128.load64_zero(terms, 24))), 16);
    v128.store(terms, f32x4.splat(0), 16);
  }
}

/**
 * out = A - L'L in f32, for A as in `packed.ts` and an f32 L of 4 by n. `out` has the same bands, as 4 by 4 blocks of
 * four rows each. The first row of L is also given in f64, as `top`, and is taken off before anything is rounded.
 */
export function demotePacked(out: usize, a: usize, top: usize, l: usize, n: i32): void {
  const stride = (n as usize) << 2;
  for (let i = 0; i < n; i += 4) {
    for (let r = 0; r < 4; r += 2) {
      const p = l + 4 * (i + r);
      const a0 = f64x2.splat(-get(top, i + r));
      const a1 = v128.load32_splat(p + stride);
      const a2 = v128.load32_splat(p + 2 * stride);
      const a3 = v128.load32_splat(p + 3 * stride);
      const b0 = f64x2.splat(-get(top, i + r + 1));
      const b1 = v128.load32_splat(p + stride, 4);
      const b2 = v128.load32_splat(p + 2 * stride, 4);
      const b3 = v128.load32_splat(p + 3 * stride, 4);
      for (let q = l, from = a + 16 * r, to = out + 16 * r, end = l + 4 * i; q <= end; q += 16, from += 128, to += 64) {
        const low = v128.load(top + 2 * (q - l));
        const high = v128.load(top + 2 * (q - l), 16);
        let first = narrow(madd(v128.load(from), a0, low), madd(v128.load(from, 64), a0, high));
        let second = narrow(madd(v128.load(from, 16), b0, low), madd(v128.load(from, 80), b0, high));
        let v = v128.load(q + stride);
        first = msub32(first, a1, v);
        second = msub32(second, b1, v);
        v = v128.load(q + 2 * stride);
        first = msub32(first, a2, v);
        second = msub32(second, b2, v);
        v = v128.load(q + 3 * stride);
        v128.store(to, msub32(first, a3, v));
        v128.store(to, msub32(second, b3, v), 16);
      }
    }
    a += 32 * (i + 4);
    out += 16 * (i + 4);
  }
}

/** y = A x for the result of `demotePacked`. `scratch` holds n values. */
export function singleSymmetricProduct(y: usize, a: usize, x: usize, n: i32, scratch: usize): void {
  demote(scratch, 32, x, n);
  for (let i = 0; i < n; i += 4) {
    const own = at(scratch, i);
    const x0 = v128.load32_splat(own);
    const x1 = v128.load32_splat(own, 4);
    const x2 = v128.load32_splat(own, 8);
    const x3 = v128.load32_splat(own, 12);
    let s0 = f32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let p = scratch;
    do {
      const v = v128.load(p);
      const a0 = v128.load(a);
      let sum = madd32(v128.load(p, 16), a0, x0);
      s0 = madd32(s0, a0, v);
      const a1 = v128.load(a, 16);
      sum = madd32(sum, a1, x1);
      s1 = madd32(s1, a1, v);
      const a2 = v128.load(a, 32);
      sum = madd32(sum, a2, x2);
      s2 = madd32(s2, a2, v);
      const a3 = v128.load(a, 48);
      s3 = madd32(s3, a3, v);
      v128.store(p, madd32(sum, a3, x3), 16);
      p += 32;
      a += 64;
    } while (p <= own);
    // As in `symmetricProduct`, the row sums stand in for the diagonal block's share.
    v128.store(own, f32x4.splat(0), 16);
    v128.store(at(y, i), totals32(s0, s1));
    v128.store(at(y, i), totals32(s2, s3), 16);
    if (i + 4 === n || (i + 4) % RUN === 0) drain(y, scratch, i + 4);
  }
}

/**
 * y = A'A x for an f32 A of `rows` by n, pipelined like `normalProduct`. A is in bands of four rows, each a run of 4 by
 * 4 blocks, and a band of finite values lies before and after it. `scratch` holds n + 4 values.
 */
export function singleNormalProduct(y: usize, a: usize, x: usize, rows: i32, n: i32, scratch: usize): void {
  const dots = at(scratch, n);
  memory.fill(scratch, 0, 8 * (n + 4));
  memory.fill(y, 0, 8 * n);
  demote(scratch, 32, x, n);
  for (let r = 0, held = a - 16 * n; r <= rows; r += 4) {
    const w0 = f32x4.splat(get(dots, 0) as f32);
    const w1 = f32x4.splat(get(dots, 1) as f32);
    const w2 = f32x4.splat(get(dots, 2) as f32);
    const w3 = f32x4.splat(get(dots, 3) as f32);
    let upper = f64x2.splat(0);
    let lower = upper;
    for (let p = scratch; p < dots;) {
      let s0 = f32x4.splat(0);
      let s1 = s0;
      let s2 = s0;
      let s3 = s0;
      const end = min<usize>(dots, p + 64 * RUN);
      do {
        // The band is summed apart, so that the long sum is rounded once for it and not four times.
        const half = madd32(f32x4.mul(w0, v128.load(held)), w1, v128.load(held, 16));
        const band = madd32(madd32(half, w2, v128.load(held, 32)), w3, v128.load(held, 48));
        v128.store(p, f32x4.add(v128.load(p, 16), band), 16);
        const v = v128.load(p);
        s0 = madd32(s0, v128.load(a), v);
        s1 = madd32(s1, v128.load(a, 16), v);
        s2 = madd32(s2, v128.load(a, 32), v);
        s3 = madd32(s3, v128.load(a, 48), v);
        p += 32;
        held += 64;
        a += 64;
      } while (p < end);
      upper = f64x2.add(upper, inline.always(totals32(s0, s1)));
      lower = f64x2.add(lower, inline.always(totals32(s2, s3)));
    }
    v128.store(dots, upper);
    v128.store(dots, lower, 16);
    if (r === rows || (r > 0 && r % RUN === 0)) drain(y, scratch, n);
  }
}
