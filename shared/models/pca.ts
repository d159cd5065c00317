import type { Job } from "../job/schema.ts";
import { clear, type Indexes, type Vector, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { type Eigenpairs, topEigenpairs } from "../linalg/eigen.ts";
import { average, filled, hasRepeat, pick, place, reciprocal, squareRoot, sum } from "../linalg/elements.ts";
import { type Product, plusOuterProducts } from "../linalg/product.ts";
import { dot, multiply, scale } from "../linalg/vector.ts";
import type { Block } from "./block.ts";
import type { FoldFitter, Model, Pace } from "./model.ts";
import { noiseEdge } from "./noise-bound.ts";
import { PcaFit } from "./pca-fit.ts";
import type { RobustTest } from "./robust-mask.ts";
import { MOMENTUM_ROWS, signalNames } from "./signals.ts";
import { foldWork, SlidingWindow } from "./sliding-window.ts";
import type { Universe } from "./universe.ts";

const MULTIPLY_ADDS_PER_SECOND = 2e10;
/** With fewer, single precision saves less than it takes to prepare and to check. */
const FLOAT32_ASSETS = 160;
/** If the components hold more of the variance, the rounding of single precision shows in what they leave. */
const FLOAT32_SHARE = 0.99;

function multipliers(block: Block, job: Job, end: number, { assets, sd }: Universe): Vector {
  const multiplier = job.scale === "correlation" ? reciprocal(sd) : filled(assets.length, 1);
  if (!block.caps || job.weighting === "equal") return multiplier;
  const caps = pick(block.caps[end], assets);
  const sizes = job.weighting === "cap" ? squareRoot(caps) : caps;
  return multiply(multiplier, squareRoot(scale(1 / average(sizes), sizes)));
}

/** The last fold's eigenpairs, held by column of the block so that they survive a change of universe. */
class WarmStart {
  private last?: Eigenpairs;
  private readonly vectors: Dense;

  constructor(count: number, width: number) {
    this.vectors = new Dense(count, width);
  }

  for(assets: Indexes): Eigenpairs | undefined {
    if (!this.last) return undefined;
    const vectors = new Dense(this.vectors.rows, assets.length);
    for (let k = 0; k < vectors.rows; k++) pick(this.vectors.row(k), assets, 0, vectors.row(k));
    this.last.vectors = vectors;
    return this.last;
  }

  remember(pairs: Eigenpairs, assets: Indexes): void {
    this.last = pairs;
    clear(this.vectors.values);
    for (let k = 0; k < this.vectors.rows; k++) place(pairs.vectors.row(k), assets, this.vectors.row(k));
  }
}

/** The top eigenvectors of Z'Z / W + penalty m m', where m holds the scaled mean returns. */
export function startPca(block: Block, job: Job, pace: Pace, penalty: number): FoldFitter {
  const { stride } = pace;
  const sliding = new SlidingWindow(block, job, pace);
  const warm = new WarmStart(job.factors, block.assets.length);
  /** The level under which the last fold's test ended; 0 if its last component passed. */
  let lastBound: number | undefined;
  return (end, universe) => {
    const { assets, moments } = universe;
    const multiplier = multipliers(block, job, end, universe);
    const window = sliding.at(end, universe, multiplier);
    const { rows } = window;
    const drift = multiply(universe.mean, multiplier);
    const noiseVariances = multiply(pick(moments.squares, assets), multiply(multiplier, scale(1 / rows, multiplier)));
    const noiseBound = noiseEdge(noiseVariances, rows);
    // The operator is W times the matrix, so that an eigenvalue of plain PCA is a sum of squares.
    const withDrift = (product: Product): Product =>
      penalty === 0 ? product : plusOuterProducts(product, rows * penalty, new Dense(1, drift.length, drift));
    const trace = rows * (sum(noiseVariances) + penalty * dot(drift, drift));
    // Duplicate assets need exact products: rounding would part their loadings, and an IC would rank it.
    const float32 = (previous: Eigenpairs): Product | undefined =>
      assets.length < FLOAT32_ASSETS ||
      sum(vectorOf(previous.values)) > FLOAT32_SHARE * trace ||
      hasRepeat(universe.sd, universe.mean)
        ? undefined
        : withDrift(window.float32Product(previous));
    const operator = { size: assets.length, apply: withDrift(window.product()), float32 };
    const parts = { block, job, end, universe, multiplier, window, drift, penalty, noiseVariances, noiseBound };
    const solve = (floor: number): PcaFit => {
      const previous = 8 * stride < rows ? warm.for(assets) : undefined;
      return new PcaFit({ ...parts, floor, pairs: topEigenpairs(operator, job.factors, { previous, floor }) });
    };

    // A component under the bound needs only its variance, which without a penalty is its eigenvalue.
    const floor = job.noise === "none" || penalty !== 0 ? 0 : (rows - 1) * (lastBound ?? noiseBound);
    let fit = solve(floor);
    if (job.noise === "mp-robust") {
      // The robust bound is known only after the fit, so the floor was a guess.
      const isUsed = ({ passes, wildRow }: RobustTest): boolean => passes || wildRow !== undefined;
      if (fit.parts.pairs.values[fit.robustTests().findLastIndex(isUsed)] < floor) fit = solve(0);
      const last = fit.robustTests().at(-1);
      lastBound = last?.passes === false ? last.level : 0;
    }
    warm.remember(fit.parts.pairs, assets);
    return fit;
  };
}

export const pca: Model = {
  options: [
    "scale",
    "noise",
    "weighting",
    "proximate",
    "proximateTarget",
    "proximateMethod",
    "proximateMarket",
    "groups",
  ],
  fixedLoadings: true,
  defaultStep: () => 1,
  defaultNoise: "mp-robust",
  signalNames,
  tangencyNames: ["tangency", "tangency_proximate"],
  lookback: (_, window) => Math.max(window, MOMENTUM_ROWS),
  cost(job, { window, stride, assets }) {
    const work = foldWork({ ...job, foldsPerTask: undefined }, { window, stride }, assets);
    const gramBytes = work.gram < work.rows ? 22 * assets * assets : 0;
    const solving = Math.min(work.gram, work.rows) / MULTIPLY_ADDS_PER_SECOND;
    return {
      seconds: 1e-4 + 3e-7 * assets * stride + solving,
      // Taking in the window, and a cold start in double precision.
      startSeconds: 20 * solving,
      bytes: 8 * assets * (1.5 * window + 1500 + 40 * job.factors) + gramBytes,
    };
  },
  start: (block, job, pace) => startPca(block, job, pace, 0),
};
