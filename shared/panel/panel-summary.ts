import { type RowName, rowNameOf, rowsPerYear } from "./calendar.ts";
import { formatTime } from "./panel.ts";

export interface PanelSummary {
  rows: number;
  assets: number;
  first: string;
  last: string;
  intraday: boolean;
  /** What one row is, where the dates prove it. */
  rowName: RowName;
  /** Annual figures use this. */
  rowsPerYear: number;
}

export function summarizePanel(times: Float64Array, intraday: boolean, assets: number): PanelSummary {
  const [first, last] = [0, times.length - 1].map((row) => formatTime(times[row], intraday));
  return {
    rows: times.length,
    assets,
    first,
    last,
    intraday,
    rowName: rowNameOf(times),
    rowsPerYear: rowsPerYear(times),
  };
}
