import type { InputLog } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import type { Series } from "../../panel/panel.ts";
import type { NumberReader } from "./numbers.ts";

export interface FileColumn {
  name: string;
  /** Declared by the file, or for CSV what its first rows show. */
  kind: "time" | "text" | "integer" | "number" | "other";
}

/** A cell of a key column. A number is a wall-clock time; an empty cell is `""`. */
export type Label = string | number;

/** Numbers the distinct labels of a column, so that each is parsed once however often it occurs. */
export class Dictionary {
  readonly labels: Label[] = [];
  private readonly codes = new Map<Label, number>();
  private last = -1;
  readonly location: string;
  private readonly limit: "rows" | "assets";

  constructor(location: string, limit: "rows" | "assets") {
    this.location = location;
    this.limit = limit;
  }

  /** -1 for a label not yet seen. Files tend to repeat the last label or to cycle, and both skip the hashing. */
  find(label: Label): number {
    const { labels, last } = this;
    if (last >= 0 && labels[last] === label) return last;
    this.last = last + 1 < labels.length && labels[last + 1] === label ? last + 1 : (this.codes.get(label) ?? -1);
    return this.last;
  }

  code(label: Label): number {
    if (this.find(label) >= 0) return this.last;
    checkLimit(this.location, this.limit, this.labels.length + 1);
    // V8 keeps a substring of 13 characters or more as a view, which would hold the whole file in memory.
    const own = typeof label === "string" && label.length > 12 ? structuredClone(label) : label;
    this.last = this.labels.push(own) - 1;
    this.codes.set(own, this.last);
    return this.last;
  }
}

export interface KeyColumn {
  column: number;
  dictionary: Dictionary;
  /** Whether it holds dates or, if they are split over columns, their first part. */
  isDate?: boolean;
  isAsset?: boolean;
}

/** The columns to decode. */
export interface ColumnSelection {
  keys: KeyColumn[];
  values: number[];
  /** For values that are stored as text. */
  numbers: NumberReader;
  /** Memory for a batch of one column, if the receiver has some. It need not be cleared. */
  allocate?(length: number): Float64Array;
}

/** Consecutive records of the selected columns. The receiver owns the arrays. */
export interface DecodedRecords {
  length: number;
  /** Codes in each key's dictionary. */
  keys: Int32Array[];
  values: Series[];
}

/** A table in any format, of which only the column names have been decoded so far. */
export interface Frame {
  format: string;
  columns: FileColumn[];
  /** The number of records, if the file declares it. */
  length?: number;
  scan(selection: ColumnSelection, emit: (batch: DecodedRecords) => void, log: InputLog): Promise<void>;
}
