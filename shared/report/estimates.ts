import studentQuantile from "@stdlib/stats-base-dists-t-quantile";
import { type Columns, type RowOf, rowsOf } from "../columns.ts";
import type { icSummary } from "../tables/ic-summary.ts";
import { SIGNIFICANCE, signalTests } from "./summary.ts";

type IcSummaryRow = RowOf<typeof icSummary>;

/** A row of `ic_summary`, with the 95% interval of its mean and what is left of its p-value among all the tests. */
export interface IcEstimate extends IcSummaryRow {
  low: number;
  high: number;
  adjustedP: number;
  isSignificant: boolean;
}

/** The rows that have a mean. An interval excludes zero just when the row's own p is under 5%. */
export function estimatesOf(icSummary: Columns = {}): IcEstimate[] {
  const adjusted = new Map(signalTests(icSummary).map((test) => [`${test.horizon} ${test.signal}`, test.adjustedP]));
  const rows = rowsOf<IcSummaryRow>(icSummary).filter(({ mean }) => Number.isFinite(mean));
  const critical = new Map([...new Set(rows.map(({ df }) => df))].map((df) => [df, studentQuantile(0.975, df)]));
  return rows.map((row) => {
    const half = ((critical.get(row.df) ?? NaN) * row.mean) / row.t;
    const adjustedP = adjusted.get(`${row.horizon} ${row.signal}`) ?? NaN;
    return { ...row, low: row.mean - half, high: row.mean + half, adjustedP, isSignificant: adjustedP < SIGNIFICANCE };
  });
}

/** At most `most` signals to chart, in their own order: those significant or not minor, the strongest by preference. */
export function featuredSignals(estimates: IcEstimate[], isMinor: (signal: string) => boolean, most: number): string[] {
  const candidates = estimates.filter(({ signal, isSignificant }) => isSignificant || !isMinor(signal));
  const namesOf = (rows: IcEstimate[]): string[] => [...new Set(rows.map(({ signal }) => signal))];
  const weakness = ({ p }: IcEstimate): number => (Number.isNaN(p) ? 1 : p);
  const chosen = namesOf(candidates.toSorted((a, b) => weakness(a) - weakness(b))).slice(0, most);
  return namesOf(candidates).filter((signal) => chosen.includes(signal));
}
