// Least squares from normal equations. A triangle is the lower half of a symmetric matrix, row after row.
import { at, get, madd, set } from "./access";
import { combine, project, projectTwo } from "./dense";
import { addScaled, dot } from "./vector";

/** This share of the trace on the diagonal picks the shortest solution of a singular system, and spares any other. */
const RIDGE = 1e-11;

function rowOf(triangle: usize, i: i32): usize {
  return at(triangle, (i * (i + 1)) >> 1);
}

/** out = the triangle of A B', for row-major A and B of `rows` by n. */
export function productTriangle(out: usize, a: usize, b: usize, rows: i32, n: i32): void {
  // From the last row up and two at a time. A tile that would cross the diagonal is moved left, over the one before.
  let i = rows - 1;
  for (; i >= 4 && n > 1; i -= 2) {
    for (let j = 0; j < i; j += 4) {
      const column = min(j, i - 4);
      projectTwo(at(rowOf(out, i - 1), column), i, at(a, column * n), at(b, (i - 1) * n), n);
    }
    set(rowOf(out, i), i, dot(at(a, i * n), at(b, i * n), n));
  }
  for (; i >= 0; i--) project(rowOf(out, i), a, at(b, i * n), i + 1, n);
}

/** The symmetric matrix of a triangle, with `fallback` for each 0 on the diagonal. */
export function unfold(out: usize, triangle: usize, fallback: f64, n: i32): void {
  for (let i = 0; i < n; i++) {
    const row = rowOf(triangle, i);
    for (let j = 0; j < i; j++) {
      set(out, i * n + j, get(row, j));
      set(out, j * n + i, get(row, j));
    }
    set(out, i * n + i, get(row, i) === 0 ? fallback : get(row, i));
  }
}

/** x = L^-1 x over the first n rows of a factor. Returns the squared length of the result. */
function substitute(factor: usize, x: usize, n: i32): f64 {
  let squares: f64 = 0;
  for (let j = 0; j < n; j++) {
    const row = rowOf(factor, j);
    let rest = get(x, j);
    for (let k = 0; k < j; k++) rest -= get(row, k) * get(x, k);
    rest *= get(row, j);
    set(x, j, rest);
    squares += rest * rest;
  }
  return squares;
}

/** A positive semidefinite triangle becomes its Cholesky factor L, with the diagonal inverted or, if it is 0, left. */
export function factorize(a: usize, n: i32): void {
  let trace: f64 = 0;
  for (let i = 0; i < n; i++) trace += get(rowOf(a, i), i);
  for (let i = 0; i < n; i++) {
    const row = rowOf(a, i);
    const pivot = get(row, i) + RIDGE * trace - substitute(a, row, i);
    set(row, i, pivot > 0 ? 1 / sqrt(pivot) : 0);
  }
}

/** b becomes the x for which L L'x = b. Returns b'x. */
export function solve(factor: usize, b: usize, n: i32): f64 {
  const product = substitute(factor, b, n);
  for (let i = n - 1; i >= 0; i--) {
    const row = rowOf(factor, i);
    const x = get(b, i) * get(row, i);
    set(b, i, x);
    for (let k = 0; k < i; k++) set(b, k, get(b, k) - x * get(row, k));
  }
  return product;
}

/** out = W g for a symmetric W of order n, twelve entries at a time: it reads and writes up to 11 past the ends. */
function image(out: usize, w: usize, g: usize, n: i32): void {
  const stride = (n as usize) << 3;
  for (let i: usize = 0; i < stride; i += 96) {
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let s4 = s0;
    let s5 = s0;
    for (let p = w + i, q = g, end = g + stride; q < end; p += stride, q += 8) {
      const weight = v128.load64_splat(q);
      s0 = madd(s0, weight, v128.load(p));
      s1 = madd(s1, weight, v128.load(p, 16));
      s2 = madd(s2, weight, v128.load(p, 32));
      s3 = madd(s3, weight, v128.load(p, 48));
      s4 = madd(s4, weight, v128.load(p, 64));
      s5 = madd(s5, weight, v128.load(p, 80));
    }
    v128.store(out + i, s0);
    v128.store(out + i, s1, 16);
    v128.store(out + i, s2, 32);
    v128.store(out + i, s3, 48);
    v128.store(out + i, s4, 64);
    v128.store(out + i, s5, 80);
  }
}

/**
 * Solves `count` problems W y = x of order n by least squares, with y = G'f in the span of the k rows of G. A problem
 * is stored as W, x, and 1 if its W is that of the one before. Writes each f to `solutions`, adds each f (x - W y)' to
 * `slopes`, and returns the sum of x'y. `scratch` holds (k + 1) (k + n) + 12 values.
 */
export function solveInSpan(
  solutions: usize,
  slopes: usize,
  problems: usize,
  g: usize,
  count: i32,
  k: i32,
  n: i32,
  scratch: usize,
): f64 {
  const rest = scratch;
  const factor = at(rest, n);
  const images = rowOf(factor, k);
  let explained: f64 = 0;
  for (let t = 0, w = problems, f = solutions; t < count; t++, w = at(w, n * n + n + 1), f = at(f, k)) {
    const x = at(w, n * n);
    if (t === 0 || get(x, n) === 0) {
      for (let j = 0; j < k; j++) image(at(images, j * n), w, at(g, j * n), n);
      productTriangle(factor, g, images, k, n);
      factorize(factor, k);
    }
    project(f, g, x, k, n);
    explained += solve(factor, f, k);
    memory.copy(rest, x, 8 * n);
    combine(rest, -1, images, f, k, n);
    for (let j = 0; j < k; j++) addScaled(at(slopes, j * n), get(f, j), rest, n);
  }
  return explained;
}
