import type { Job } from "../job/schema.ts";
import { rowsPerYear } from "../panel/calendar.ts";

/** What a forecast is made with. Half-lives are in rows. */
export interface RiskSettings {
  /** The most statistical factors. The table has one more column, for the factor that all assets share equally. */
  factors: number;
  volatilityHalfLife: number;
  correlationHalfLife: number;
}

const DEFAULT_COLUMNS = 25;
const CORRELATION_OVER_VOLATILITY = 6;

/** How many exposure columns the table has. A narrow panel or a short window leaves the last ones null. */
export const riskColumns = ({ riskFactors }: Job): number => riskFactors ?? DEFAULT_COLUMNS;

/** Each default depends on the window alone. `times` are those of its rows. */
export function riskSettings(job: Job, times: Float64Array, assets: number): RiskSettings {
  // 42 rows of daily data and 12 of monthly: slower data needs fewer rows, but more time.
  const volatilityHalfLife = job.riskHalfLife ?? Math.max(2, Math.round(42 * (rowsPerYear(times) / 252) ** 0.41));
  const room = job.riskFactors ? Math.min(assets - 1, times.length / 2) : Math.min(assets / 2, times.length / 6);
  return {
    factors: Math.max(0, Math.min(riskColumns(job) - 1, Math.floor(room))),
    volatilityHalfLife,
    correlationHalfLife: job.riskCorrelationHalfLife ?? CORRELATION_OVER_VOLATILITY * volatilityHalfLife,
  };
}
