// Side files, once they are lined up with the rows and assets of the panel.

import type { Vector } from "../../linalg/arena.ts";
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

/** A user's own signals. */
export interface Signals extends Snapshots {
  names: string[];
  /** `snapshots × signals × assets`, for these assets of the panel. It needs a scope. */
  read(snapshots: Int32Array, assets: number[]): Vector;
}

/** Known factors on the rows of the panel. */
export interface Reference {
  names: string[];
  /** `[factor][row]`; NaN where the file has no value. */
  returns: Float64Array[];
}
