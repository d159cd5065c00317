import type { Job } from "../../job/schema.ts";
import { vectorOf } from "../../linalg/arena.ts";
import { Dense } from "../../linalg/dense.ts";
import { placesInRows } from "../../linalg/ordering.ts";
import { DAY } from "../../panel/panel.ts";
import type { Block, BlockCharacteristics, Snapshot } from "../block.ts";

/** A "year" is the rows of the last 360 days, within these limits. Its last twelfth is the "month". */
export const MAX_YEAR_ROWS = 252;
const MIN_YEAR_ROWS = 12;

/**
 * Terms are multiples of 2^-40 and log returns at most 5 in size, so a year's sums stay under 2^13 and are exact. They
 * are therefore the same from whichever row the rolling began, and equal histories stay tied.
 */
const exact = (term: number): number => Math.floor(term * 2 ** 40 + 0.5) / 2 ** 40;
const MAX_LOG = 5;

export function pastNames({ caps }: Job): string[] {
  return ["momentum", "reversal", "volatility", "beta", ...(caps ? ["size"] : [])];
}

/** Each asset's sums, over a moving span of rows, of its log return x and the equal-weighted market's m. */
class Sums {
  /** For each asset: the count, x, x x, m, m m and x m. */
  readonly values: Float64Array;
  private start = 0;
  private readonly logs: Float64Array;
  private readonly market: Float64Array;

  constructor(logs: Float64Array, market: Float64Array) {
    this.logs = logs;
    this.market = market;
    this.values = new Float64Array((6 * logs.length) / market.length);
  }

  /** For each row in turn. */
  advance(row: number, span: number): void {
    this.add(row, 1);
    while (this.start <= row - span) this.add(this.start++, -1);
  }

  private add(row: number, sign: number): void {
    const { values, logs } = this;
    const [m, mm] = [exact(this.market[row]), exact(this.market[row] ** 2)];
    for (let at = 0, from = (row * values.length) / 6; at < values.length; at += 6, from++) {
      const x = logs[from];
      if (Number.isNaN(x)) continue;
      values[at] += sign;
      values[at + 1] += sign * x;
      values[at + 2] += sign * exact(x * x);
      values[at + 3] += sign * m;
      values[at + 4] += sign * mm;
      values[at + 5] += sign * exact(x * m);
    }
  }
}

/** The characteristics of `pastNames`, each from the rows up to its own. An asset needs half of the year's rows. */
export function pastCharacteristics({ times, assets, returns, caps }: Block, job: Job): BlockCharacteristics {
  const fields = pastNames(job);
  const width = assets.length;
  const logs = new Float64Array(returns.length);
  const market = times.map((_, row) => {
    let [count, total] = [0, 0];
    for (let at = row * width; at < (row + 1) * width; at++) {
      logs[at] = exact(Math.max(-MAX_LOG, Math.min(MAX_LOG, Math.log1p(Math.max(-1, returns[at])))));
      if (Number.isNaN(logs[at])) continue;
      count++;
      total += logs[at];
    }
    return total / count;
  });
  const [year, month] = [new Sums(logs, market), new Sums(logs, market)];
  let first = 0;
  const ofRow = Array.from(times, (time, row): Snapshot => {
    while (times[first] <= time - 360 * DAY) first++;
    const span = Math.min(row + 1, MAX_YEAR_ROWS, Math.max(MIN_YEAR_ROWS, row + 1 - first));
    year.advance(row, span);
    month.advance(row, Math.ceil(span / 12));
    const [long, short] = [year.values, month.values];
    const known = new Float64Array(fields.length * width).fill(NaN);
    for (let asset = 0, at = 0; asset < width; asset++, at += 6) {
      const count = long[at];
      if (short[at] > 0) known[width + asset] = short[at + 1];
      if (count < 3 || 2 * count < span) continue;
      const marketSquares = long[at + 4] - long[at + 3] ** 2 / count;
      known[asset] = long[at + 1] - short[at + 1];
      known[2 * width + asset] = (long[at + 2] - long[at + 1] ** 2 / count) / (count - 1);
      if (marketSquares > 0)
        known[3 * width + asset] = (long[at + 5] - (long[at + 1] * long[at + 3]) / count) / marketSquares;
    }
    if (caps && job.caps) known.set(caps[row], 4 * width);
    return () => placesInRows(new Dense(fields.length, width, vectorOf(known)));
  });
  return { fields, ofRow };
}
