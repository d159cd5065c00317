// The eigenproblem of a symmetric tridiagonal matrix of order n, whose entries are at most about 1.
import { at, get, set } from "./access";
import { orthogonalize } from "./orthogonal";
import { noise, scale } from "./vector";

const EPSILON = 1.1102230246251565e-16;

/**
 * The QR algorithm with Wilkinson's shift, in the form without square roots of Pal, Walker and Kahan. `diagonal`
 * becomes the eigenvalues, largest first. `squares` holds the squares of the entries beside it, and is lost. Returns
 * false if it does not converge.
 */
export function tridiagonalValues(diagonal: usize, squares: usize, n: i32): bool {
  let sweeps = 0;
  for (let last = n - 1; last > 0;) {
    let first = last;
    while (first > 0 && get(squares, first - 1) > EPSILON * EPSILON) first--;
    if (first === last) {
      last--;
      continue;
    }
    if (++sweeps > 50 * n) return false;
    const square = get(squares, last - 1);
    const half = (get(diagonal, last - 1) - get(diagonal, last)) / 2;
    const shift = get(diagonal, last) - square / (half + copysign(sqrt(half * half + square), half));
    // The squared cosine and sine of each rotation, and the square of its pivot.
    let cosine = 1.0;
    let sine = 0.0;
    let gamma = get(diagonal, first) - shift;
    let pivot = gamma * gamma;
    for (let k = first; k < last; k++) {
      const beside = get(squares, k);
      const length = pivot + beside;
      if (k > first) set(squares, k - 1, sine * length);
      const cosineBefore = cosine;
      const gammaBefore = gamma;
      const secant = length / pivot;
      cosine = pivot / length;
      sine = beside / length;
      gamma = cosine * (get(diagonal, k + 1) - shift) - sine * gammaBefore;
      set(diagonal, k, gammaBefore + get(diagonal, k + 1) - gamma);
      pivot = secant < 1e200 ? gamma * gamma * secant : cosineBefore * beside;
    }
    set(squares, last - 1, sine * pivot);
    set(diagonal, last, shift + gamma);
  }
  // They are left nearly in descending order, which insertion finishes in one pass.
  for (let k = 1; k < n; k++) {
    const value = get(diagonal, k);
    let to = k;
    for (; to > 0 && get(diagonal, to - 1) < value; to--) set(diagonal, to, get(diagonal, to - 1));
    set(diagonal, to, value);
  }
  return true;
}

/** The values in a row of `factorShifted`. */
const INVERSE_PIVOT = 0;
const NEXT = 1;
const NEXT_BUT_ONE = 2;
const MULTIPLE = 3;
const IS_SWAPPED = 4;
const FIELDS = 5;

/** Gaussian elimination with partial pivoting on T - shift I. `out` gets n rows of `FIELDS`. */
function factorShifted(out: usize, diagonal: usize, off: usize, shift: f64, n: i32): void {
  let pivot = get(diagonal, 0) - shift;
  let next = n > 1 ? get(off, 0) : 0;
  for (let k = 0; k < n; k++, out = at(out, FIELDS)) {
    const below = k + 1 < n ? get(off, k) : 0;
    const belowNext = k + 1 < n ? get(diagonal, k + 1) - shift : 0;
    const belowLast = k + 2 < n ? get(off, k + 1) : 0;
    const isSwapped = abs(below) > abs(pivot);
    const chosen = isSwapped ? below : pivot;
    const inverse = 1 / copysign(max(abs(chosen), EPSILON), chosen);
    const multiple = (isSwapped ? pivot : below) * inverse;
    set(out, INVERSE_PIVOT, inverse);
    set(out, NEXT, isSwapped ? belowNext : next);
    set(out, NEXT_BUT_ONE, isSwapped ? belowLast : 0);
    set(out, MULTIPLE, multiple);
    set(out, IS_SWAPPED, isSwapped ? 1 : 0);
    pivot = isSwapped ? next - multiple * belowNext : belowNext - multiple * next;
    next = isSwapped ? -multiple * belowLast : belowLast;
  }
}

/** x becomes (T - shift I)^-1 x, from the result of `factorShifted`. */
function solveShifted(x: usize, factors: usize, n: i32): void {
  let held = get(x, 0);
  for (let k = 0, row = factors; k + 1 < n; k++, row = at(row, FIELDS)) {
    const isSwapped = get(row, IS_SWAPPED) !== 0;
    const upper = isSwapped ? get(x, k + 1) : held;
    held = (isSwapped ? held : get(x, k + 1)) - get(row, MULTIPLE) * upper;
    set(x, k, upper);
  }
  set(x, n - 1, held);
  let next = 0.0;
  let nextButOne = 0.0;
  for (let k = n - 1; k >= 0; k--) {
    const row = at(factors, FIELDS * k);
    const value = (get(x, k) - get(row, NEXT_BUT_ONE) * nextButOne - get(row, NEXT) * next) * get(row, INVERSE_PIVOT);
    set(x, k, value);
    nextButOne = next;
    next = value;
  }
}

/**
 * The eigenvectors of the first `count` of `values`, one in each row of `out`, by inverse iteration from noise. Each is
 * made orthogonal to those before it, which parts the copies of a repeated value. `scratch` holds 6 n values.
 */
export function tridiagonalVectors(
  out: usize,
  diagonal: usize,
  off: usize,
  values: usize,
  count: i32,
  n: i32,
  scratch: usize,
): void {
  for (let k = 0, x = out; k < count; k++, x = at(x, n)) {
    factorShifted(scratch, diagonal, off, get(values, k), n);
    noise(x, k, n);
    for (let pass = 0; pass < 2; pass++) {
      solveShifted(x, scratch, n);
      scale(x, 1 / orthogonalize(x, out, k, n, at(scratch, FIELDS * n)), x, n);
    }
  }
}
