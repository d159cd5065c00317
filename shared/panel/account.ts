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
  /** The first 500 dates, assets or codes, and all assets that no fold used. */
  examples: string[];
}

/** Whether something took no part. The other kinds say that a side file has no word on it, or how it was read. */
export const isLeftOut = ({ kind }: Omission): boolean =>
  !["uncovered_assets", "uncovered_rows", "merged_names"].includes(kind);

/** What went in. It is copied into the manifest. */
export interface Account {
  sources: Source[];
  omissions: Omission[];
  /** Whole sentences about values that look wrong and were left as they are. */
  warnings: string[];
}
