import { counted } from "../text.ts";
import { DAY } from "./panel.ts";
import type { PanelSummary } from "./panel-summary.ts";

/** How old the panel's last row was when a run finished. Ages are in calendar days, by UTC dates. */
export interface Freshness {
  lastRow: string;
  ageDays: number;
  maxAgeDays: number;
  isStale: boolean;
}

/** A weekend with a holiday on each side, and a file that comes the next morning. */
export const DAYS_OF_GRACE = 5;

export const ageInDays = (date: string, now: number): number =>
  Math.floor(now / DAY) - Date.parse(date.slice(0, 10)) / DAY;

/** A week's or a month's row may be dated by its start, and stands until the next has ended. */
function usualMaxAge({ rowsPerYear }: PanelSummary): number {
  const days = 365.25 / rowsPerYear;
  return DAYS_OF_GRACE + (days < 3 ? 0 : 2 * Math.ceil(days));
}

export function freshnessOf(panel: PanelSummary, maxAge: number | "auto", now: number): Freshness {
  const [ageDays, maxAgeDays] = [ageInDays(panel.last, now), maxAge === "auto" ? usualMaxAge(panel) : maxAge];
  return { lastRow: panel.last, ageDays, maxAgeDays, isStale: ageDays > maxAgeDays };
}

export const describeStale = ({ lastRow, ageDays, maxAgeDays }: Freshness): string =>
  `The data is stale: its last row, ${lastRow}, is ${counted(ageDays, "day")} old, and --max-age allows ${maxAgeDays}. ` +
  "Check what updates the panel or, if the market was closed, raise --max-age (maxAge).";
