import { at, madd, set, total } from "./access";

/**
 * Solves sum(d / (x - d)) = level for x beyond `largest`, the largest of the n values d, from a guess. Newton's method
 * works on the reciprocal, which is concave: from the left it climbs straight to the root. Returns x, and writes the
 * first two derivatives of log x by log level to `out`.
 */
export function invertResolvent(out: usize, d: usize, n: i32, largest: f64, level: f64, guess: f64): f64 {
  const leftmost = largest * (1 + 1 / level);
  let x = max(guess, leftmost);
  for (let tries = 1; ; tries++) {
    const point = f64x2.splat(x);
    const one = f64x2.splat(1);
    let s1 = f64x2.splat(0);
    let s2 = s1;
    let s3 = s1;
    for (let i = 0; i < n; i += 2) {
      const value = i + 1 < n ? v128.load(at(d, i)) : v128.load64_zero(at(d, i));
      const inverse = f64x2.div(one, f64x2.sub(point, value));
      const first = f64x2.mul(value, inverse);
      const second = f64x2.mul(first, inverse);
      s1 = f64x2.add(s1, first);
      s2 = f64x2.add(s2, second);
      s3 = madd(s3, second, inverse);
    }
    const ratio = total(s1) / total(s2);
    const step = (total(s1) / level - 1) * ratio;
    x = max(leftmost, x + step);
    if (abs(step) > 3e-6 * (x - largest) && tries < 100) continue;
    const slope = -ratio / x;
    set(out, 0, slope);
    set(out, 1, slope * (1 - slope - (2 * ratio * total(s3)) / total(s2)));
    return x;
  }
}

/** out = weight max(squares, 0) / max(1 - leverage, least). With n odd it goes one past the ends. */
export function inflate(out: usize, squares: usize, leverage: usize, least: f64, weight: f64, n: i32): void {
  for (let i = 0; i < n; i += 2) {
    const free = f64x2.pmax(f64x2.sub(f64x2.splat(1), v128.load(at(leverage, i))), f64x2.splat(least));
    const left = f64x2.pmax(v128.load(at(squares, i)), f64x2.splat(0));
    v128.store(at(out, i), f64x2.div(f64x2.mul(left, f64x2.splat(weight)), free));
  }
}
