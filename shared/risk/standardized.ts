// A window of returns, each divided by the volatility that its asset had on the day.

import { allocate, type Indexes, type Vector, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, pick, presence, squareRoot, zeroGaps } from "../linalg/elements.ts";
import { Ordering } from "../linalg/ordering.ts";
import { addScaled, multiply, scale } from "../linalg/vector.ts";
import type { Block } from "../models/block.ts";
import { FLAT_SHARE } from "../models/universe.ts";
import { decayOf, shrunkVariances } from "./variances.ts";

export interface Standardized {
  /** Rows by assets, with 0 in a gap; and 1 where there is a value. */
  z: Dense;
  present: Dense;
  counts: Vector;
  /** What the next row would be divided by. */
  volatility: Vector;
  /** The places of the assets that factors are found from: those that move, and have most of the usual history. */
  core: number[];
  /** The places of those that hardly move. */
  flat: number[];
}

/** The weight of recent rows in the variance that a return is divided by. The rest is that of the whole window. */
const RECENT_SHARE = 0.4;
const CORE_COVERAGE = 0.9;
/** Stands in for a typical variance where nothing moves at all. */
const LEAST_VARIANCE = 1e-20;

/** Takes off as much of each mean as the asset has of the window: a few rows cannot tell a mean from a move. */
function demean(z: Dense, present: Dense, counts: Vector): Vector {
  const ones = filled(z.rows, 1);
  const [taken, room] = [z.combine(ones, 1 / z.rows), allocate(z.columns)];
  const squares = filled(z.columns, 0);
  for (let row = 0; row < z.rows; row++) {
    const own = addScaled(z.row(row), -1, multiply(taken, present.row(row), room));
    addScaled(squares, 1, multiply(own, own, room));
  }
  return vectorOf(squares.map((total, i) => total / (counts[i] - (counts[i] / z.rows) * (2 - counts[i] / z.rows))));
}

/** In place. Returns the next row's divisors. */
function divideByVolatility(
  { values, rows, columns }: Dense,
  present: Float64Array,
  levels: Vector,
  decay: number,
): Vector {
  const recent = scale(1, levels);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let i = 0; i < columns; i++, at++) {
      const value = values[at];
      values[at] = value / Math.sqrt(RECENT_SHARE * recent[i] + (1 - RECENT_SHARE) * levels[i]);
      recent[i] += (1 - decay) * (value * value - present[at] * recent[i]);
    }
  }
  return squareRoot(addScaled(scale(RECENT_SHARE, recent), 1 - RECENT_SHARE, levels));
}

export function standardize(block: Block, assets: Indexes, [first, last]: number[], halfLife: number): Standardized {
  const z = new Dense(last + 1 - first, assets.length);
  for (let row = 0; row < z.rows; row++) pick(block.returns, assets, (first + row) * block.assets.length, z.row(row));
  const present = new Dense(z.rows, z.columns, presence(z.values));
  zeroGaps(z.values, z.values);
  const counts = present.combine(filled(z.rows, 1));
  const variances = demean(z, present, counts);

  const least = Math.max(LEAST_VARIANCE, FLAT_SHARE ** 2 * new Ordering(variances).quantile(0.5));
  const { moving = [], flat = [] } = Object.groupBy(variances.keys(), (i) =>
    variances[i] > least ? "moving" : "flat",
  );
  const usual = new Ordering(vectorOf(moving.map((i) => counts[i]))).quantile(0.5);
  const core = moving.filter((i) => counts[i] >= CORE_COVERAGE * usual);
  const levels = core.length > 0 ? shrunkVariances(variances, counts, core) : filled(z.columns, LEAST_VARIANCE);
  return {
    z,
    present,
    counts,
    volatility: divideByVolatility(z, present.values, levels, decayOf(halfLife)),
    core,
    flat,
  };
}
