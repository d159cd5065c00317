// Side files, once they are lined up with the rows and assets of the panel.

import type { Series } from "../../panel/panel.ts";
import type { Records } from "../layout/records.ts";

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

/** Signals to test as they are. */
export interface Signals extends Snapshots {
  /** By signal, then for each asset of the panel, by snapshot. */
  series: Series[][];
}

/** Known factors on the rows of the panel. */
export interface Reference {
  names: string[];
  /** `[factor][row]`; NaN where the file has no value. */
  returns: Float64Array[];
}
