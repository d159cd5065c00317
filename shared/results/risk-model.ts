// One stored forecast of the risk table, and what it says of a portfolio.

import { Matrix } from "ml-matrix";
import { InputError } from "../errors.ts";
import { suggest } from "../job/suggest.ts";
import type { Manifest } from "../output/manifest.ts";
import type { RowName } from "../panel/calendar.ts";
import { quoted } from "../panel/input-log.ts";
import { DAY, formatTime } from "../panel/panel.ts";
import type { Store } from "../store/store.ts";
import { readTable } from "./stored-result.ts";

/** By asset. */
export type Weights = Record<string, number> | Map<string, number>;

/** Volatilities are of one row's return, in the unit of the weights. Against a benchmark, all is of the difference. */
export interface PortfolioRisk {
  asOf: string;
  rowName: RowName;
  /** The sums of the weights, and of their sizes. */
  net: number;
  gross: number;
  volatility: number;
  annualVolatility: number;
  /** Their squares add up to that of `volatility`. */
  factorVolatility: number;
  specificVolatility: number;
  /** For each exposure column: the portfolio's exposure, which is a volatility with a sign, and its share of the variance. */
  factors: { factor: number; exposure: number; share: number }[];
  /** The largest first. Contributions add up to `volatility`, and shares to 1. */
  holdings: { asset: string; weight: number; contribution: number; share: number }[];
}

const total = (values: number[]): number => values.reduce((a, b) => a + b, 0);

/** The covariance of the next row's returns is `exposures` times its transpose, plus `specificVariances` on the diagonal. */
export class RiskModel {
  readonly asOf: string;
  readonly assets: string[];
  /** Assets by factors. */
  readonly exposures: number[][];
  readonly specificVariances: number[];
  /** Multiply a variance by this for a year's. */
  readonly rowsPerYear: number;
  private readonly rowName: RowName;
  private readonly places: Map<string, number>;

  /** Each row is an asset, its specific variance, and its exposures. */
  constructor(asOf: string, rows: [string, number, ...number[]][], { summary }: Manifest) {
    this.asOf = asOf;
    this.assets = rows.map(([asset]) => asset);
    this.specificVariances = rows.map(([, variance]) => variance);
    this.exposures = rows.map(([, , ...exposures]) => exposures);
    ({ rowsPerYear: this.rowsPerYear, rowName: this.rowName } = summary.panel);
    this.places = new Map(this.assets.map((asset, place) => [asset, place]));
  }

  /** Of these assets, in this order. Default: all. */
  covariance(assets = this.assets): number[][] {
    const places = this.placesOf(assets);
    const exposures = this.exposuresOf(places);
    const matrix = exposures.mmul(exposures.transpose()).to2DArray();
    for (const [i, place] of places.entries())
      for (const [j, other] of places.entries()) if (place === other) matrix[i][j] += this.specificVariances[place];
    return matrix;
  }

  /** With a benchmark, the volatility is the tracking error. */
  portfolio(weights: Weights, benchmark?: Weights): PortfolioRisk {
    const active = new Map(entriesOf(weights, "portfolio"));
    for (const [asset, weight] of benchmark ? entriesOf(benchmark, "benchmark") : [])
      active.set(asset, (active.get(asset) ?? 0) - weight);
    const assets = [...active.keys()].sort();
    const held = assets.map((asset) => active.get(asset) as number);
    const places = this.placesOf(assets);
    const exposures = this.exposuresOf(places);
    const exposure = Matrix.rowVector(held).mmul(exposures);
    const throughFactors = exposures.mmul(exposure.transpose()).to1DArray();
    const specific = held.map((weight, i) => weight ** 2 * this.specificVariances[places[i]]);
    const parts = held.map((weight, i) => weight * throughFactors[i] + specific[i]);
    const [factorVariance, specificVariance] = [exposure.dot(exposure), total(specific)];
    const variance = factorVariance + specificVariance;
    const volatility = Math.sqrt(variance);
    const shareOf = (part: number): number => (variance > 0 ? part / variance : 0);
    return {
      asOf: this.asOf,
      rowName: this.rowName,
      net: total(held),
      gross: total(held.map(Math.abs)),
      volatility,
      annualVolatility: volatility * Math.sqrt(this.rowsPerYear),
      factorVolatility: Math.sqrt(factorVariance),
      specificVolatility: Math.sqrt(specificVariance),
      factors: exposure.to1DArray().map((own, k) => ({ factor: k + 1, exposure: own, share: shareOf(own ** 2) })),
      holdings: assets
        .map((asset, i) => ({
          asset,
          weight: held[i],
          contribution: shareOf(parts[i]) * volatility,
          share: shareOf(parts[i]),
        }))
        .sort((a, b) => Math.abs(b.share) - Math.abs(a.share)),
    };
  }

  private exposuresOf(places: number[]): Matrix {
    return new Matrix(places.map((place) => (this.exposures[place].length > 0 ? this.exposures[place] : [0])));
  }

  private placesOf(assets: string[]): number[] {
    const unknown = assets.filter((asset) => !this.places.has(asset));
    if (unknown.length === 0) return assets.map((asset) => this.places.get(asset) as number);
    throw new InputError(
      `The risk model of ${this.asOf} has no ${quoted(...unknown)}.${suggest(`${unknown[0]}`, this.assets)} It has the assets ` +
        "with a value in the 5 rows up to then. Use the panel's ids, leave out cash, or give another date.",
    );
  }
}

function entriesOf(weights: Weights, name: string): [string, number][] {
  const entries = weights instanceof Map ? [...weights] : Object.entries(weights ?? {});
  const wrong = entries.find(([, weight]) => !Number.isFinite(weight));
  if (entries.length > 0 && !wrong) return entries;
  const problem = wrong ? `has ${wrong[1]} for ${quoted(wrong[0])}` : "holds no asset";
  throw new InputError(`The ${name} ${problem}. Give a weight for each asset that it holds.`);
}

/** The end of the day, for a date alone. */
function parseAsOf(text: string): number {
  try {
    const time = Temporal.PlainDateTime.from(text).toZonedDateTime("UTC").epochMilliseconds;
    return text.includes(":") ? time : time + DAY - 1;
  } catch {
    throw new InputError(`--as-of ${quoted(`${text}`)} is not a date. Write it like 2021-03-31, or 2021-03-31T15:30.`);
  }
}

/** The last forecast made on or before `asOf`. Default: the run's last. */
export async function readRiskModel(store: Store, manifest: Manifest, asOf?: string): Promise<RiskModel> {
  if (!manifest.tables.risk)
    throw new InputError(`The run in ${store.locate("")} has no risk model. Run it again with --tables +risk.`);
  const limit = asOf === undefined ? Infinity : parseAsOf(asOf);
  const { texts, intraday, batches } = await readTable(store, manifest, "risk", undefined, limit);
  let [time, rows] = [-Infinity, [] as [string, number, ...number[]][]];
  for await (const [times, assets, specific, ...exposures] of batches()) {
    const last = times.findLast((own) => own <= limit) ?? -Infinity;
    if (last > time) [time, rows] = [last, []];
    for (let row = times.indexOf(time); times[row] === time; row++)
      rows.push([texts[assets[row]], specific[row], ...exposures.map((column) => column[row]).filter(Number.isFinite)]);
  }
  if (rows.length > 0) return new RiskModel(formatTime(time, intraday), rows, manifest);
  throw new InputError(
    `The run has no forecast by ${asOf}: its first fold is of ${manifest.summary.folds.first}. Give a later date.`,
  );
}
