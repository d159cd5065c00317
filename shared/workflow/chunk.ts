import { scoped } from "../linalg/arena.js";
import { Dense } from "../linalg/dense.js";
import { canonical, filled } from "../linalg/elements.js";
import { RECENT_ROWS } from "../models/universe.js";
import type { Inputs } from "../panel/inputs.js";
import { type Series, within } from "../panel/panel.js";
import { cutCaps, cutCharacteristics, usedBy } from "./chunk-snapshots.js";
import type { Piece } from "./piece.js";

/** Consecutive rows of the inputs. It names its own assets, so it does not change when another lists or leaves. */
export type Chunk = Piece<{ assets: string[]; breakpoints?: string[]; characteristics?: string[] }>;

function hasValue({ first, values }: Series, start: number, end: number): boolean {
  for (let i = Math.max(0, start - first); i < Math.min(values.length, end - first); i++) {
    if (!Number.isNaN(values[i])) return true;
  }
  return false;
}

/** `rows × series`. */
function cutReturns(series: Series[], start: number, end: number): Float64Array {
  const rows = end - start;
  const byAsset = new Dense(series.length, rows, filled(series.length * rows, NaN));
  for (let column = 0; column < series.length; column++) {
    const { first, values } = within(series[column], start, end);
    byAsset.values.set(values, column * rows + first);
  }
  // NaN has many bit patterns and zero has two; one of each keeps a chunk's name the same for the same data.
  return canonical(byAsset.transpose().values, byAsset.values).slice();
}

export function cutChunk(inputs: Inputs, start: number, end: number): Chunk {
  const { panel, reference, breakpointAssets } = inputs;
  // An asset stays in the universe for a few rows after its last value, and needs its cap on them.
  const alive: number[] = [];
  for (let asset = 0; asset < panel.series.length; asset++) {
    if (hasValue(panel.series[asset], start - RECENT_ROWS, end)) alive.push(asset);
  }
  const series = alive.map((asset) => panel.series[asset]);
  const returns = scoped(() => cutReturns(series, start, end));
  const assets = alive.map((asset) => panel.assets[asset]);
  const chunk: Chunk = { header: { assets }, arrays: { times: panel.times.subarray(start, end), returns } };
  if (breakpointAssets) chunk.header.breakpoints = assets.filter((asset) => breakpointAssets.has(asset));
  if (reference) {
    const count = reference.names.length;
    const at = (_: unknown, i: number): number => reference.returns[i % count][start + Math.floor(i / count)];
    chunk.arrays.reference = Float64Array.from({ length: (end - start) * count }, at);
  }
  for (const [side, cut] of [
    ["caps", cutCaps],
    ["characteristics", cutCharacteristics],
  ] as const) {
    const snapshots = inputs[side];
    if (!snapshots) continue;
    const [used, positions] = usedBy(snapshots.ofRow.subarray(start, end));
    chunk.arrays[side] = cut(snapshots, alive, used);
    chunk.arrays[`${side}OfRow`] = positions;
  }
  chunk.header.characteristics = inputs.characteristics?.fields;
  return chunk;
}
