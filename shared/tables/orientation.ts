import { meanOf } from "../columns.ts";
import type { Job } from "../job/schema.ts";
import { clear, indexesOf, scoped, vectorOf, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { pick, place, placeOfLargest } from "../linalg/elements.ts";
import { dot, scale } from "../linalg/vector.ts";
import { MODELS } from "../models/index.ts";
import { assetsMeasure } from "./common-measures.ts";
import { withLoadings } from "./fold.ts";
import type { Measure } from "./measure.ts";
import type { Cursor } from "./tape.ts";

/** Where one of a fold's vectors goes in the tables: under which component, counted from 0, and with which sign. */
export interface Placement {
  component: number;
  sign: number;
}

/** For each kept component, in the order in which the task wrote them down. */
export interface Orientation {
  factors: (Placement & { alignment: number })[];
  proximate: Placement[];
}

/**
 * An eigenvector's sign is arbitrary, and a task leaves it so. For each kept component it writes the dot product with
 * the loadings of the last fold that kept it or, if that fold is in another task, NaN and the loadings themselves. At
 * the end it writes each component's last loadings. All loadings here are by column of the block.
 */
const signsMeasure: Measure = {
  name: "signs",
  start(tape, { block, job }) {
    const last = new Dense(job.factors, block.assets.length);
    const seen = new Set<number>();
    return {
      fold(fold) {
        const fit = withLoadings(fold);
        const { assets } = fold.universe;
        fit?.kept.forEach((component, k) => {
          const loadings = fit.factors.loadings.row(k);
          const spread = last.row(component);
          tape.push(seen.has(component) ? dot(loadings, pick(spread, assets)) : NaN);
          place(loadings, assets, clear(spread));
          if (!seen.has(component)) tape.append(spread);
          seen.add(component);
        });
      },
      finish() {
        for (const component of seen) {
          tape.push(component);
          tape.append(last.row(component));
        }
      },
    };
  },
};

/** Rotated factors have no order either, so the reducer needs all of them. */
const rotatedMeasure: Measure = {
  name: "rotated",
  start: (tape) => ({ fold: (fold) => tape.append(withLoadings(fold)?.proximate().source.values ?? []) }),
};

export function orientationMeasures(job: Job): Measure[] {
  if (!MODELS[job.method].fixedLoadings) return [];
  return job.proximateMethod === "rotate" ? [signsMeasure, assetsMeasure, rotatedMeasure] : [signsMeasure];
}

/** Loadings by the code of each asset's label. */
type Remembered = Float64Array;

function remember(labels: Int32Array, loadings: Float64Array, sign: number): Remembered {
  return scoped(() => {
    const codes = vectorOf(labels);
    return place(scale(sign, vectorOf(loadings)), indexesOf(labels), zeros(codes[placeOfLargest(codes)] + 1)).slice();
  });
}

function overlap(earlier: Remembered, labels: Int32Array, loadings: Float64Array): number {
  let product = 0;
  for (let i = 0; i < labels.length; i++) product += loadings[i] * (earlier[labels[i]] ?? 0);
  return product;
}

const signOf = (value: number): number => (value < 0 ? -1 : 1);

/** What the orienter needs of a fold. */
interface Recorded {
  kept: number[];
  read(measure: Measure): Cursor;
  /** The label of each column of the task's block, and of each asset of the universe. */
  task: { labels: Int32Array };
  assets(): Int32Array;
}

/** Settles signs, and the order of rotated factors, fold after fold across all tasks. */
export class Orienter {
  private readonly signs: number[] = [];
  private readonly loadings: Remembered[] = [];
  private readonly rotated: Remembered[] = [];
  private readonly job: Job;

  constructor(job: Job) {
    this.job = job;
  }

  orient(fold: Recorded): Orientation {
    const { kept, task } = fold;
    if (!MODELS[this.job.method].fixedLoadings) {
      return { factors: kept.map((component) => ({ component, sign: 1, alignment: NaN })), proximate: [] };
    }
    const cursor = fold.read(signsMeasure);
    const factors = kept.map((component) => {
      let product = this.signs[component] * cursor.next();
      if (Number.isNaN(product)) {
        const loadings = cursor.take(task.labels.length);
        const earlier = this.loadings[component];
        product = earlier ? overlap(earlier, task.labels, loadings) : NaN;
        this.signs[component] = signOf(earlier ? product : meanOf(loadings));
      } else this.signs[component] = signOf(product);
      return { component, sign: this.signs[component], alignment: Math.abs(product) };
    });
    const market = this.job.proximateMarket ? kept.slice(0, 1).map((component) => ({ component, sign: 1 })) : [];
    const rest =
      this.job.proximateMethod === "rotate" ? this.matchRotated(fold, market.length) : factors.slice(market.length);
    return { factors, proximate: [...market, ...rest] };
  }

  /** After a task's last fold. */
  endTask(task: { labels: Int32Array; read(measure: Measure): Cursor }): void {
    if (!MODELS[this.job.method].fixedLoadings) return;
    for (const cursor = task.read(signsMeasure); !cursor.done; ) {
      const component = cursor.next();
      this.loadings[component] = remember(task.labels, cursor.take(task.labels.length), this.signs[component]);
    }
  }

  /** Gives each rotated factor the component whose last one it is most like, best matches first. */
  private matchRotated(fold: Recorded, first: number): Placement[] {
    const labels = fold.assets();
    const cursor = fold.read(rotatedMeasure);
    const vectors = fold.kept.map(() => cursor.take(labels.length)).slice(first);
    const pairs = fold.kept.slice(first).flatMap((component) =>
      vectors.map((loadings, index) => {
        const earlier = this.rotated[component];
        const product = earlier ? overlap(earlier, labels, loadings) : meanOf(loadings);
        return { component, index, sign: signOf(product), likeness: earlier ? Math.abs(product) : -1 };
      }),
    );
    const placements: Placement[] = [];
    const taken = new Set<number>();
    for (const { component, index, sign } of pairs.sort((a, b) => b.likeness - a.likeness)) {
      if (placements[index] || taken.has(component)) continue;
      taken.add(component);
      placements[index] = { component, sign };
      this.rotated[component] = remember(labels, vectors[index], sign);
    }
    return placements;
  }
}
