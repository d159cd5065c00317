import binomialCdf from "@stdlib/stats-base-dists-binomial-cdf";
import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import { InputError } from "../errors.ts";
import { scoped } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { topEigenpairs } from "../linalg/eigen.ts";
import { kernels } from "../linalg/kernels.ts";
import { type Product, plusOuterProducts } from "../linalg/product.ts";
import { addScaled } from "../linalg/vector.ts";
import { byMagnitude } from "../models/sparsify.ts";
import { varimax } from "../models/varimax.ts";
import { Random } from "../random.ts";
import { correlationsBetween } from "./generalized-correlations.ts";

/** A factor model with standard normal loadings and independent noise of variance 1. */
export interface BoundOptions {
  assets: number;
  /** For each factor, its standard deviation over the noise's. */
  strengths: number[];
  /** The total generalized correlation to exceed: the sum of the squared ones, so under the number of factors. */
  threshold: number;
  /** The numbers of assets in each proximate factor to give the bound for. */
  sizes: number[];
  /** How loadings are made sparse. Default: `threshold`, which takes the factors to be on disjoint assets. */
  method?: "threshold" | "rotate" | "threshold-rotate";
  /** The two constants of the bounds for overlapping factors. Their authors do not define them. Default 0. */
  gamma?: number;
  epsilon?: number;
  /** Also simulate this many panels, of `rows` rows (default 500), and report how often the threshold is exceeded. */
  simulate?: number;
  rows?: number;
  /** Default 1. */
  seed?: number;
}

export interface BoundRow {
  size: number;
  /** A lower bound on the probability, for many assets and rows. It fails at size 1. */
  bound: number;
  observed: number | null;
  /** The standard error of `observed`. */
  error: number | null;
}

/** Loadings drawn for the bound with several factors: a standard error of at most 0.004. */
const DRAWS = 20_000;
const MAX_SIMULATED_VALUES = 5e7;

/** The chance that at least m loadings are large enough to carry the factor. */
function oneFactorBound(assets: number, strength: number, threshold: number, size: number): number {
  const needed = Math.sqrt(threshold / (size * strength ** 2 * (1 - threshold)));
  const isLarge = 2 * normalCdf(-needed, 0, 1);
  // Counted from the side that keeps a small tail's digits.
  const atLeast = 1 - binomialCdf(size - 1, assets, isLarge);
  return atLeast > 1e-6 ? atLeast : binomialCdf(assets - size, assets, 1 - isLarge);
}

/**
 * The chance that the sum over factors of 1 / (s v)^2 is at most m (K - r), v being the m-th largest absolute loading.
 * Where factors overlap, that limit is times (1 - gamma) and, if they are rotated last, over (1 + epsilon)^4.
 */
function manyFactorBounds(
  { assets, strengths, threshold, sizes, gamma = 0, epsilon = 0 }: BoundOptions,
  random: Random,
): number[] {
  const room = ((strengths.length - threshold) * (1 - gamma)) / (1 + epsilon) ** 4;
  const hits = sizes.map(() => 0);
  for (let draw = 0; draw < DRAWS; draw++) {
    const noise = sizes.map(() => 0);
    for (const strength of strengths) {
      scoped(() => {
        const loadings = normals(random, 1, assets).values;
        const order = byMagnitude(loadings);
        for (let i = 0; i < sizes.length; i++) noise[i] += 1 / (strength * loadings[order[sizes[i] - 1]]) ** 2;
      });
    }
    for (let i = 0; i < sizes.length; i++) hits[i] += Number(noise[i] <= sizes[i] * room);
  }
  return hits.map((count) => count / DRAWS);
}

function normals(random: Random, rows: number, columns: number): Dense {
  const out = new Dense(rows, columns);
  const { values } = out;
  for (let i = 0; i < values.length; i++) values[i] = random.normal();
  return out;
}

