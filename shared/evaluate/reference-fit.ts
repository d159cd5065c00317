import { lazy } from "../linalg/arena.ts";
import type { Dense } from "../linalg/dense.ts";
import { filled, reciprocal, squareRoot } from "../linalg/elements.ts";
import type { Decomposition } from "../models/decomposition.ts";
import type { Portfolios } from "../models/portfolios.ts";
import type { ScaledWindow } from "../models/scaled-window.ts";
import { correlationsFromProducts } from "./generalized-correlations.ts";
import { type ReferenceWindow, referenceWindow, unitRows } from "./reference-window.ts";

/** The reference factors beside a fold's assets. One pass over the window serves every table that compares them. */
export class ReferenceFit {
  readonly series: ReferenceWindow;
  /** `reference factors × assets`: Z's, for each centred series s. */
  readonly covariances = lazy(() => this.window.covariances(this.series.centred));
  private readonly window: ScaledWindow;

  constructor(series: ReferenceWindow, window: ScaledWindow) {
    this.series = series;
    this.window = window;
  }

  /** `portfolios × reference factors`. NaN where either is constant. */
  correlations(portfolios: Portfolios): Float64Array {
    const [{ rows, columns, values }, gram] = [this.crossProducts(portfolios), this.gram(portfolios).values];
    return values.map((cross, at) => {
      const correlation = cross / Math.sqrt(gram[Math.floor(at / columns) * (rows + 1)]);
      return correlation !== 0 && Number.isFinite(correlation) ? correlation : NaN;
    });
  }

  generalizedCorrelations(portfolios: Portfolios): number[] {
    const units = unitRows(this.series.centred);
    return correlationsFromProducts(this.gram(portfolios), this.crossProducts(portfolios), units.dots(units));
  }

  /** Of the scores with the reference factors at unit length. */
  private crossProducts({ loadings }: Portfolios): Dense {
    const { centred } = this.series;
    const lengths = squareRoot(centred.squared().project(filled(centred.columns, 1)));
    for (let k = 0; k < lengths.length; k++) lengths[k] ||= 1;
    return loadings.dots(this.covariances()).timesDiagonal(reciprocal(lengths));
  }

  /** Of the scores, centred on the rows that have a reference. */
  private gram(portfolios: Portfolios): Dense {
    if (this.series.coverage === 1) return portfolios.gram();
    const scores = this.window.scores(portfolios.loadings);
    this.series.centre(scores);
    return scores.dots(scores);
  }
}

/** Undefined unless the block has a reference that covers enough of the window. */
export function referenceFit({ block, end, window, job }: Decomposition): ReferenceFit | undefined {
  const series = referenceWindow(block, end, window.rows, job.minCoverage);
  return series && new ReferenceFit(series, window);
}
