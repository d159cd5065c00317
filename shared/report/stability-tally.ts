import { median, quantile } from "d3-array";
import { type Columns, Mean } from "../columns.ts";
import { HOLDS, SAME_IDENTITY, type Stability } from "./summary.ts";

/** The share of folds that may be exceptions to a verdict. */
export const EXCEPTIONS = 0.1;

/** Counts, from the rows of `correlations` and `identities`, how much of each fold's loadings was there earlier. */
export class StabilityTally {
  private readonly folds: { directions: number; steady: number }[] = [];
  private readonly changed = new Map<number, Mean>();

  addCorrelations({ comparison, rank, correlation }: Columns): void {
    for (let row = 0; row < comparison.length; row++) {
      if (comparison[row] !== "drift") continue;
      if (rank[row] === 1) this.folds.push({ directions: 0, steady: 0 });
      const fold = this.folds[this.folds.length - 1];
      fold.directions++;
      fold.steady += Number(Number(correlation[row]) >= HOLDS);
    }
  }

  addIdentities({ component, cosine }: Record<string, Float64Array>): void {
    for (let row = 0; row < component.length; row++) {
      if (cosine[row] >= 0)
        this.changed.getOrInsertComputed(component[row], () => new Mean()).add(Number(cosine[row] < SAME_IDENTITY));
    }
  }

  stability(lag: number): Stability | null {
    const { folds } = this;
    if (folds.length === 0) return null;
    return {
      lag,
      held: folds.filter(({ directions, steady }) => steady === directions).length / folds.length,
      directions: Math.ceil(median(folds, ({ directions }) => directions) ?? 0),
      steady: Math.floor(quantile(folds, EXCEPTIONS, ({ steady }) => steady) ?? 0),
      changing: [...this.changed]
        .flatMap(([component, { value }]) => (value > EXCEPTIONS ? component : []))
        .sort((a, b) => a - b),
    };
  }
}
