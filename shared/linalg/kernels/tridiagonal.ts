import { at, get, getInt, set, setInt } from "./access";
import { rotate } from "./vector";

const EPSILON = 1.1102230246251565e-16;

/**
 * The implicit symmetric QR algorithm with Wilkinson's shift (Golub and Van Loan, section 8.3) on a tridiagonal
 * matrix of order n. `diagonal` becomes the eigenvalues, and the i32 `order` lists them largest first; `off` is lost. The rotations are applied to
 * the n rows of `vectors`, of `width`: given columns of the identity, row k becomes those entries of eigenvector k.
 * Returns false if it does not converge.
 */
export function diagonalize(diagonal: usize, off: usize, order: usize, n: i32, vectors: usize, width: i32): bool {
  let sweeps = 0;
  for (let last = n - 1; last > 0; ) {
    let first = last;
    while (
      first > 0 &&
      abs(get(off, first - 1)) > EPSILON * (abs(get(diagonal, first - 1)) + abs(get(diagonal, first)))
    ) {
      first--;
    }
    if (first === last) {
      last--;
      continue;
    }
    if (++sweeps > 50 * n) return false;
    const b = get(off, last - 1);
    const half = (get(diagonal, last - 1) - get(diagonal, last)) / 2;
    const shift = get(diagonal, last) - (b * b) / (half + copysign(sqrt(half * half + b * b), half));
    let top = get(diagonal, first);
    let side = get(off, first);
    let x = top - shift;
    let bulge = side;
    for (let k = first; k < last; k++) {
      const r = sqrt(x * x + bulge * bulge);
      const c = r === 0 ? 1 : x / r;
      const s = r === 0 ? 0 : -bulge / r;
      if (k > first) set(off, k - 1, r);
      const bottom = get(diagonal, k + 1);
      const mixed = s * (top - bottom) + 2 * c * side;
      set(diagonal, k, top - s * mixed);
      top = bottom + s * mixed;
      x = c * mixed - side;
      const next = k + 1 < last ? get(off, k + 1) : 0;
      bulge = -s * next;
      side = c * next;
      rotate(at(vectors, k * width), at(vectors, (k + 1) * width), c, s, width);
    }
    set(diagonal, last, top);
    set(off, last - 1, x);
  }
  // They are left nearly in descending order, which insertion finishes in one pass.
  for (let k = 0; k < n; k++) {
    let to = k;
    for (; to > 0 && get(diagonal, getInt(order, to - 1)) < get(diagonal, k); to--)
      setInt(order, to, getInt(order, to - 1));
    setInt(order, to, k);
  }
  return true;
}
