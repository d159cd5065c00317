import { scoped, type Vector } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { absolute, filled, sum, zeroGaps } from "../linalg/elements.ts";
import { addScaled, multiply, scale } from "../linalg/vector.ts";

/**
 * What some strategies hold from one trade to the next. Nothing is bought or sold meanwhile, so a weight is its target
 * times the asset's growth, over the strategy's value.
 */
export interface Book {
  /** Strategies by assets, as they were traded. */
  targets: Dense;
  /** Of each asset, and of each strategy, since the trade. Both start at 1. */
  growth: Vector;
  values: Vector;
}

export function emptyBook(strategies: number, assets: number): Book {
  return { targets: Dense.zeros(strategies, assets), growth: filled(assets, 1), values: filled(strategies, 1) };
}

/** Moves the book on by a row, in which a gap counts 0. Returns each strategy's return. */
export function earn({ targets, growth, values }: Book, returns: Vector): Vector {
  const gains = multiply(zeroGaps(returns), growth);
  addScaled(growth, 1, gains);
  const earned = targets.project(gains);
  for (let k = 0; k < earned.length; k++) {
    const value = values[k] + earned[k];
    earned[k] /= values[k];
    // A strategy that has lost everything holds nothing until its next trade: any weight over Infinity is 0.
    values[k] = value > 0 ? value : Infinity;
  }
  return earned;
}

/** For each strategy, the sum of the absolute changes from what it holds to its new target. */
export function turnoverOf({ targets, growth, values }: Book, next: Dense): number[] {
  return Array.from(values, (value, k) =>
    scoped(() => {
      const changes = multiply(targets.row(k), growth);
      addScaled(scale(-1 / value, changes, changes), 1, next.row(k));
      return sum(absolute(changes, changes));
    }),
  );
}

/** Trades the book to new targets. */
export function rebalance({ targets, growth, values }: Book, next: Dense): void {
  targets.values.set(next.values);
  filled(growth.length, 1, growth);
  values.fill(1);
}
