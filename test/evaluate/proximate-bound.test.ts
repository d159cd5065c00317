import { expect, test } from "vitest";
import { proximateBound } from "../../shared/evaluate/proximate-bound.ts";

test("the bound for one factor has its known values, and is not monotone", () => {
  const rows = proximateBound({ assets: 100, strengths: [1], threshold: 0.95, sizes: [5, 20, 80] });
  expect(rows.map(({ bound }) => bound)).toEqual(
    [0.586278, 0.998582, 0.000136].map((value) => expect.closeTo(value, 6)),
  );
});

test("the same seed gives the same figures", () => {
  const figures = (seed) =>
    proximateBound({ assets: 30, strengths: [1, 0.5], threshold: 1.6, sizes: [4], simulate: 20, rows: 60, seed });
  expect(figures(1)).toEqual(figures(1));
  expect(figures(1)).not.toEqual(figures(2));
});

const settings = [
  ...[1.5, 1, 0.5].map((strength) => [[strength], 0.95]),
  ...[
    [2, 1.8],
    [1.5, 1.7],
    [1, 1.6],
  ].map(([strength, threshold]) => [[strength, strength], threshold]),
];

test.each(settings)(
  "with strengths %j and threshold %f, it lies under the observed frequency from size 2 on",
  (strengths, threshold) => {
    for (const assets of [50, 200, 1000]) {
      const simulate = assets === 1000 ? 40 : 150;
      for (const { size, bound, observed } of proximateBound({
        assets,
        strengths,
        threshold,
        sizes: [2, 3, 4, 6, 8, 12, 20],
        simulate,
      })) {
        expect(observed, `${assets} assets, size ${size}`).toBeGreaterThanOrEqual(
          bound - 0.02 - 3 * Math.sqrt((bound * (1 - bound)) / simulate),
        );
      }
    }
  },
);

test("the bounds for overlapping factors shrink the room by their constants, and hold in simulation", () => {
  const options = { assets: 60, strengths: [1, 0.8], threshold: 1.8, sizes: [8, 40] };
  const boundsOf = (changes) => proximateBound({ ...options, sizes: [8], ...changes })[0].bound;
  expect(boundsOf({ method: "rotate" })).toBe(boundsOf({}));
  expect(boundsOf({ method: "rotate", gamma: 0.5 })).toBe(boundsOf({ threshold: 1.9 }));
  expect(boundsOf({ method: "threshold-rotate", gamma: 0.2, epsilon: 0.1 })).toBe(
    boundsOf({ threshold: 2 - 0.16 / 1.1 ** 4 }),
  );
  for (const method of ["rotate", "threshold-rotate"])
    for (const { bound, observed } of proximateBound({ ...options, method, simulate: 50 }))
      expect(observed).toBeGreaterThanOrEqual(bound);
  expect(() => proximateBound({ ...options, sizes: [8], epsilon: 1 })).toThrow(/--epsilon is only for/);
});
