import * as fc from "fast-check";
import { expect, test } from "vitest";
import { allocate, scoped, vectorOf } from "../../shared/linalg/arena.ts";
import { Dense } from "../../shared/linalg/dense.ts";
import { Ordering, placesInRows, scaledRanks } from "../../shared/linalg/ordering.ts";
import { noise } from "../../shared/linalg/vector.ts";

const forAll = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 150 });

function expectSorted(numbers) {
  const { indexes, sorted, count } = new Ordering(vectorOf(numbers));
  const present = [...numbers.keys()].filter((i) => !Number.isNaN(numbers[i]));
  present.sort((i, j) => Number(numbers[i] > numbers[j]) - Number(numbers[i] < numbers[j]));
  expect([...indexes.subarray(0, count)]).toEqual(present);
  expect([...sorted.subarray(0, count)]).toEqual(present.map((i) => numbers[i]));
  const places = Array(numbers.length).fill(0);
  for (let start = 0, end = 1; start < count; end++) {
    if (end < count && sorted[end] === sorted[start]) continue;
    for (const place = start + end; start < end; start++) places[present[start]] = place;
  }
  const twice = new Dense(2, numbers.length, vectorOf([...numbers, ...numbers]));
  expect([...placesInRows(twice)]).toEqual([...places, ...places]);
}

test("sorting is stable, and it and places leave out NaN, whatever the spread of the values", async () => {
  const values = fc.oneof(fc.double(), fc.integer({ min: -3, max: 3 }), fc.double({ min: 1, max: 1 + 1e-9 }));
  await forAll(fc.array(values, { maxLength: 400, size: "max" }), (numbers) => scoped(() => expectSorted(numbers)));
});

test.each([
  ["even", (value) => value],
  ["tied", (value) => Math.round(5 * value)],
  ["spread over 400 orders of magnitude", (value) => 10 ** (200 * value)],
  ["crowded by an outlier", (value, i) => (i === 1 ? 1e12 : value)],
])("sorting holds on each side of every power of two, for values that are %s", (_, shape) => {
  for (let power = 2; power <= 2 ** 14; power *= 2) {
    for (const n of [power - 1, power, power + 1]) scoped(() => expectSorted(noise(n, allocate(n)).map(shape)));
  }
});

test("ranks average ties, among the chosen elements only", () =>
  scoped(() => {
    const { centred, count } = new Ordering(vectorOf([5, 1, 5, NaN, 3, 9])).ranks(vectorOf([0, 0, 0, 0, NaN, 0]));
    expect([count, [...centred]]).toEqual([4, [0, -1.5, 0, 0, 0, 1.5]]);
  }));

test("ranks from places are those from the values, among any subset", async () => {
  const pairs = fc.tuple(fc.option(fc.nat(20), { nil: NaN }), fc.option(fc.constant(0), { nil: NaN }));
  await forAll(fc.array(pairs, { minLength: 1, maxLength: 80, size: "max" }), (cells) =>
    scoped(() => {
      const [values, among] = [0, 1].map((side) => vectorOf(cells.map((cell) => cell[side])));
      const got = allocate(values.length);
      scaledRanks(placesInRows(new Dense(1, values.length, values)), among, new Dense(1, got.length, got));
      const { centred, count } = new Ordering(values).ranks(among);
      expect([...got]).toEqual([...centred].map((rank) => expect.closeTo(rank / Math.max(1, count - 1), 14)));
    }),
  );
});
