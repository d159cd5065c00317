import { at, madd, totals } from "./access";
import { project, projectTwo } from "./dense";

function addSquare(sum: v128, address: usize, centre: v128, weight: v128): v128 {
  const z = f64x2.mul(f64x2.sub(v128.load(address), centre), weight);
  return madd(sum, z, z);
}

/**
 * out[r] = the sum over columns of (weight (A[r] - centre))^2, for even n; and in the same pass over A, dots = B A' for
 * B of `count` by n. `out` is written up to the next multiple of 4.
 */
export function rowSquares(
  out: usize,
  dots: usize,
  a: usize,
  centre: usize,
  weight: usize,
  b: usize,
  rows: i32,
  count: i32,
  n: i32,
): void {
  const stride = (n as usize) << 3;
  for (let r = 0; r < rows; r += 4, a += 4 * stride) {
    const last = min(3, rows - 1 - r);
    const second = a + min(1, last) * stride;
    const third = a + min(2, last) * stride;
    const fourth = a + last * stride;
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let j: usize = 0; j < stride; j += 16) {
      const c = v128.load(centre + j);
      const w = v128.load(weight + j);
      s0 = addSquare(s0, a + j, c, w);
      s1 = addSquare(s1, second + j, c, w);
      s2 = addSquare(s2, third + j, c, w);
      s3 = addSquare(s3, fourth + j, c, w);
    }
    v128.store(at(out, r), totals(s0, s1));
    v128.store(at(out, r), totals(s2, s3), 16);
    let k = 0;
    for (; last === 3 && k + 2 <= count; k += 2) projectTwo(at(dots, k * rows + r), rows, a, at(b, k * n), n);
    for (; k < count; k++) project(at(dots, k * rows + r), a, at(b, k * n), last + 1, n);
  }
}
