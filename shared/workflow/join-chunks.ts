import type { Values } from "../encoding/stored-arrays.ts";
import { allocate, type Indexes, indexesOf, part, scoped, type Vector, vectorOf } from "../linalg/arena.ts";
import { unpackIndexes } from "../linalg/codes.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, place, spreadIndexes } from "../linalg/elements.ts";
import type { Block } from "../models/block.ts";
import type { Chunk } from "./chunk.ts";

/** Writes rows of `columns.length` values into rows of `width`, with NaN in the other columns. */
function widen(values: Values, columns: Indexes, width: number, into: Vector): Vector {
  if (columns.length === width) into.set(values);
  else
    scoped(() => {
      const narrow = new Dense(values.length / columns.length, columns.length, vectorOf(values));
      filled(into.length, NaN, into);
      for (let row = 0; row < narrow.rows; row++) place(narrow.row(row), columns, part(into, row * width, width));
    });
  return into;
}

function concatenate(chunks: Chunk[], name: string): Float64Array {
  return Float64Array.from(chunks.flatMap(({ arrays }) => [...arrays[name]]));
}

/** For each row, what `read` makes of the snapshot that it uses. Rows that use the same one share the result. */
function bySnapshot<T>(chunks: Chunk[], side: string, read: (chunk: number, snapshot: number) => T): T[] {
  return chunks.flatMap(({ arrays }, chunk) => {
    const uses = arrays[`${side}OfRow`];
    const count = uses[uses.length - 1] + 1;
    const snapshots = Array.from({ length: count }, (_, snapshot) => read(chunk, snapshot));
    return Array.from(uses, (snapshot) => snapshots[snapshot]);
  });
}

const rowOf = (values: Values, row: number, length: number): Values =>
  values.subarray(row * length, (row + 1) * length);

/** The user's signals, if the chunks have any. They start at `firstDate`, the row of the task's first fold. */
export function joinSignals(chunks: Chunk[], { assets }: Block, firstDate: number): Block["signals"] {
  const { header, arrays } = chunks.find(({ arrays }) => arrays.signals) ?? {};
  if (!header || !arrays) return undefined;
  const { signals, signalsOfRow } = arrays;
  const index = new Map(assets.map((asset, column) => [asset, column]));
  const columns = indexesOf(header.assets.map((asset) => index.get(asset) ?? -1));
  const size = signals.length / new Set(signalsOfRow).size;
  const count = size / columns.length || 0;
  return (row) => {
    const values = rowOf(signals, signalsOfRow[row - firstDate], size);
    return new Dense(count, index.size, widen(values, columns, index.size, allocate(count * index.size)));
  };
}

/** Its returns are in the arena. It has no signals yet, since tasks that share it start on different rows. */
export function joinChunks(all: Chunk[]): Block {
  const chunks = all.filter(({ arrays }) => arrays.returns);
  const lists = chunks.map(({ header }) => header.assets);
  const assets = [
    ...new Set(lists.filter((list, c) => c === 0 || JSON.stringify(list) !== JSON.stringify(lists[c - 1])).flat()),
  ].sort();
  const index = new Map(assets.map((asset, column) => [asset, column]));
  const every = [...assets.keys()];
  const columns = lists.map((list) =>
    indexesOf(list.length === assets.length ? every : list.map((asset) => index.get(asset) ?? -1)),
  );
  const times = concatenate(chunks, "times");
  const returns = allocate(times.length * assets.length);
  let at = 0;
  chunks.forEach(({ arrays }, c) => {
    const size = arrays.times.length * assets.length;
    widen(arrays.returns, columns[c], assets.length, part(returns, at, size));
    at += size;
  });
  const block: Block = { times, assets, returns };
  if (chunks[0].arrays.reference) block.reference = concatenate(chunks, "reference");
  if (chunks[0].header.breakpoints) {
    const listed = new Set(chunks.flatMap(({ header }) => header.breakpoints));
    block.breakpoints = vectorOf(assets.map((asset) => Number(listed.has(asset))));
  }
  if (chunks[0].arrays.caps) {
    block.caps = bySnapshot(chunks, "caps", (c, snapshot) =>
      widen(
        rowOf(chunks[c].arrays.caps, snapshot, columns[c].length),
        columns[c],
        assets.length,
        allocate(assets.length),
      ),
    );
  }
  const fields = chunks[0].header.characteristics;
  if (fields) {
    const ofRow = bySnapshot(chunks, "characteristics", (c, snapshot) => () => {
      const places = unpackIndexes(
        rowOf(chunks[c].arrays.characteristics, snapshot, fields.length * columns[c].length),
      );
      return columns[c].length === assets.length
        ? places
        : spreadIndexes(places, columns[c], assets.length, fields.length);
    });
    block.characteristics = { fields, ofRow };
  }
  return block;
}
