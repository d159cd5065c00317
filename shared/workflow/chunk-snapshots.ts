// A chunk holds the distinct snapshots of side values that its rows use, and which of them each row uses.
import { scoped } from "../linalg/arena.js";
import { Dense } from "../linalg/dense.js";
import { filled } from "../linalg/elements.js";
import { placesInRows } from "../linalg/ordering.js";
import type { Snapshots } from "../panel/inputs.js";
import type { Series } from "../panel/panel.js";

/** `snapshots × assets` of one field. */
function valuesOf(field: Series[], assets: number[], used: Int32Array): Dense {
  const width = assets.length;
  const out = new Dense(used.length, width, filled(used.length * width, NaN));
  const { values } = out;
  for (let column = 0; column < width; column++) {
    const { first, values: known } = field[assets[column]];
    const last = known.length - 1;
    for (let s = 0; s < used.length; s++) {
      const offset = Math.min(used[s] - first, last);
      if (offset >= 0) values[s * width + column] = known[offset];
    }
  }
  return out;
}

/** The snapshots that some rows use, and each row's position among them. */
export function usedBy(ofRow: Int32Array): [used: Int32Array, positions: Float64Array] {
  const used = Int32Array.from(new Set(ofRow));
  return [used, Float64Array.from(ofRow, (snapshot) => used.indexOf(snapshot))];
}

/** `snapshots × assets`. */
export function cutCaps({ series }: Snapshots, assets: number[], used: Int32Array): Float64Array {
  return scoped(() => valuesOf(series[0], assets, used).values.slice());
}

/**
 * `fields × snapshots × assets`. Only the order of a characteristic matters, so it is sorted here and not by every task
 * that reads it, and takes a quarter of the space.
 */
export function cutCharacteristics(
  { series }: Snapshots,
  assets: number[],
  used: Int32Array,
): Uint16Array | Uint32Array {
  const size = used.length * assets.length;
  const places = new (assets.length < 2 ** 16 ? Uint16Array : Uint32Array)(series.length * size);
  for (const [index, field] of series.entries())
    scoped(() => places.set(placesInRows(valuesOf(field, assets, used)), index * size));
  return places;
}
