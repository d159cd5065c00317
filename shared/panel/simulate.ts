import { Random } from "../random.ts";
import { DAY, type Panel, type Series } from "./panel.ts";

export interface SimulationOptions {
  rows: number;
  assets: number;
  /** Planted factors; 0 gives pure noise. */
  factors: number;
  seed: number;
  /** The share of values that are missing. */
  gaps?: number;
  /** The share of assets that leave in each 252 rows, each replaced by a new one. */
  churn?: number;
  /** Whether calm and wild spells scale all assets together. */
  sharedVolatility?: boolean;
  /** The share of each row's noise that is given back over the next five rows. */
  reversal?: number;
  /** How exposures follow the characteristics. With `fixed` there are none. */
  exposures?: "fixed" | "linear" | "nonlinear";
  characteristics?: number;
}

export interface Simulation {
  returns: Panel;
  /** The planted factors' returns. */
  factors: Panel;
  /** Each asset's sector. With fixed exposures, each factor after the first is strongest in one sector. */
  sectors: string[];
  /** By name. The value on a row sets the exposure to the next row's factors. */
  characteristics: Record<string, Panel>;
}

const SECTORS = 8;
const NOISE = 0.015;
/** How much of a characteristic lasts from one row to the next. */
const PERSISTENCE = 0.99;

/** Weekdays from Monday, 3 January 2000. */
const weekday = (row: number): number => Date.UTC(2000, 0, 3) + (7 * Math.floor(row / 5) + (row % 5)) * DAY;

const numbered = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, i) => prefix + String(i + 1).padStart(String(count).length, "0"));

function volatilityPath(random: Random, rows: number): Float64Array {
  let level = 0;
  return Float64Array.from({ length: rows }, () => {
    level = 0.97 * level + 0.11 * random.normal();
    return Math.exp(level - 0.2);
  });
}

/** A place in the market is held by one asset after another. */
function listings(random: Random, { rows, assets, churn = 0 }: SimulationOptions): [first: number, end: number][] {
  return Array.from({ length: assets }).flatMap(() => {
    const spans: [number, number][] = [];
    for (let first = 0; first < rows; first = spans[spans.length - 1][1]) {
      spans.push([first, Math.min(rows, first + Math.ceil((-252 * Math.log(random.uniform())) / churn))]);
    }
    return spans;
  });
}

/** Uniform on (-0.5, 0.5) across assets, as ranks are, and slow to change. */
function characteristicPath(random: Random, length: number): Float64Array {
  let level = random.normal();
  return Float64Array.from({ length }, () => {
    level = PERSISTENCE * level + Math.sqrt(1 - PERSISTENCE ** 2) * random.normal();
    return Math.tanh(0.851 * level) / 2;
  });
}

/**
 * The exposure to factor k, given the asset's characteristics. The nonlinear ones keep a linear part, without which no
 * portfolio sorted on a characteristic would earn the factor.
 */
function exposureOf(kind: "linear" | "nonlinear", k: number, value: (index: number) => number): number {
  const own =
    kind === "linear"
      ? 3 * value(k) + 1.5 * value(k + 1)
      : 3 * value(k) + 12 * (k % 2 ? value(k) * value(k + 1) : value(k) ** 2 - 1 / 12);
  return k === 0 ? 1 + own / 2 : own;
}

/** A market of daily returns with planted factors and fat tails. The same options give the same market. */
export function simulate(options: SimulationOptions): Simulation {
  const { rows, gaps = 0, reversal = 0, exposures = "fixed" } = options;
  const random = new Random(options.seed);
  const times = Float64Array.from({ length: rows }, (_, row) => weekday(row));
  const panel = (assets: string[], series: Series[]): Panel => ({ times, intraday: false, assets, series });
  const volatility = options.sharedVolatility ? volatilityPath(random, rows) : new Float64Array(rows).fill(1);
  const factors = Array.from({ length: options.factors }, (_, k) => {
    const spread = k === 0 ? 0.009 : 0.006 / Math.sqrt(k);
    return volatility.map((level) => spread * (0.03 + level * random.fatTailed()));
  });
  const names = numbered("c", exposures === "fixed" ? 0 : (options.characteristics ?? 5));
  const characteristics = names.map((): Series[] => []);
  const spans = listings(random, options);

  const series = spans.map(([first, end], asset): Series => {
    const fixed = factors.map(
      (_, k) => (k === 0 ? 1 : 2 * Number(asset % SECTORS === (k - 1) % SECTORS) - 0.25) + 0.35 * random.normal(),
    );
    const paths = names.map(() => characteristicPath(random, end - first + 1));
    for (const [c, path] of paths.entries()) characteristics[c].push({ first, values: path.subarray(1) });
    const spread = NOISE * Math.exp(0.25 * random.normal());
    const values = new Float64Array(end - first);
    const shocks = [0, 0, 0, 0, 0];
    for (let i = 0; i < values.length; i++) {
      const shock = spread * volatility[first + i] * random.fatTailed();
      let value = shock - (reversal * (shocks[0] + shocks[1] + shocks[2] + shocks[3] + shocks[4])) / 5;
      shocks[i % 5] = shock;
      for (let k = 0; k < factors.length; k++) {
        value +=
          factors[k][first + i] *
          (exposures === "fixed" ? fixed[k] : exposureOf(exposures, k, (c) => paths[c % paths.length][i]));
      }
      values[i] = gaps > 0 && random.uniform() < gaps ? NaN : Math.max(-0.9, value);
    }
    return { first, values };
  });

  const assets = numbered("A", series.length);
  return {
    returns: panel(assets, series),
    factors: panel(
      numbered("planted_", factors.length),
      factors.map((values) => ({ first: 0, values })),
    ),
    sectors: assets.map((_, asset) => `Sector ${1 + (asset % SECTORS)}`),
    characteristics: Object.fromEntries(names.map((name, c) => [name, panel(assets, characteristics[c])])),
  };
}