/** One simulated panel: for each size, the total generalized correlation of its proximate factors with the true ones. */
function simulateTotals({ assets, strengths, sizes, method, rows = 500 }: BoundOptions, random: Random): number[] {
  const count = strengths.length;
  const [factors, loadings, series] = [
    normals(random, count, rows),
    normals(random, assets, count),
    normals(random, assets, rows),
  ];
  for (let i = 0; i < assets; i++) {
    for (let k = 0; k < count; k++)
      addScaled(series.row(i), strengths[k] * loadings.values[i * count + k], factors.row(k));
  }
  const nothing: Product = (_, y) => kernels.setBytes(y, 0, 8 * assets);
  const pairs = topEigenpairs({ size: assets, apply: plusOuterProducts(nothing, 1, series.transpose()) }, count);
  // A rotation after the cut spans what the cut does, and so has its correlations.
  const vectors = method === "rotate" ? varimax(pairs.vectors, 0) : pairs.vectors;
  const orders = strengths.map((_, k) => byMagnitude(vectors.row(k)));
  const proximate = Dense.zeros(count, rows);
  const totals = new Map<number, number>();
  for (let size = 1, largest = Math.max(...sizes); size <= largest; size++) {
    for (const [k, order] of orders.entries())
      addScaled(proximate.row(k), vectors.row(k)[order[size - 1]], series.row(order[size - 1]));
    if (sizes.includes(size)) totals.set(size, Math.hypot(...correlationsBetween(factors, proximate)) ** 2);
  }
  return sizes.map((size) => totals.get(size) ?? NaN);
}

function check({
  assets,
  strengths,
  threshold,
  sizes,
  simulate,
  rows = 500,
  method = "threshold",
  gamma = 0,
  epsilon = 0,
}: BoundOptions): void {
  const demand = (holds: boolean, message: string): void => {
    if (!holds) throw new InputError(message);
  };
  for (const [name, list] of Object.entries({ strengths, sizes }))
    demand(Array.isArray(list) && list.length > 0, `${name} must be a list of at least one number.`);
  const count = strengths.length;
  demand(
    strengths.every((value) => value > 0 && value < Infinity),
    "Give one positive strength for each factor.",
  );
  demand(
    Number.isInteger(assets) && assets > count,
    `The number of assets must be a whole number over ${count}, not ${assets}.`,
  );
  demand(
    threshold > 0 && threshold < count,
    `The threshold must be over 0 and under ${count}, the number of factors, not ${threshold}.`,
  );
  demand(
    ["threshold", "rotate", "threshold-rotate"].includes(method),
    `There is no method ${method}. Give threshold, rotate or threshold-rotate.`,
  );
  demand(gamma >= 0 && gamma < 1 && epsilon >= 0, "--gamma must be from 0 to under 1, and --epsilon at least 0.");
  demand(method === "threshold" || count > 1, `--method ${method} needs two factors or more. Give more --strengths.`);
  demand(
    gamma === 0 || method !== "threshold",
    "--gamma is for overlapping factors. Add --method rotate or threshold-rotate.",
  );
  demand(
    epsilon === 0 || method === "threshold-rotate",
    "--epsilon is only for --method threshold-rotate. Give that, or leave it out.",
  );
  const most = method === "threshold" ? Math.floor(assets / count) : assets;
  const wrong = sizes.find((size) => !(Number.isInteger(size) && size >= 1 && size <= most));
  demand(
    wrong === undefined,
    `Sizes must be whole numbers from 1 to ${most}${most < assets ? ", since no two factors share an asset" : ""}; ${wrong} is not.`,
  );
  demand(
    !simulate || (rows > count && rows * assets <= MAX_SIMULATED_VALUES),
    `Simulate more rows than factors, and at most ${MAX_SIMULATED_VALUES} values a panel.`,
  );
}

/**
 * Pelger and Xiong's lower bound on the probability that proximate factors of a given size reach a total generalized
 * correlation. It is not monotone in the size. One factor has an exact formula; several have a different, more
 * cautious one, evaluated by seeded simulation.
 */
export function proximateBound(options: BoundOptions): BoundRow[] {
  check({ ...options });
  const { assets, strengths, threshold, sizes, simulate = 0, seed = 1 } = options;
  const random = new Random(seed);
  const bounds =
    strengths.length === 1
      ? sizes.map((size) => oneFactorBound(assets, strengths[0], threshold, size))
      : manyFactorBounds(options, random);
  const trials = Array.from({ length: simulate }, () => scoped(() => simulateTotals(options, random)));
  return sizes.map((size, i) => {
    const observed = simulate > 0 ? trials.filter((totals) => totals[i] > threshold).length / simulate : null;
    return {
      size,
      bound: bounds[i],
      observed,
      error: observed === null ? null : Math.sqrt((observed * (1 - observed)) / simulate),
    };
  });
}
