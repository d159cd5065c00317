import { expect, test } from "vitest";
import { noiseBound } from "../../shared/library/building-blocks.ts";
import { Random } from "../../shared/random.ts";

/** The edge by brute force: bisection inside a ternary search. */
function slowEdge(d, variances) {
  const rows = variances.length;
  const r = variances.map((value) => (value * rows) / variances.reduce((a, b) => a + b));
  const root = (values, level) => {
    let [low, high] = [Math.max(...values), 1e15];
    for (let i = 0; i < 110; i++) {
      const x = (low + high) / 2;
      if (values.reduce((sum, value) => sum + value / (x - value), 0) / rows > level) low = x;
      else high = x;
    }
    return low;
  };
  const at = (log) => Math.exp(log) * root(d, Math.exp(log)) * root(r, Math.exp(log));
  let [low, high] = [-12, 8];
  for (let i = 0; i < 50; i++) {
    const third = (high - low) / 3;
    if (at(low + third) < at(high - third)) high -= third;
    else low += third;
  }
  return at(low);
}

test.each([
  [500, 504],
  [3, 2520],
  [3000, 60],
])("equal variances give the textbook edge at %i by %i", (assets, rows) => {
  const edge = (1 + Math.sqrt(assets / rows)) ** 2;
  expect(noiseBound(assets, rows)).toBeCloseTo(edge, 10);
  expect(noiseBound(assets, Array(rows).fill(7))).toBeCloseTo(edge, 10);
});

test("uneven variances, spikes included, agree with a brute-force search", () => {
  const random = new Random(1);
  for (let trial = 0; trial < 60; trial++) {
    const draw = (count, spread) => Array.from({ length: count }, () => Math.exp(spread * random.fatTailed()));
    const [d, r] = [draw(5 + trial, (trial % 4) * 0.8), draw(70 - trial, (trial % 5) * 0.5)];
    expect(noiseBound(d, r) / slowEdge(d, r)).toBeCloseTo(1, 9);
  }
});
