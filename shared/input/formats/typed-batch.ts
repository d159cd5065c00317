import { uncleared } from "../../bytes.ts";
import { trimmed } from "../../panel/panel.ts";
import { periodEnds } from "./date-numbers.ts";
import type { ColumnSelection, DecodedRecords, FileColumn } from "./frame.ts";
import { wallClock } from "./zones.ts";

/** A cell as Parquet or Arrow stores it. A time is in milliseconds since 1970. */
export type Cell = string | number | bigint | null;

/** Where the cells of one column go, all of which must be set. A `Float64Array` may take a stored number without `convert`. */
export interface Target {
  output: Int32Array | Float64Array;
  convert(cell: Cell): number;
}

export interface TypedColumn extends FileColumn {
  /** Of a timestamp that is stored in UTC. */
  zone?: string;
  /** Of an integer that numbers pandas' periods: their frequency. */
  period?: string;
}

/** The selected columns in the order of the file, which is the order in which `typedBatch` asks for them. */
export function selectedColumns({ keys, values }: ColumnSelection): number[] {
  return [...keys.map(({ column }) => column), ...values].sort((a, b) => a - b);
}

/** Text of a fixed length comes as bytes, padded with zeros or spaces. */
const textOf = (cell: unknown): string =>
  cell instanceof Uint8Array
    ? Buffer.from(cell)
        .toString()
        .replace(/[\0 ]+$/, "")
    : String(cell);

/** Columns share buffers of so many values. The system takes back a freed buffer this large, and keeps small ones. */
const ROOM = 5 * 2 ** 20;

/** Builds a batch of a typed format one column at a time, so that a mostly empty column is soon let go. */
export async function typedBatch(
  selection: ColumnSelection,
  columns: TypedColumn[],
  length: number,
  decode: (column: number, target: Target) => void | Promise<void>,
): Promise<DecodedRecords> {
  const { keys, values, numbers } = selection;
  const batch: DecodedRecords = { length, keys: [], values: [] };
  const slots = new Map(values.map((column, slot) => [column, slot]));
  let room = new Float64Array(0);
  for (const column of selectedColumns(selection)) {
    const { kind, zone, period } = columns[column];
    const slot = slots.get(column);
    if (slot === undefined) {
      const key = keys.findIndex((key) => key.column === column);
      const { dictionary, isDate } = keys[key];
      const endOf = period === undefined ? undefined : periodEnds(period, dictionary.location);
      const label = endOf
        ? (cell: number) => endOf(Number(cell))
        : isDate && kind === "time"
          ? wallClock(zone, dictionary.location)
          : textOf;
      const convert = (cell: Cell) => dictionary.code(cell === null || Number.isNaN(cell) ? "" : label(cell as number));
      batch.keys[key] = new Int32Array(length);
      await decode(column, { output: batch.keys[key], convert });
    } else {
      const convert = (cell: Cell) => (typeof cell === "string" ? numbers.read(cell, column) : Number(cell ?? NaN));
      if (room.length < length && !selection.allocate)
        room = new Float64Array(uncleared(8 * Math.max(length, Math.min(ROOM, length * values.length))).buffer);
      const output = selection.allocate?.(length) ?? room.subarray(0, length);
      await decode(column, { output, convert });
      batch.values[slot] = trimmed(output);
      if (batch.values[slot].values.buffer === room.buffer) room = room.subarray(length);
    }
  }
  return batch;
}
