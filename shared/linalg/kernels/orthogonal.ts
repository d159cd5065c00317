import { at, set } from "./access";
import { combine, project } from "./dense";
import { addScaled, dot, rotate, scale } from "./vector";

/** Removes `count` orthonormal rows from x, again if that cancels most of it. Returns its length. */
export function orthogonalize(x: usize, basis: usize, count: i32, n: i32, scratch: usize): f64 {
  let length = sqrt(dot(x, x, n));
  for (let pass = 0; count > 0 && pass < 3; pass++) {
    // Four rows at a time, which are then still in the first-level cache.
    for (let first = 0; first < count; first += 4) {
      project(scratch, at(basis, first * n), x, min(4, count - first), n);
      combine(x, -1, at(basis, first * n), scratch, min(4, count - first), n);
    }
    const before = length;
    length = sqrt(dot(x, x, n));
    if (length > 0.7 * before) break;
  }
  return length;
}

/**
 * A Lanczos step, from the image of the last of `count` rows and the length that the step before found. Writes the
 * next row and, at `alpha`, the diagonal entry. Returns the length that the new row had, or 0 if no room is left.
 */
export function extendBasis(
  basis: usize,
  count: i32,
  image: usize,
  beta: f64,
  alpha: usize,
  n: i32,
  scratch: usize,
): f64 {
  const last = at(basis, (count - 1) * n);
  const next = at(last, n);
  const along = dot(last, image, n);
  set(alpha, 0, along);
  if (count === n) return 0;
  scale(next, -along, last, n);
  addScaled(next, 1, image, n);
  if (beta !== 0) addScaled(next, -beta, at(last, -n), n);
  const length = orthogonalize(next, basis, count, n, scratch);
  scale(next, 1 / length, next, n);
  return length;
}

/**
 * Hestenes' one-sided Jacobi method: turns pairs of rows until all are orthogonal. Each is then a right singular
 * vector times its singular value, and `lengths` holds those values. For matrices of a few rows.
 */
export function orthogonalizeRows(a: usize, lengths: usize, rows: i32, n: i32): void {
  const rounding = 1e-32 * dot(a, a, rows * n);
  for (let sweep = 0, turned = true; turned && sweep < 60; sweep++) {
    turned = false;
    for (let j = 0, x = a; j < rows; j++, x = at(x, n)) {
      for (let k = j + 1, y = at(x, n); k < rows; k++, y = at(y, n)) {
        const xx = dot(x, x, n);
        const yy = dot(y, y, n);
        const xy = dot(x, y, n);
        if (min(xx, yy) <= rounding || !(abs(xy) > 1e-15 * sqrt(xx) * sqrt(yy))) continue;
        const cotangent = (yy - xx) / (2 * xy);
        const tangent = copysign(1 / (abs(cotangent) + sqrt(1 + cotangent * cotangent)), cotangent);
        const cosine = 1 / sqrt(1 + tangent * tangent);
        rotate(x, y, cosine, cosine * tangent, n);
        turned = true;
      }
    }
  }
  for (let j = 0, x = a; j < rows; j++, x = at(x, n)) set(lengths, j, sqrt(dot(x, x, n)));
}
