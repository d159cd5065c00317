// A chunk holds the distinct snapshots of side values that its rows use, and which of them each row uses.

import { LatestValues } from "../input/side-files/latest-values.ts";
import type { Caps, Characteristics } from "../input/side-files/lined-up.ts";
import { allocateIndexes, type Indexes, scoped } from "../linalg/arena.ts";
import { packIndexes } from "../linalg/codes.ts";
import { Dense } from "../linalg/dense.ts";
import { pick } from "../linalg/elements.ts";
import { placesInRows } from "../linalg/ordering.ts";
import { RECENT_ROWS } from "../models/universe.ts";
import { hasValue, type Panel } from "../panel/panel.ts";

/** The snapshots that some rows use, and each row's position among them. */
export function usedBy(ofRow: Int32Array): [used: Int32Array, positions: Float64Array] {
  const used = Int32Array.from(new Set(ofRow));
  return [used, Float64Array.from(ofRow, (snapshot) => used.indexOf(snapshot))];
}

/** `snapshots × assets`. */
export function cutCaps({ series }: Caps, assets: number[], used: Int32Array): Float64Array {
  const width = assets.length;
  const caps = new Float64Array(used.length * width).fill(NaN);
  for (let column = 0; column < width; column++) {
    const { first, values } = series[assets[column]];
    const last = values.length - 1;
    for (let s = 0; s < used.length; s++) {
      const offset = Math.min(used[s] - first, last);
      if (offset >= 0) caps[s * width + column] = values[offset];
    }
  }
  return caps;
}

type Places = Uint16Array | Uint32Array;

/**
 * Only the order of a characteristic matters, so it is sorted here and not by every task that reads it, and takes a
 * quarter of the space. This goes through the file's rows once for all chunks, if they are asked for in order.
 */
export class CharacteristicSorter {
  private readonly latest: LatestValues;
  /** By first row, while they take less memory than the file's values. */
  private readonly kept = new Map<number, Places>();
  private keptBytes = 0;
  private readonly source: Characteristics;
  private readonly panel: Panel;

  constructor(source: Characteristics, panel: Panel) {
    this.source = source;
    this.panel = panel;
    this.latest = new LatestValues(source);
  }

  /** `snapshots × fields × assets`, as `placesInRows` gives them. */
  cut(assets: number[], used: Int32Array, start: number, end: number): Places {
    const places = this.kept.get(start) ?? scoped(() => this.sort(assets, used, start, end));
    if (!this.kept.has(start) && this.keptBytes + places.byteLength <= this.source.records.bytes) {
      this.kept.set(start, places);
      this.keptBytes += places.byteLength;
    }
    return places;
  }

  private sort(assets: number[], used: Int32Array, start: number, end: number): Places {
    const { fields, ofRow } = this.source;
    const values = new Dense(fields.length, assets.length);
    const [rows, size] = [fields.map((_, field) => values.row(field)), values.values.length];
    const places = new (assets.length <= 2 ** 15 ? Uint16Array : Uint32Array)(used.length * size);
    let to = start;
    this.latest.each(used, (latest, s) => {
      const from = to;
      while (to < end && ofRow[to] === used[s]) to++;
      const sources = this.sourcesOf(assets, from, to);
      for (const [field, row] of rows.entries()) pick(latest.values, sources, field * latest.columns, row);
      packIndexes(placesInRows(values), places.subarray(s * size));
    });
    return places;
  }

  /** Where each asset is in `latest`. One that none of these rows can rank is a gap, which spares tasks a recount. */
  private sourcesOf(assets: number[], from: number, to: number): Indexes {
    const [sources, { series }, { positions }] = [allocateIndexes(assets.length), this.panel, this.source];
    for (let column = 0; column < assets.length; column++) {
      const asset = assets[column];
      const isRanked = positions[asset] >= 0 && hasValue(series[asset], from + 1 - RECENT_ROWS, to);
      sources[column] = isRanked ? positions[asset] : this.latest.gap;
    }
    return sources;
  }
}
