import type { StoredArrays } from "../encoding/stored-arrays.ts";
import type { Inputs } from "../input/inputs.ts";
import type { Signals } from "../input/side-files/lined-up.ts";
import { allocate, scoped, vectorOf } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { canonical, filled } from "../linalg/elements.ts";
import { RECENT_ROWS } from "../models/universe.ts";
import { hasValue, type Panel, type Series } from "../panel/panel.ts";
import { CharacteristicSorter, cutCaps, usedBy } from "./chunk-snapshots.ts";

/** Consecutive rows of the inputs. It names its own assets, so it does not change when another lists or leaves. */
export type Chunk = StoredArrays<{ assets: string[]; breakpoints?: string[]; characteristics?: string[] }>;

/** NaN has many bit patterns, which differ between processors, and zero has two. One of each gives the same data one name. */
const withOneSpelling = (values: Float64Array): Float64Array =>
  scoped(() => canonical(vectorOf(values), allocate(values.length)).slice());

/** `rows × series`. */
function cutReturns(series: Series[], start: number, end: number): Float64Array {
  const rows = end - start;
  const byAsset = filled(series.length * rows, NaN);
  // A view of each series would take longer to make than its few rows take to copy.
  for (let column = 0; column < series.length; column++) {
    const { first, values } = series[column];
    const [stop, offset] = [Math.min(end - first, values.length), column * rows + first - start];
    for (let at = Math.max(0, start - first); at < stop; at++) byAsset[offset + at] = values[at];
  }
  return canonical(new Dense(series.length, rows, byAsset).transpose().values, byAsset).slice();
}

/** An asset stays in the universe for a few rows after its last value, and needs its side values on them. */
function assetsIn({ series }: Panel, start: number, end: number): number[] {
  const assets: number[] = [];
  for (let asset = 0; asset < series.length; asset++)
    if (hasValue(series[asset], start - RECENT_ROWS, end)) assets.push(asset);
  return assets;
}

/** A user's signals on the rows that one task predicts on. They are a chunk apart, since no window reads them. */
export function cutSignals(signals: Signals, panel: Panel, start: number, end: number): Chunk {
  const alive = assetsIn(panel, start, end);
  const [used, signalsOfRow] = usedBy(signals.ofRow.subarray(start, end));
  const values = scoped(() => {
    const read = signals.read(used, alive);
    return canonical(read, read).slice();
  });
  return { header: { assets: alive.map((asset) => panel.assets[asset]) }, arrays: { signals: values, signalsOfRow } };
}

function cutChunk(inputs: Inputs, start: number, end: number, sorter?: CharacteristicSorter): Chunk {
  const { panel, reference, breakpointAssets, caps, characteristics } = inputs;
  const alive = assetsIn(panel, start, end);
  const series = alive.map((asset) => panel.series[asset]);
  const returns = scoped(() => cutReturns(series, start, end));
  const assets = alive.map((asset) => panel.assets[asset]);
  const chunk: Chunk = { header: { assets }, arrays: { times: panel.times.subarray(start, end), returns } };
  if (breakpointAssets) chunk.header.breakpoints = assets.filter((asset) => breakpointAssets.has(asset));
  if (reference) {
    const count = reference.names.length;
    const at = (_: unknown, i: number): number => reference.returns[i % count][start + Math.floor(i / count)];
    chunk.arrays.reference = withOneSpelling(Float64Array.from({ length: (end - start) * count }, at));
  }
  if (caps) {
    const [used, positions] = usedBy(caps.ofRow.subarray(start, end));
    chunk.arrays.caps = withOneSpelling(cutCaps(caps, alive, used));
    chunk.arrays.capsOfRow = positions;
  }
  if (characteristics && sorter) {
    const [used, positions] = usedBy(characteristics.ofRow.subarray(start, end));
    chunk.header.characteristics = characteristics.fields;
    chunk.arrays.characteristics = sorter.cut(alive, used, start, end);
    chunk.arrays.characteristicsOfRow = positions;
  }
  return chunk;
}

/** Chunks are cut once for their names and again to be stored, but for those with the first so many bytes of returns. */
const KEPT_BYTES = 2 ** 24;

/** Gives the chunks of so many rows each, by number. It is fastest when they are asked for in order. */
export function chunkCutter(inputs: Inputs, rows: number): (index: number) => Chunk {
  const { panel, characteristics } = inputs;
  const sorter = characteristics && new CharacteristicSorter(characteristics, panel);
  const kept: Chunk[] = [];
  let bytes = 0;
  return (index) => {
    if (kept[index]) return kept[index];
    const chunk = cutChunk(inputs, index * rows, Math.min(panel.times.length, (index + 1) * rows), sorter);
    bytes += chunk.arrays.returns.byteLength;
    if (bytes <= KEPT_BYTES) kept[index] = chunk;
    return chunk;
  };
}
