import { at, madd32, set, total32, totals32 } from "./access";

/** weight a + offset on four f32, and 0 where a is a gap. */
function standardized(a: usize, weight: v128, offset: v128): v128 {
  const z = madd32(offset, v128.load(a), weight);
  return v128.and(z, f32x4.eq(z, z));
}

/**
 * One pass over an f32 A of `rows` by n, where NaN is a gap and n is a multiple of 4. `terms` is in f32 too: for each
 * four columns, their weights, their offsets, and their entries of four vectors. With Z = weight A + offset, `squares`
 * gets each row's sum of squares and `dots`, 4 by `rows`, its dot product with each vector.
 */
export function rowSquares(squares: usize, dots: usize, a: usize, terms: usize, rows: i32, n: i32): void {
  const stride = (n as usize) << 2;
  // Two rows share each load of the terms. An odd last row is its own partner.
  for (let first = 0; first < rows; first += 2) {
    const second = min(first + 1, rows - 1);
    const apart = (second - first) * stride;
    let p = a + first * stride;
    let q = terms;
    let ySquares = f32x4.splat(0);
    let zSquares = ySquares;
    let y0 = ySquares;
    let y1 = ySquares;
    let y2 = ySquares;
    let y3 = ySquares;
    let z0 = ySquares;
    let z1 = ySquares;
    let z2 = ySquares;
    let z3 = ySquares;
    const end = p + stride;
    do {
      const y = inline.always(standardized(p, v128.load(q), v128.load(q, 16)));
      const z = inline.always(standardized(p + apart, v128.load(q), v128.load(q, 16)));
      ySquares = madd32(ySquares, y, y);
      zSquares = madd32(zSquares, z, z);
      let v = v128.load(q, 32);
      y0 = madd32(y0, y, v);
      z0 = madd32(z0, z, v);
      v = v128.load(q, 48);
      y1 = madd32(y1, y, v);
      z1 = madd32(z1, z, v);
      v = v128.load(q, 64);
      y2 = madd32(y2, y, v);
      z2 = madd32(z2, z, v);
      v = v128.load(q, 80);
      y3 = madd32(y3, y, v);
      z3 = madd32(z3, z, v);
      p += 16;
      q += 96;
    } while (p < end);
    set(squares, first, total32(ySquares));
    set(squares, second, total32(zSquares));
    inline.always(storeTotals(at(dots, first), rows, y0, y1, y2, y3));
    inline.always(storeTotals(at(dots, second), rows, z0, z1, z2, z3));
  }
}

/** The sum of each one's lanes, `apart` values from each other. */
function storeTotals(out: usize, apart: i32, a: v128, b: v128, c: v128, d: v128): void {
  const ab = totals32(a, b);
  const cd = totals32(c, d);
  v128.store64_lane(out, ab, 0);
  v128.store64_lane(at(out, apart), ab, 1);
  v128.store64_lane(at(out, 2 * apart), cd, 0);
  v128.store64_lane(at(out, 3 * apart), cd, 1);
}
