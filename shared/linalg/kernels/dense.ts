// Products with a row-major matrix A of `rows` by n. Four rows a pass share each load of the vector.
import { at, get, madd, pair, set, totals } from "./access";
import { addScaled, dot } from "./vector";

/** out = A x */
export function project(out: usize, a: usize, x: usize, rows: i32, n: i32): void {
  const stride = (n as usize) << 3;
  let r = 0;
  for (; r + 4 <= rows; r += 4, a += 4 * stride) {
    const b = a + stride;
    const c = b + stride;
    const d = c + stride;
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    // Two sums for each row, as a multiply-add waits four cycles for the one before it.
    let t0 = s0;
    let t1 = s0;
    let t2 = s0;
    let t3 = s0;
    let j: usize = 0;
    for (; j + 32 <= stride; j += 32) {
      const u = v128.load(x + j);
      const v = v128.load(x + j, 16);
      s0 = madd(s0, v128.load(a + j), u);
      t0 = madd(t0, v128.load(a + j, 16), v);
      s1 = madd(s1, v128.load(b + j), u);
      t1 = madd(t1, v128.load(b + j, 16), v);
      s2 = madd(s2, v128.load(c + j), u);
      t2 = madd(t2, v128.load(c + j, 16), v);
      s3 = madd(s3, v128.load(d + j), u);
      t3 = madd(t3, v128.load(d + j, 16), v);
    }
    let upper = totals(f64x2.add(s0, t0), f64x2.add(s1, t1));
    let lower = totals(f64x2.add(s2, t2), f64x2.add(s3, t3));
    for (; j < stride; j += 8) {
      upper = madd(upper, pair(a + j, b + j), v128.load64_splat(x + j));
      lower = madd(lower, pair(c + j, d + j), v128.load64_splat(x + j));
    }
    v128.store(at(out, r), upper);
    v128.store(at(out, r), lower, 16);
  }
  for (; r < rows; r++, a += stride) set(out, r, dot(a, x, n));
}

/** `project` of four rows on two vectors, which share each load, for n over 1. The two results are `apart`. */
export function projectTwo(out: usize, apart: i32, a: usize, x: usize, n: i32): void {
  const stride = (n as usize) << 3;
  let s0 = f64x2.splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  let t0 = s0;
  let t1 = s0;
  let t2 = s0;
  let t3 = s0;
  const end = x + (stride & ~15);
  do {
    const u = v128.load(x);
    const v = v128.load(x + stride);
    const a0 = v128.load(a);
    const a1 = v128.load(a + stride);
    const a2 = v128.load(a + 2 * stride);
    const a3 = v128.load(a + 3 * stride);
    s0 = madd(s0, a0, u);
    s1 = madd(s1, a1, u);
    s2 = madd(s2, a2, u);
    s3 = madd(s3, a3, u);
    t0 = madd(t0, a0, v);
    t1 = madd(t1, a1, v);
    t2 = madd(t2, a2, v);
    t3 = madd(t3, a3, v);
    a += 16;
    x += 16;
  } while (x < end);
  v128.store(out, totals(s0, s1));
  v128.store(out, totals(s2, s3), 16);
  v128.store(at(out, apart), totals(t0, t1));
  v128.store(at(out, apart), totals(t2, t3), 16);
  for (let r = 0; n & 1 && r < 4; r++) {
    set(out, r, get(out, r) + get(a, r * n) * get(x, 0));
    set(out, r + apart, get(out, r + apart) + get(a, r * n) * get(x, n));
  }
}

/** y += alpha A'w */
export function combine(y: usize, alpha: f64, a: usize, w: usize, rows: i32, n: i32): void {
  const stride = (n as usize) << 3;
  const pairs = stride & ~15;
  let r = 0;
  for (; r + 4 <= rows && n > 1; r += 4, a += 4 * stride) {
    const w0 = f64x2.splat(alpha * get(w, r));
    const w1 = f64x2.splat(alpha * get(w, r + 1));
    const w2 = f64x2.splat(alpha * get(w, r + 2));
    const w3 = f64x2.splat(alpha * get(w, r + 3));
    let p = a;
    let q = y;
    do {
      const far = p + 2 * stride;
      const near = madd(madd(v128.load(q), w0, v128.load(p)), w1, v128.load(p + stride));
      v128.store(q, madd(madd(near, w2, v128.load(far)), w3, v128.load(far + stride)));
      p += 16;
      q += 16;
    } while (q < y + pairs);
    if (n & 1) for (let i = 0; i < 4; i++) addScaled(y + pairs, alpha * get(w, r + i), at(a + pairs, i * n), 1);
  }
  for (; r < rows; r++, a += stride) addScaled(y, alpha * get(w, r), a, n);
}

