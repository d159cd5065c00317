import * as fc from "fast-check";
import { Matrix, QrDecomposition } from "ml-matrix";
import { expect, test } from "vitest";
import { ConvergenceError } from "../../shared/errors.ts";
import { scoped, vectorOf } from "../../shared/linalg/arena.ts";
import { topEigenpairs } from "../../shared/linalg/eigen.ts";
import { kernels } from "../../shared/linalg/kernels.ts";
import { addScaled, dot, norm } from "../../shared/linalg/vector.ts";
import { Random } from "../../shared/random.ts";
import { descendingEigenvalues } from "../support/dense-oracle.ts";
import { grid } from "../support/runs.ts";

function gaussian(rows, columns, seed) {
  const random = new Random(seed);
  return new Matrix(grid(rows, columns, () => random.normal()));
}

function withSpectrum(values, seed = 1) {
  const q = new QrDecomposition(gaussian(values.length, values.length, seed)).orthogonalMatrix;
  return q.mmul(Matrix.diag(values)).mmul(q.transpose());
}

function operatorOf(matrix) {
  const [size, values] = [matrix.rows, vectorOf(matrix.to1DArray())];
  return { size, apply: (x, y) => kernels.project(y, values.byteOffset, x, size, size) };
}

/** Solves, and checks the values against ml-matrix, the eigen equation and orthonormality. */
function solve(matrix, count, previous?) {
  const pairs = topEigenpairs(operatorOf(matrix), count, { previous });
  const want = descendingEigenvalues(matrix);
  const v = Matrix.from1DArray(count, matrix.rows, [...pairs.vectors.values]);
  for (const [k, value] of pairs.values.entries())
    expect(Math.abs(value - want[k])).toBeLessThanOrEqual(1e-10 * want[0]);
  expect(v.mmul(matrix).sub(Matrix.diag(pairs.values).mmul(v)).norm()).toBeLessThanOrEqual(5e-8 * want[0]);
  expect(v.mmul(v.transpose()).sub(Matrix.eye(count)).norm()).toBeLessThan(1e-9);
  return pairs;
}

const tail = (count) => Array.from({ length: count }, (_, i) => 1 - i / count);

test("agrees with ml-matrix on sample covariances of any shape and rank", async () => {
  const size = fc.integer({ min: 2, max: 60 });
  const property = fc.property(size, size, fc.integer({ min: 1, max: 12 }), fc.nat(), (rows, columns, count, seed) => {
    const x = gaussian(rows, columns, seed);
    scoped(() => solve(x.transpose().mmul(x), Math.min(count, columns)));
  });
  await fc.assert(property, { seed: 2, numRuns: 120 });
});

test.each([
  ["a repeated top eigenvalue", [9, 9, 4, ...tail(80)], 3],
  ["one repeated four times", [9, 5, 5, 5, 5, 2, ...tail(80)], 6],
  ["a repetition across the cut", [9, 5, 5, 5, ...tail(50)], 3],
  ["a nearly repeated one", [9 + 1e-9, 9, 4, 3, ...tail(80)], 4],
  ["only two distinct ones", [3, 3, 3, ...Array(20).fill(1)], 5],
  ["the identity", Array(12).fill(1), 4],
  ["rank under the count", [4, 2, ...Array(20).fill(0)], 5],
  ["zero", Array(6).fill(0), 2],
  ["twelve orders of magnitude", [1e12, 7, 3, ...tail(40)], 3],
])("finds %s", (_, values, count) => {
  scoped(() => solve(withSpectrum(values), count));
});

test("a warm start keeps both copies of a repeated eigenvalue", () => {
  const matrix = withSpectrum([9, 9, 4, 2, ...tail(80)]);
  scoped(() => solve(matrix, 3, solve(matrix, 3)));
});

test("a warm start sees a new component that is orthogonal to all the old ones", () => {
  scoped(() => solve(Matrix.diag([9, 5, 3, 3.5, ...tail(80)]), 3, solve(Matrix.diag([9, 5, 3, 1.5, ...tail(80)]), 3)));
});

test("an operator with no answer fails, rather than return one", () => {
  scoped(() => {
    expect(() => topEigenpairs(operatorOf(gaussian(30, 30, 1)), 3)).toThrow(ConvergenceError);
    expect(() => topEigenpairs({ size: 8, apply: (_, y) => kernels.fill(y, NaN, 8) }, 2)).toThrow(ConvergenceError);
  });
});

test("a float32 product's answer stands only if an exact one confirms it", () =>
  scoped(() => {
    const matrix = withSpectrum([9, 5, 3, ...tail(80)]);
    const previous = solve(matrix, 3);
    const roughly = (error) => {
      const float32 = () => operatorOf(Matrix.add(matrix, withSpectrum(tail(83), 2).mul(error))).apply;
      return topEigenpairs({ ...operatorOf(matrix), float32 }, 3, { previous });
    };
    const errorOf = ({ values }) => Math.abs(values[0] - 9);
    expect(errorOf(roughly(1e-7))).toBeGreaterThan(1e-9);
    expect(errorOf(roughly(1e-4))).toBeLessThan(1e-12);
  }));

test.each([
  ["among those asked for", [9, 5.0002, 5, 3]],
  ["across the cut", [9, 5, 3.0002, 3]],
])("rounding in float32 products does not mix close eigenvectors %s", (_, top) =>
  scoped(() => {
    const matrix = withSpectrum([...top, ...tail(80)]);
    const previous = solve(matrix, 3);
    const rounding = gaussian(84, 84, 5).mul(1e-9);
    const rounded = operatorOf(Matrix.add(matrix, rounding).add(rounding.transpose()));
    const float32 = () => rounded.apply;
    const { vectors, float32Error } = topEigenpairs({ ...operatorOf(matrix), float32 }, 3, { previous });
    expect(float32Error).toBeGreaterThan(0);
    expect(float32Error).toBeLessThan(3e-7);
    for (let k = 0; k < 3; k++) {
      const [got, want] = [vectors.row(k), previous.vectors.row(k)];
      expect(norm(addScaled(got, -Math.sign(dot(got, want)), want))).toBeLessThan(2e-7);
    }
  }),
);
