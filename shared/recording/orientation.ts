import { meanOf } from "../columns.ts";
import type { Job } from "../job/schema.ts";
import { clear, indexesOf, scoped, vectorOf, zeros } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { pick, place, placeOfLargest } from "../linalg/elements.ts";
import { dot, scale } from "../linalg/vector.ts";
import { modelOf } from "../models/index.ts";
import { isRotated } from "../models/proximate.ts";
import { universeRecorder } from "./common-recorders.ts";
import { withLoadings } from "./fold.ts";
import type { FoldRecord, Orientation, Placement, TaskRecord } from "./fold-record.ts";
import { type Recorder, recorder } from "./recorder.ts";
import { partOf } from "./recording.ts";

/**
 * An eigenvector's sign is arbitrary, and a task leaves it so. For each kept component, `overlaps` has the dot product
 * with the loadings of the last fold that kept it. If that fold is in another task it has NaN, and `loadings` has the
 * loadings themselves. At the task's end, `components` and `loadings` have each one's last. All are by column of the block.
 */
const signsRecorder = recorder({
  name: "signs",
  fields: ["overlaps", "components", "loadings"],
  start(out, { block, job }) {
    const last = new Dense(job.factors, block.assets.length);
    const seen = new Set<number>();
    return {
      fold(fold) {
        const fit = withLoadings(fold);
        const { assets } = fold.universe;
        fit?.kept.forEach((component, k) => {
          const loadings = fit.factors.loadings.row(k);
          const spread = last.row(component);
          out.overlaps.push(seen.has(component) ? dot(loadings, pick(spread, assets)) : NaN);
          place(loadings, assets, clear(spread));
          if (seen.has(component)) return;
          out.loadings.append(spread);
          seen.add(component);
        });
      },
      finish() {
        out.components.append([...seen]);
        for (const component of seen) out.loadings.append(last.row(component));
      },
    };
  },
});

/** Rotated factors have no order either, so matching them takes all of their loadings. */
const rotatedRecorder = recorder({
  name: "rotated",
  fields: ["loadings"],
  isPerAsset: true,
  start: (out) => ({ fold: (fold) => out.loadings.append(withLoadings(fold)?.proximate().source.values ?? []) }),
});

export function orientationRecorders(job: Job): Recorder[] {
  if (!modelOf(job).fixedLoadings) return [];
  return isRotated(job) ? [signsRecorder, universeRecorder, rotatedRecorder] : [signsRecorder];
}

/** A run's orientations, as folds by the job's `factors`. A fold uses as many places as it keeps components. */
export type Orientations = Record<"sign" | "alignment" | "proximateComponent" | "proximateSign", Float64Array>;

/** Of the fold at this place in the run. */
export function orientationAt(all: Orientations, job: Job, fold: number, kept: number[]): Orientation {
  const at = fold * job.factors;
  if (!modelOf(job).fixedLoadings)
    return { factors: kept.map((component) => ({ component, sign: 1, alignment: NaN })), proximate: [] };
  return {
    factors: kept.map((component, k) => ({ component, sign: all.sign[at + k], alignment: all.alignment[at + k] })),
    proximate: kept.map((_, k) => ({ component: all.proximateComponent[at + k], sign: all.proximateSign[at + k] })),
  };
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

/** A dot product of unit vectors that is this small is rounding. */
const NO_OVERLAP = 1e-7;

const signOf = (value: number): number => (value < 0 ? -1 : 1);

/** Settles signs, and the order of rotated factors, fold after fold across all tasks. */
export class Orienter {
  readonly orientations: Orientations;
  private readonly job: Job;
  private readonly signs: number[] = [];
  private readonly loadings: Remembered[] = [];
  private readonly rotated: Remembered[] = [];
  private foldsDone = 0;

  constructor(job: Job, folds: number) {
    this.job = job;
    const blank = (): Float64Array => new Float64Array(folds * job.factors);
    this.orientations = { sign: blank(), alignment: blank(), proximateComponent: blank(), proximateSign: blank() };
  }

  /** For each task in turn. */
  add(task: TaskRecord): void {
    if (!task.has(signsRecorder)) return;
    for (const fold of task.folds) this.orient(fold, this.job.factors * this.foldsDone++);
    const { components, loadings } = task.read(signsRecorder);
    for (const [k, component] of components.entries())
      this.loadings[component] = remember(task.labels, partOf(loadings, k, components.length), this.signs[component]);
  }

  private orient(fold: FoldRecord, at: number): void {
    const { job, orientations } = this;
    const { kept, task } = fold;
    const { overlaps, loadings } = fold.read(signsRecorder);
    let written = 0;
    const factors = kept.map((component, k): Placement => {
      let product = this.signs[component] * overlaps[k];
      let sign = signOf(product);
      if (Number.isNaN(overlaps[k])) {
        const [own, earlier] = [
          partOf(loadings, written++, loadings.length / task.labels.length),
          this.loadings[component],
        ];
        product = earlier ? overlap(earlier, task.labels, own) : NaN;
        sign = signOf(earlier ? product : meanOf(own));
      }
      this.signs[component] = orientations.sign[at + k] = sign;
      orientations.alignment[at + k] = Math.abs(product);
      return { component, sign };
    });
    const market = job.proximateMarket ? kept.slice(0, 1).map((component) => ({ component, sign: 1 })) : [];
    const rest = isRotated(job) ? this.matchRotated(fold, market.length) : factors.slice(market.length);
    for (const [k, { component, sign }] of [...market, ...rest].entries()) {
      orientations.proximateComponent[at + k] = component;
      orientations.proximateSign[at + k] = sign;
    }
  }

  /** Gives each rotated factor the component whose last one it is most like, best matches first. */
  private matchRotated(fold: FoldRecord, first: number): Placement[] {
    const labels = fold.assets();
    const { loadings: all } = fold.read(rotatedRecorder);
    const vectors = fold.kept.map((_, k) => partOf(all, k, fold.kept.length)).slice(first);
    const pairs = fold.kept.slice(first).flatMap((component) =>
      vectors.map((loadings, index) => {
        const earlier = this.rotated[component];
        const product = earlier ? overlap(earlier, labels, loadings) : 0;
        // Small portfolios may share no asset. The sign is then settled as it is the first time.
        const likeness = Math.abs(product) > NO_OVERLAP ? Math.abs(product) : 0;
        return {
          component,
          index,
          sign: signOf(likeness ? product : meanOf(loadings)),
          likeness: earlier ? likeness : -1,
        };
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
