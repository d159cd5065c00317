import { InputError } from "../../errors.ts";
import { dayOf } from "../../panel/calendar.ts";
import { type Panel, type Series, valueAt } from "../../panel/panel.ts";
import { countValues, keepRows } from "../../panel/rows.ts";

/** A return is a jump beyond 3 (1/n)^0.49 sqrt(BV TOD), with n bars a day and BV their bipower variation. */
const [DEVIATIONS, POWER] = [3, 0.49];
/** Days that set how full a bar in trading hours is, and how many bars a day has. */
const RECENT_DAYS = 5;
/** The time-of-day pattern starts flat, with the weight of this many returns at each time. */
const FLAT_WEIGHT = 10;

export interface Split {
  /** Simple returns on the same rows and assets. A return is in one panel and 0 in the other, or missing in both. */
  continuous: Panel;
  jumps: Panel;
  counts: {
    /** Bars left out as too thin to be in trading hours. */
    outOfHoursBars: number;
    /** Returns left out because their asset did not yet have a day's worth before them. */
    warmUpReturns: number;
    /** Returns in the panels, and how many of them are jumps. */
    returns: number;
    jumps: number;
  };
}

/** The rows of each day, less those under `minRowCoverage` of the fullest of the last few days. */
function findSessions(prices: Panel, minRowCoverage: number): number[][] {
  const days: { day: number; rows: number[]; fullest: number }[] = [];
  countValues(prices).forEach((count, row) => {
    const day = dayOf(prices.times[row]);
    if (days.at(-1)?.day !== day) days.push({ day, rows: [], fullest: 0 });
    const today = days[days.length - 1];
    today.fullest = Math.max(today.fullest, count);
    const fullest = Math.max(...days.slice(-1 - RECENT_DAYS).map(({ fullest }) => fullest));
    if (count > 0 && count >= minRowCoverage * fullest) today.rows.push(row);
  });
  return days.map(({ rows }) => rows).filter((rows) => rows.length > 0);
}

/** How variance differs by time of day, pooled over assets. Sizes are averaged, not squares, which jumps would rule. */
class TimeOfDay {
  private readonly slots = new Map<number, { sum: number; weight: number }>();

  /** One asset's absolute returns over a finished day, by time of day. */
  learn(sizes: [clock: number, size: number][]): void {
    const mean = sizes.reduce((sum, [, size]) => sum + size, 0) / sizes.length;
    if (!(mean > 0)) return;
    for (const [clock, size] of sizes) {
      const slot = this.slots.get(clock) ?? { sum: FLAT_WEIGHT, weight: FLAT_WEIGHT };
      this.slots.set(clock, { sum: slot.sum + size / mean, weight: slot.weight + 1 });
    }
  }

  /** By time of day, with mean 1 over the returns seen so far. */
  variances(): Map<number, number> {
    const slots = [...this.slots].map(([clock, { sum, weight }]) => ({ clock, weight, variance: (sum / weight) ** 2 }));
    const total = slots.reduce((sum, { weight }) => sum + weight, 0);
    const mean = slots.reduce((sum, { weight, variance }) => sum + weight * variance, 0) / total;
    return new Map(slots.map(({ clock, variance }) => [clock, variance / mean]));
  }
}

/** The bipower variation of a day of `bars` returns, from the latest ones; NaN until there are that many. */
function bipowerVariation(sums: number[], bars: number): number {
  if (bars < 2 || sums.length < bars) return NaN;
  return ((Math.PI / 2) * bars * (sums[sums.length - 1] - sums[sums.length - bars])) / (bars - 1);
}

/** Splits the returns between consecutive bars of one day. Each is judged by earlier bars alone. */
export function splitJumps(prices: Panel, minRowCoverage = 0.5): Split {
  const sessions = findSessions(prices, minRowCoverage);
  const blank = ({ first, values }: Series): Series => ({ first, values: new Float64Array(values.length).fill(NaN) });
  const [continuous, jumps] = [prices.series.map(blank), prices.series.map(blank)];
  const counts = {
    outOfHoursBars: prices.times.length - sessions.flat().length,
    warmUpReturns: 0,
    returns: 0,
    jumps: 0,
  };
  const pattern = new TimeOfDay();
  /** For each asset, its last absolute log return, and running sums of the products of neighbouring ones. */
  const histories = prices.series.map(() => ({ last: 0, sums: [] as number[] }));

  sessions.forEach((rows, day) => {
    const bars = Math.max(0, ...sessions.slice(Math.max(0, day - RECENT_DAYS), day).map(({ length }) => length - 1));
    const variances = pattern.variances();
    const clocks = rows.map((row) => prices.times[row] - dayOf(prices.times[row]));
    prices.series.forEach((series, asset) => {
      const history = histories[asset];
      const sizes: [number, number][] = [];
      for (let bar = 1; bar < rows.length; bar++) {
        const value = valueAt(series, rows[bar]) / valueAt(series, rows[bar - 1]) - 1;
        if (Number.isNaN(value)) continue;
        const size = Math.abs(Math.log1p(value));
        const variance = bipowerVariation(history.sums, bars) * (variances.get(clocks[bar]) ?? 1);
        if (Number.isNaN(variance)) counts.warmUpReturns++;
        else {
          const isJump = size > DEVIATIONS * bars ** -POWER * Math.sqrt(variance);
          continuous[asset].values[rows[bar] - series.first] = isJump ? 0 : value;
          jumps[asset].values[rows[bar] - series.first] = isJump ? value : 0;
          counts.returns++;
          counts.jumps += Number(isJump);
        }
        history.sums.push((history.sums.at(-1) ?? 0) + history.last * size);
        history.last = size;
        sizes.push([clocks[bar], size]);
      }
      pattern.learn(sizes);
    });
  });

  if (counts.returns === 0) {
    throw new InputError(
      "The panel cannot be split: that takes intraday prices, with three bars a day or more on at least two days.",
    );
  }
  const filled = countValues({ ...prices, series: jumps });
  const toPanel = (series: Series[]) => keepRows({ ...prices, series }, (row) => filled[row] > 0);
  return { continuous: toPanel(continuous), jumps: toPanel(jumps), counts };
}
