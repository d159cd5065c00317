import type { Indexes, Vector } from "../linalg/arena.ts";
import type { Dense } from "../linalg/dense.ts";

/** Gives the places of a block's assets in the order of each field, as `placesInRows` does: `fields × assets`. */
export type Snapshot = () => Indexes;

export interface BlockCharacteristics {
  fields: string[];
  /** As known at the close of each row. Rows may share one. */
  ofRow: Snapshot[];
}

/** The consecutive rows of the panel that one task reads. Rows and assets are numbered within the block. */
export interface Block {
  times: Float64Array;
  /** Ascending ids of the assets with a value in or near these rows. */
  assets: string[];
  /** `rows × assets`; NaN is a gap. */
  returns: Vector;
  /** As known at the close of each row; NaN where none is. */
  caps?: Vector[];
  characteristics?: BlockCharacteristics;
  /** The user's own, signals by assets, as known at the close of a row on which the task predicts. */
  signals?(row: number): Dense;
  /** `rows × reference factors`. */
  reference?: Float64Array;
  /** 1 for each asset that sets the size floor. */
  breakpoints?: Vector;
}
