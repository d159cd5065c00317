/** The options of a job that say what to read and how. */
export interface InputOptions {
  panel: string;
  values: "returns" | "percent" | "log" | "gross" | "prices" | "levels";
  frequency?: "week" | "month";
  sheet?: string;
  dateColumn?: string;
  assetColumn?: string;
  valueColumn?: string;
  dateFormat?: string;
  minRowCoverage: number;
  /** `YYYY-MM-DD`, inclusive. */
  from?: string;
  to?: string;
  riskFree?: string;
  riskFreeUnit?: "decimal" | "percent";
  caps?: string;
  breakpointAssets?: string;
  reference?: string;
  groups?: string;
  characteristics?: string;
  /** Calendar days between a characteristic's date and the day on which it is known. */
  characteristicsLag?: number;
  signals?: string;
  signalsLag?: number;
}
