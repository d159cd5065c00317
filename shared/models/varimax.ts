import { type Vector, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";

const MAX_SWEEPS = 500;
const SETTLED = 1e-10;

/** Turns a pair of rows by the angle that most raises the variance of their squares (Kaiser, 1958), and returns it. */
function rotatePair(x: Vector, y: Vector): number {
  let [sumU, sumV, squares, products] = [0, 0, 0, 0];
  for (let i = 0; i < x.length; i++) {
    const u = x[i] * x[i] - y[i] * y[i];
    const v = 2 * x[i] * y[i];
    sumU += u;
    sumV += v;
    squares += u * u - v * v;
    products += u * v;
  }
  const angle =
    Math.atan2(2 * (products - (sumU * sumV) / x.length), squares - (sumU * sumU - sumV * sumV) / x.length) / 4;
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  for (let i = 0; i < x.length; i++) {
    const first = x[i];
    x[i] = cosine * first + sine * y[i];
    y[i] = cosine * y[i] - sine * first;
  }
  return Math.abs(angle);
}

/** A copy with the rows from `first` on rotated so that each is large on few assets. They span the same space. */
export function varimax(loadings: Dense, first: number): Dense {
  const rotated = new Dense(loadings.rows, loadings.columns, vectorOf(loadings.values));
  for (let sweep = 0, moved = Infinity; moved > SETTLED && sweep < MAX_SWEEPS; sweep++) {
    moved = 0;
    for (let j = first; j < rotated.rows; j++) {
      for (let k = j + 1; k < rotated.rows; k++) moved = Math.max(moved, rotatePair(rotated.row(j), rotated.row(k)));
    }
  }
  return rotated;
}