/**
 * y += A'A x, for even n, reading A from memory once: while four rows arrive and meet x, the four before them, still
 * in cache, are added to y. `scratch` holds 8 values.
 */
export function normalProduct(y: usize, a: usize, x: usize, rows: i32, n: i32, scratch: usize): void {
  const stride = (n as usize) << 3;
  let held = min(rows, 4 + (rows & 3));
  project(scratch, a, x, held, n);
  if (held > 4) {
    combine(y, 1, a, scratch, held - 4, n);
    memory.copy(scratch, at(scratch, held - 4), 32);
    a += ((held - 4) as usize) * stride;
    held = 4;
  }
  for (let left = (rows >> 2) - 1; left > 0; left--, a += 4 * stride) {
    const w0 = v128.load64_splat(scratch);
    const w1 = v128.load64_splat(scratch, 8);
    const w2 = v128.load64_splat(scratch, 16);
    const w3 = v128.load64_splat(scratch, 24);
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let j: usize = 0; j < stride; j += 16) {
      let p = a + j;
      let sum = madd(v128.load(y + j), w0, v128.load(p));
      p += stride;
      sum = madd(sum, w1, v128.load(p));
      p += stride;
      sum = madd(sum, w2, v128.load(p));
      p += stride;
      v128.store(y + j, madd(sum, w3, v128.load(p)));
      const v = v128.load(x + j);
      p += stride;
      s0 = madd(s0, v128.load(p), v);
      p += stride;
      s1 = madd(s1, v128.load(p), v);
      p += stride;
      s2 = madd(s2, v128.load(p), v);
      p += stride;
      s3 = madd(s3, v128.load(p), v);
    }
    v128.store(scratch, totals(s0, s1));
    v128.store(scratch, totals(s2, s3), 16);
  }
  combine(y, 1, a, scratch, held, n);
}

/** out = A B', `rows` by `count`, for B of `count` by n. Each row of A is read from memory once. */
export function multiplyTransposed(out: usize, a: usize, b: usize, rows: i32, count: i32, n: i32): void {
  let r = 0;
  for (; r + 2 <= rows && count >= 4 && n > 1; r += 2) {
    // A last tile that would stick out is moved back, over the one before.
    for (let k = 0; k < count; k += 4)
      projectTwo(at(out, r * count + min(k, count - 4)), count, at(b, min(k, count - 4) * n), at(a, r * n), n);
  }
  for (; r < rows; r++) project(at(out, r * count), b, at(a, r * n), count, n);
}

/** out = B A'A, for B of `count` by n. Four rows of A serve all of B while they are in cache. `scratch` holds 4 values. */
export function normalProducts(out: usize, a: usize, b: usize, rows: i32, count: i32, n: i32, scratch: usize): void {
  memory.fill(out, 0, 8 * count * n);
  for (let r = 0; r < rows; r += 4) {
    for (let k = 0; k < count; k++) {
      project(scratch, at(a, r * n), at(b, k * n), min(4, rows - r), n);
      combine(at(out, k * n), 1, at(a, r * n), scratch, min(4, rows - r), n);
    }
  }
}

/** out = A B, `rows` by n, for A of `rows` by `inner`. Each run of B's rows serves all of A while it is in cache. */
export function multiplyMatrices(out: usize, a: usize, b: usize, rows: i32, inner: i32, n: i32): void {
  memory.fill(out, 0, 8 * rows * n);
  for (let from = 0; from < inner; from += 8) {
    for (let r = 0; r < rows; r++)
      combine(at(out, r * n), 1, at(b, from * n), at(a, r * inner + from), min(8, inner - from), n);
  }
}

export function transpose(out: usize, a: usize, rows: i32, n: i32): void {
  for (let r = 0; r < rows; r++) for (let j = 0; j < n; j++) set(out, j * rows + r, get(a, r * n + j));
}
