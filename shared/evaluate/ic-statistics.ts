import studentCdf from "@stdlib/stats-base-dists-t-cdf";
import { meanOf } from "../columns.ts";

/** What a series of ICs says. With under 3 periods, all but `periods` is NaN. */
export interface IcStatistics {
  periods: number;
  mean: number;
  std: number;
  /** The mean over the standard deviation, for one period. */
  ir: number;
  hitRate: number;
  /** With the equal-weighted cosine estimator of the long-run variance, which holds its size when horizons overlap. */
  t: number;
  df: number;
  /** Two-sided. */
  p: number;
  tNeweyWest: number;
}

/** The mean square of the first `count` cosine transforms (Lazarus, Lewis, Stock and Watson, 2018). */
function cosineVariance(errors: Float64Array, count: number): number {
  const n = errors.length;
  let squares = 0;
  for (let j = 1; j <= count; j++) {
    const angle = (Math.PI * j) / n;
    const twice = 2 * Math.cos(angle);
    // cos(angle (t + 1/2)) by its three-term recurrence.
    let current = Math.cos(angle / 2);
    let before = current;
    let transform = 0;
    for (let t = 0; t < n; t++) {
      transform += errors[t] * current;
      const next = twice * current - before;
      before = current;
      current = next;
    }
    squares += (2 / n) * transform * transform;
  }
  return squares / count;
}

function laggedProducts(errors: Float64Array, lag: number): number {
  let total = 0;
  for (let t = lag; t < errors.length; t++) total += errors[t] * errors[t - lag];
  return total;
}

/** NaN in the series is passed over. `horizon` is how many periods each forward return spans. */
export function icStatistics(series: ArrayLike<number>, horizon: number): IcStatistics {
  const values = new Float64Array(series).filter((value) => !Number.isNaN(value));
  const n = values.length;
  if (n < 3)
    return { periods: n, mean: NaN, std: NaN, ir: NaN, hitRate: NaN, t: NaN, df: NaN, p: NaN, tNeweyWest: NaN };
  const centre = values.every((value) => value === values[0]) ? values[0] : meanOf(values);
  const errors = values.map((value) => value - centre);
  const over = (spread: number): number => (spread > 0 ? centre / spread : NaN);
  const std = Math.sqrt(laggedProducts(errors, 0) / (n - 1));
  const df = Math.max(1, Math.min(Math.floor(0.4 * n ** (2 / 3) + 1e-9), Math.floor(n / (3 * horizon))));
  const t = over(Math.sqrt(cosineVariance(errors, df) / n));
  const lags = Math.max(1, Math.min(Math.max(horizon - 1, Math.floor(4 * (n / 100) ** (2 / 9))), n >> 1));
  let neweyWest = laggedProducts(errors, 0);
  for (let lag = 1; lag <= lags; lag++) neweyWest += 2 * (1 - lag / (lags + 1)) * laggedProducts(errors, lag);
  return {
    periods: n,
    mean: centre,
    std,
    ir: over(std),
    hitRate: values.filter((value) => value > 0).length / n,
    t,
    df,
    p: 2 * studentCdf(-Math.abs(t), df),
    tNeweyWest: over(Math.sqrt(neweyWest / (n * (n - 1)))),
  };
}
