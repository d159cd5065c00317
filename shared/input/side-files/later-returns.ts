import { scoped, type Vector, vectorOf } from "../../linalg/arena.ts";
import { presence, sum } from "../../linalg/elements.ts";
import { Ordering } from "../../linalg/ordering.ts";
import { dot, multiply } from "../../linalg/vector.ts";
import { type Panel, valueAt } from "../../panel/panel.ts";

// Finds, from its values alone, a characteristic or a signal that is a return of later rows.

/** The values of some fields on one date. */
export interface DatedValues {
  /** The row of the returns that they are dated by, and the row from which they may be used. */
  row: number;
  knownRow: number;
  /** By field, then by asset. */
  fields: Float64Array[];
}

/** A panel with the series of some of its assets. */
type Sampled = Pick<Panel, "series" | "times" | "hasChanges">;

/** The first and last rows of a return, counted from a date. */
export type Span = [from: number, to: number];

/** Any horizon up to a year is near one of the first kind. The others skip rows, as "the month after next" does. */
const SPANS: Span[] = [
  ...[1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 21, 25, 31, 42, 52, 63, 80, 100, 126, 160, 200, 252].map(
    (to): Span => [1, to],
  ),
  ...[2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12].map((row): Span => [row, row]),
  ...([
    [2, 3],
    [2, 6],
    [6, 10],
    [22, 42],
    [43, 63],
  ] as Span[]),
];
/** No forecast has this mean rank correlation with returns. */
const LEAK = 0.85;
/** How many standard errors from 0 it must be, which matters with few dates and assets. */
const MIN_Z = 7;
const MIN_PAIRS = 5;
/** So many dates and assets are enough to judge by. */
export const SAMPLE_DATES = 10;
export const SAMPLE_ASSETS = 200;

/** At most `count` of the items, evenly spread. */
export function spreadSample<T>(items: T[], count: number): T[] {
  return items.length <= count
    ? items
    : Array.from({ length: count }, (_, i) => items[Math.floor((i * items.length) / count)]);
}

/** Ranks about their mean with 0 in a gap, their squares, and 1 where there is a value. */
interface Ranked {
  ranks: Vector;
  squares: Vector;
  present: Vector;
}

function ranked(values: ArrayLike<number>): Ranked {
  const vector = vectorOf(values);
  const present = presence(vector);
  const ranks = new Ordering(vector).ranks().centred;
  return { ranks, squares: multiply(ranks, ranks), present };
}

/** The mean correlation of the pairs that have one, and how many values lie behind it. */
function meanCorrelation(pairs: [Ranked, Ranked][]): { mean: number; dates: number; size: number } {
  let [total, dates, size] = [0, 0, 0];
  for (const [a, b] of pairs) {
    const count = dot(a.present, b.present);
    const correlation = dot(a.ranks, b.ranks) / Math.sqrt(dot(a.squares, b.present) * dot(b.squares, a.present));
    if (count < MIN_PAIRS || Number.isNaN(correlation)) continue;
    total += correlation;
    dates++;
    size += count - 3;
  }
  return { mean: total / dates, dates, size };
}

/** The ranks of the assets' returns over each span after a row; undefined where the panel ends first. */
function returnsAfter({ series, times, hasChanges }: Sampled, row: number): (Ranked | undefined)[] {
  const growth = SPANS.map(() => new Float64Array(series.length));
  const [logs, counts] = [new Float64Array(253), new Int32Array(253)];
  series.forEach((one, asset) => {
    for (let ahead = 1; ahead < logs.length; ahead++) {
      const value = valueAt(one, row + ahead);
      logs[ahead] =
        logs[ahead - 1] +
        (Number.isNaN(value) ? 0 : hasChanges ? value : Math.max(-20, Math.log1p(Math.max(-1, value))));
      counts[ahead] = counts[ahead - 1] + Number(!Number.isNaN(value));
    }
    SPANS.forEach(([from, to], span) => {
      growth[span][asset] = counts[to] > counts[from - 1] ? logs[to] - logs[from - 1] : NaN;
    });
  });
  return SPANS.map(([, to], span) => (row + to < times.length ? ranked(growth[span]) : undefined));
}

/** For each field, the span of later rows whose return it is, if it is one and would be used before they end. */
export function findLaterReturns(returns: Sampled, sample: DatedValues[]): (Span | undefined)[] {
  return scoped(() => {
    const after = sample.map(({ row }) => returnsAfter(returns, row));
    return (sample[0]?.fields ?? []).map((_, field) =>
      scoped(() => {
        const values = sample.map(({ fields }) => ranked(fields[field]));
        let best = { strength: LEAK, span: undefined as Span | undefined };
        SPANS.forEach((span, at) => {
          const pairs = values.flatMap((own, date): [Ranked, Ranked][] => {
            const later = after[date][at];
            return later && sum(own.present) >= MIN_PAIRS ? [[own, later]] : [];
          });
          const { mean, dates, size } = meanCorrelation(pairs);
          const strength = Math.abs(mean);
          if (!(strength > best.strength && Math.atanh(Math.min(strength, 0.999)) * Math.sqrt(size) > MIN_Z)) return;
          // A lasting trait, such as a bond's duration, fits the returns of other dates as well as those of its own.
          const others = pairs.map(([own], i): [Ranked, Ranked] => [
            own,
            pairs[(i + (pairs.length >> 1)) % pairs.length][1],
          ]);
          const isLasting = dates > 1 ? meanCorrelation(others).mean / mean > 0.7 : strength < 0.98;
          if (!isLasting) best = { strength, span };
        });
        const { span } = best;
        const early = sample.filter(({ row, knownRow }) => span && row + span[1] > knownRow);
        return 2 * early.length > sample.length ? span : undefined;
      }),
    );
  });
}

/** Follows "is", as in `is the return of the next 5 rows`. */
export function describeSpan([from, to]: Span): string {
  if (from === 1) return to === 1 ? "the next row's return" : `the return of about the next ${to} rows`;
  return from === to ? `the return ${to} rows later` : `the return from about ${from} to ${to} rows later`;
}
