import type { Panel, Series } from "./panel.ts";
import type { Records } from "./records.ts";

/** Values by asset that change now and then. A snapshot is a row of their file. */
interface Snapshots {
  /** For each row of the panel, the last snapshot known at that row's close; -1 before the first. */
  ofRow: Int32Array;
}

export interface Caps extends Snapshots {
  /** For each asset of the panel, by snapshot. A gap holds the value before it, as does all after the end. */
  series: Series[];
}

export interface Characteristics extends Snapshots {
  fields: string[];
  records: Records;
  /** Of each asset of the panel among those of the records, or -1. */
  positions: number[];
}

/** Known factors on the rows of the panel. */
export interface Reference {
  names: string[];
  /** `[factor][row]`; NaN where the file has no value. */
  returns: Float64Array[];
}

/** One input option, such as `panel` or `caps`, and what was read for it. */
export interface Source {
  option: string;
  location: string;
  files: number;
  bytes: number;
  /** Of the content alone, such as `sha256:9f2c…`. */
  digest: string;
  /** How it was understood, as a phrase: `long CSV; dates in "date", assets in "ticker", values in "ret"`. */
  reading: string;
}

/** Something that was in an input and takes no part in the run. */
export interface Omission {
  option: string;
  /** A stable name for programs, such as `stray_rows`. */
  kind: string;
  count: number;
  /** A phrase that holds the count: `3 stray rows, with under 50% of the usual number of values`. */
  description: string;
  /** The first few dates, assets or codes. */
  examples: string[];
}

/** What went in. It is copied into the manifest. */
export interface Account {
  sources: Source[];
  omissions: Omission[];
  /** Whole sentences about values that look wrong and were left as they are. */
  warnings: string[];
}

/** Everything that a job reads, checked and lined up with the panel. */
export interface Inputs {
  /** Final simple returns: cut to `from` and `to`, without stray rows or empty assets, less the risk-free rate. */
  panel: Panel;
  /** The assets of the file that have no return. */
  emptyAssets?: string[];
  caps?: Caps;
  /** Raw values, with the reporting lag already applied to `ofRow`. */
  characteristics?: Characteristics;
  reference?: Reference;
  /** Asset to label. */
  groups?: Map<string, string>;
  breakpointAssets?: Set<string>;
  account: Account;
}

/** The options of a job that say what to read and how. */
export interface InputOptions {
  panel: string;
  values: "returns" | "percent" | "log" | "prices";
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
}
