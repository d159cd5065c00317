import { allocate, indexesOf, part, scoped, vectorOf } from "../../linalg/arena.ts";
import { Dense } from "../../linalg/dense.ts";
import { pick } from "../../linalg/elements.ts";
import type { Characteristics, Signals } from "./lined-up.ts";

/** Each asset's last value of each field, as of any row of their file. Ascending rows take one pass over it in all. */
export class LatestValues {
  /** The column that is always a gap, after those of the file's assets. */
  readonly gap: number;
  private readonly values: Float64Array;
  /** How many rows of the file are in `values`. */
  private taken = 0;
  private readonly source: Characteristics;

  constructor(source: Characteristics) {
    this.source = source;
    this.gap = source.records.assets.length;
    this.values = new Float64Array(source.fields.length * (this.gap + 1)).fill(NaN);
  }

  /** Visits the values, fields by columns, as of each of these ascending snapshots. Each visit has its own scope. */
  each(snapshots: Int32Array, visit: (latest: Dense, at: number) => void): void {
    const { fields, records, ofRow } = this.source;
    if (snapshots[0] + 1 < this.taken) {
      this.values.fill(NaN);
      this.taken = 0;
    }
    const latest = new Dense(fields.length, this.gap + 1, vectorOf(this.values));
    snapshots.forEach((snapshot, at) => {
      while (this.taken <= snapshot) records.update(this.taken++, latest);
      scoped(() => visit(latest, at));
    });
    this.values.set(latest.values);
    // No row of the panel uses the file's later rows, but `update` is what refuses an infinite value.
    if (snapshots.at(-1) === ofRow.at(-1))
      for (let row = this.taken; row < records.times.length; row++) records.update(row, latest);
  }
}

/** The fields as signals. A value stands until the asset's next one. */
export function asSignals(source: Characteristics): Signals {
  const { fields: names, ofRow, positions } = source;
  const latest = new LatestValues(source);
  const read: Signals["read"] = (snapshots, assets) => {
    const out = allocate(snapshots.length * names.length * assets.length);
    const columns = indexesOf(assets.map((asset) => (positions[asset] < 0 ? latest.gap : positions[asset])));
    latest.each(snapshots, (values, at) => {
      for (let field = 0; field < names.length; field++)
        pick(values.row(field), columns, 0, part(out, (at * names.length + field) * assets.length, assets.length));
    });
    return out;
  };
  return { names, ofRow, read };
}
