import * as fc from "fast-check";
import { Matrix } from "ml-matrix";
import { expect, test } from "vitest";
import { allocate, lazy, scoped, vectorOf, zeros } from "../../shared/linalg/arena.ts";
import { Dense } from "../../shared/linalg/dense.ts";
import { Float32Rows } from "../../shared/linalg/float32-rows.ts";
import { GappedRows } from "../../shared/linalg/gapped-rows.ts";
import { kernels } from "../../shared/linalg/kernels.ts";
import { Packed } from "../../shared/linalg/packed.ts";
import { noise, scale } from "../../shared/linalg/vector.ts";

const random = (rows, columns, seed) => new Dense(rows, columns, noise(seed, allocate(rows * columns)));
const plain = ({ rows, columns, values }) => Matrix.from1DArray(rows, columns, [...values]);
const expectNear = (got, want) => expect([...got]).toEqual(want.to1DArray().map((value) => expect.closeTo(value, 11)));
const sizes = fc.integer({ min: 1, max: 23 });
const forAll = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 150 });

test("dense products agree with ml-matrix at every size", () =>
  forAll(sizes, sizes, sizes, (rows, columns, others) =>
    scoped(() => {
      const [a, b, x, w] = [
        random(rows, columns, 1),
        random(others, columns, 2),
        random(columns, 1, 3),
        random(rows, 1, 4),
      ];
      expectNear(a.project(x.values), plain(a).mmul(plain(x)));
      expectNear(a.combine(w.values, -2), plain(a).transpose().mmul(plain(w)).mul(-2));
      expectNear(a.dots(b).values, plain(a).mmul(plain(b).transpose()));
    }),
  ));

test("A'A x is the same from the rows and from the packed Gram matrix", () =>
  forAll(sizes, sizes, (rows, quarter) =>
    scoped(() => {
      const n = 4 * quarter;
      const [a, x] = [random(2 * rows, n, 1), random(n, 1, 2)];
      const product = (matrix) =>
        plain(matrix)
          .transpose()
          .mmul(plain(matrix).mmul(plain(x)));
      const y = zeros(n);
      kernels.normalProduct(y.byteOffset, a.values.byteOffset, x.values.byteOffset, rows, n, allocate(8).byteOffset);
      expectNear(y, product(a.slice(0, rows)));
      const gram = new Packed(n);
      gram.reset(n);
      gram.addOuterProducts(a, a);
      gram.product()(x.values.byteOffset, y.byteOffset);
      expectNear(y, product(a));
    }),
  ));

test("a lazy value outlives the inner scope that first uses it, and the growth of memory", () =>
  scoped(() => {
    const value = lazy(() => vectorOf([1, 2, 3]));
    scoped(value);
    allocate(20e6).fill(7);
    expect([...value()]).toEqual([1, 2, 3]);
  }));

test("the single-precision copy of a matrix follows changes to its rows and entries", () =>
  forAll(sizes, sizes, fc.nat(), (rows, quarter, at) =>
    scoped(() => {
      const n = 4 * quarter;
      const [a, x, y, float32] = [random(rows, n, 1), random(n, 1, 2), zeros(n), new Float32Rows(rows, n + 8)];
      float32.product(random(rows, n + 8, 3));
      float32.product(a);
      noise(4, a.row(at % rows));
      float32.rowChanged(a, at % rows);
      a.row((at + 1) % rows)[at % n] = 2;
      float32.entryChanged(a, (at + 1) % rows, at % n);
      float32.product(a)(x.values.byteOffset, y.byteOffset);
      const want = plain(a)
        .transpose()
        .mmul(plain(a).mmul(plain(x)));
      expect([...y]).toEqual(want.to1DArray().map((value) => expect.closeTo(value, 4)));
    }),
  ));

test("the single-precision Gram matrix follows every kind of change", () =>
  forAll(sizes, fc.array(fc.nat(6), { maxLength: 20 }), (quarter, changes) =>
    scoped(() => {
      const n = 4 * quarter;
      const [gram, other, x, float32, exact] = [new Packed(n), new Packed(n), random(1, n, 1), zeros(n), zeros(n)];
      const add = (matrix, rows, seed) => {
        const right = random(rows, n, seed);
        matrix.addOuterProducts(new Dense(rows, n, scale(seed % 2 ? 1 : -1, right.values)), right);
      };
      gram.reset(n);
      other.reset(n);
      add(other, 2, 1);
      changes.forEach((change, seed) => {
        if (change < 4) add(gram, change < 3 ? 2 : 4, seed);
        if (change === 4) gram.reset(n);
        if (change === 5) gram.setBilinear(other, other, other, other, x.values);
        if (change === 6) for (const side of ["updateRow", "updateColumn"]) gram[side](seed % n, 0, 1, x.values);
        gram.float32Product(() => random(4, n, seed))(x.values.byteOffset, float32.byteOffset);
        gram.product()(x.values.byteOffset, exact.byteOffset);
        expect([...float32]).toEqual([...exact].map((value) => expect.closeTo(value, 4)));
      });
    }),
  ));

test("one pass gives each row's weighted squares and its dot products, a gap counting 0", () =>
  forAll(sizes, sizes, fc.nat(9), (rows, quarter, count) =>
    scoped(() => {
      const n = 4 * quarter;
      const [a, centre, weight, b] = [random(rows, n, 1), random(1, n, 2), random(1, n, 3), random(count, n, 4)];
      const gapped = new GappedRows(rows, n);
      gapped.columns = n;
      for (let row = 0; row < rows; row++) gapped.setRow(row, a.row(row));
      gapped.set(rows - 1, 2, NaN);
      const { scores, squares } = gapped.scoresAndSquares(rows, centre.values, weight.values, b);
      const z = plain(a)
        .subRowVector(plain(centre))
        .mulRowVector(plain(weight))
        .set(rows - 1, 2, 0);
      const inSingle = (want) => want.map((value) => expect.closeTo(value, 4));
      expect([...squares]).toEqual(inSingle(Matrix.mul(z, z).sum("row")));
      expect([...scores.values]).toEqual(count > 0 ? inSingle(plain(b).mmul(z.transpose()).to1DArray()) : []);
    }),
  ));
