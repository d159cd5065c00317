// The lower triangle of an n by n matrix, n a multiple of 4, laid out to be read in one stream: bands of four rows,
// each running to the end of its diagonal 4 by 4 block; within a band, pairs of columns, 64 bytes each.
import { at, get, getInt, madd, pair, set, totals } from "./access";

function element(matrix: usize, row: i32, column: i32): usize {
  const band = row >> 2;
  return at(matrix, 8 * band * (band + 1) + ((column >> 1) << 3) + ((row & 3) << 1) + (column & 1));
}

/** y = A x for symmetric A. Each stored value is loaded once and serves both triangles. */
export function symmetricProduct(y: usize, a: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i += 4) {
    const x0 = v128.load64_splat(at(x, i));
    const x1 = v128.load64_splat(at(x, i), 8);
    const x2 = v128.load64_splat(at(x, i), 16);
    const x3 = v128.load64_splat(at(x, i), 24);
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    v128.store(at(y, i), s0);
    v128.store(at(y, i), s0, 16);
    let q = y;
    // The diagonal block goes through the same loop, and its share of y is then overwritten by the row sums.
    for (let p = x, end = at(x, i + 4); p < end; p += 16, q += 16, a += 64) {
      const v = v128.load(p);
      const a0 = v128.load(a);
      let sum = madd(v128.load(q), a0, x0);
      s0 = madd(s0, a0, v);
      const a1 = v128.load(a, 16);
      sum = madd(sum, a1, x1);
      s1 = madd(s1, a1, v);
      const a2 = v128.load(a, 32);
      sum = madd(sum, a2, x2);
      s2 = madd(s2, a2, v);
      const a3 = v128.load(a, 48);
      v128.store(q, madd(sum, a3, x3));
      s3 = madd(s3, a3, v);
    }
    v128.store(at(y, i), totals(s0, s1));
    v128.store(at(y, i), totals(s2, s3), 16);
  }
}

/** One band's share of y = A x, for an x that is 0 but at the ascending i32 places from `support` up to `end`. */
function sparseBand(y: usize, band: usize, i: i32, x: usize, support: usize, end: usize): void {
  let upper = f64x2.splat(0);
  let lower = upper;
  for (; support < end && load<i32>(support) < i + 4; support += 4) {
    const place = load<i32>(support);
    const cell = band + 32 * (place & ~1) + 8 * (place & 1);
    const weight = v128.load64_splat(at(x, place));
    upper = madd(upper, weight, pair(cell, cell + 16));
    lower = madd(lower, weight, pair(cell + 32, cell + 48));
    if (place < i) continue;
    for (let q = y, own = band + 16 * (place & 3), last = at(y, i); q < last; q += 16, own += 64) {
      v128.store(q, madd(v128.load(q), weight, v128.load(own)));
    }
  }
  v128.store(at(y, i), upper);
  v128.store(at(y, i), lower, 16);
}

/**
 * The same for `count` vectors that are mostly 0, the rows of x and y. The i32 `spans` has for each the first and the
 * end address of a list of its other places. Each band serves all of them while it is in cache.
 */
export function sparseSymmetricProducts(y: usize, a: usize, x: usize, spans: usize, count: i32, n: i32): void {
  for (let i = 0; i < n; i += 4) {
    for (let k = 0; k < count; k++)
      sparseBand(at(y, k * n), element(a, i, 0), i, at(x, k * n), getInt(spans, 2 * k), getInt(spans, 2 * k + 1));
  }
}

/** A += L'R, for row-major L and R of `count` by n, where `count` is even. */
export function addOuterProducts(a: usize, left: usize, right: usize, count: i32, n: i32): void {
  for (let i = 0; i < n; i += 4) {
    const band = element(a, i, 0);
    // The band stays in the first-level cache while pairs of rows pass over it.
    for (let r = 0; r < count; r += 2) {
      const l = at(left, r * n + i);
      const m = at(l, n);
      const l0 = v128.load64_splat(l);
      const l1 = v128.load64_splat(l, 8);
      const l2 = v128.load64_splat(l, 16);
      const l3 = v128.load64_splat(l, 24);
      const m0 = v128.load64_splat(m);
      const m1 = v128.load64_splat(m, 8);
      const m2 = v128.load64_splat(m, 16);
      const m3 = v128.load64_splat(m, 24);
      let p = at(right, r * n);
      let q = at(p, n);
      for (let cell = band, end = at(p, i + 4); p < end; p += 16, q += 16, cell += 64) {
        const u = v128.load(p);
        const v = v128.load(q);
        v128.store(cell, madd(madd(v128.load(cell), l0, u), m0, v));
        v128.store(cell, madd(madd(v128.load(cell, 16), l1, u), m1, v), 16);
        v128.store(cell, madd(madd(v128.load(cell, 32), l2, u), m2, v), 32);
        v128.store(cell, madd(madd(v128.load(cell, 48), l3, u), m3, v), 48);
      }
    }
  }
}

/** The stored part of a row becomes keep * itself + alpha x. */
export function updateRow(a: usize, row: i32, keep: f64, alpha: f64, x: usize): void {
  const k = f64x2.splat(keep);
  const w = f64x2.splat(alpha);
  for (let cell = element(a, row, 0), end = at(x, (row | 3) + 1); x < end; x += 16, cell += 64) {
    v128.store(cell, madd(f64x2.mul(k, v128.load(cell)), w, v128.load(x)));
  }
}

/** The same for a column. */
export function updateColumn(a: usize, column: i32, keep: f64, alpha: f64, x: usize, n: i32): void {
  for (let row = column & ~3; row < n; row += 4) {
    const cell = element(a, row, column);
    for (let i = 0; i < 4; i++) set(cell, 2 * i, keep * get(cell, 2 * i) + alpha * get(x, row + i));
  }
}

/** out[i, j] = A[i, j] + d[i] B[i, j] + d[j] (C[i, j] + d[i] E[i, j]) */
export function addBilinear(out: usize, a: usize, b: usize, c: usize, e: usize, d: usize, n: i32): void {
  let cell: usize = 0;
  for (let i = 0; i < n; i += 4) {
    const d0 = v128.load64_splat(at(d, i));
    const d1 = v128.load64_splat(at(d, i), 8);
    const d2 = v128.load64_splat(at(d, i), 16);
    const d3 = v128.load64_splat(at(d, i), 24);
    for (let j = 0; j < i + 4; j += 2, cell += 64) {
      const dj = v128.load(at(d, j));
      const pa = a + cell;
      const pb = b + cell;
      const pc = c + cell;
      const pe = e + cell;
      const to = out + cell;
      v128.store(to, madd(madd(v128.load(pa), d0, v128.load(pb)), dj, madd(v128.load(pc), d0, v128.load(pe))));
      v128.store(
        to,
        madd(madd(v128.load(pa, 16), d1, v128.load(pb, 16)), dj, madd(v128.load(pc, 16), d1, v128.load(pe, 16))),
        16,
      );
      v128.store(
        to,
        madd(madd(v128.load(pa, 32), d2, v128.load(pb, 32)), dj, madd(v128.load(pc, 32), d2, v128.load(pe, 32))),
        32,
      );
      v128.store(
        to,
        madd(madd(v128.load(pa, 48), d3, v128.load(pb, 48)), dj, madd(v128.load(pc, 48), d3, v128.load(pe, 48))),
        48,
      );
    }
  }
}
