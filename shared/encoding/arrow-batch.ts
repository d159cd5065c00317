import {
  Bool,
  type Data,
  DateDay,
  Field,
  Float64,
  Int32,
  makeData,
  RecordBatch,
  Schema,
  Struct,
  TimestampMillisecond,
  Utf8,
} from "apache-arrow";
import type { Column, ColumnType } from "../columns.ts";
import { indexesOf, scoped, vectorOf } from "../linalg/arena.ts";
import { sum } from "../linalg/elements.ts";
import { concatenateSlices } from "../linalg/slices.ts";
import { DAY } from "../panel/panel.ts";

function bitsWhere(values: Float64Array, test: (value: number) => boolean): Uint8Array {
  const bits = new Uint8Array((values.length + 7) >> 3);
  for (let i = 0; i < values.length; i++) if (test(values[i])) bits[i >> 3] |= 1 << (i & 7);
  return bits;
}

/** Whatever is not a finite number is null. */
function validity(values: Float64Array): { length: number; nullCount: number; nullBitmap?: Uint8Array } {
  const { length } = values;
  if (scoped(() => Number.isFinite(sum(vectorOf(values))))) return { length, nullCount: 0 };
  // A negative count is one that Arrow finds for itself.
  return { length, nullCount: -1, nullBitmap: bitsWhere(values, Number.isFinite) };
}

function textData(codes: Float64Array, texts: string[]): Data {
  const starts = new Int32Array(texts.length + 1);
  for (let code = 0; code < texts.length; code++) starts[code + 1] = starts[code] + Buffer.byteLength(texts[code]);
  return scoped(() => {
    const [picked, bounds] = [indexesOf(codes), indexesOf(starts)];
    const { offsets, bytes } = concatenateSlices(Buffer.from(texts.join("")), bounds, picked);
    return makeData({ type: new Utf8(), ...validity(codes), valueOffsets: offsets, data: bytes });
  });
}

function timeData(times: Float64Array, intraday: boolean): Data {
  const { length } = times;
  if (intraday) return makeData({ type: new TimestampMillisecond(), length, data: BigInt64Array.from(times, BigInt) });
  const data = new Int32Array(length);
  for (let i = 0; i < length; i++) data[i] = times[i] / DAY;
  return makeData({ type: new DateDay(), length, data });
}

/** Columns of numbers, as `Rows` holds them, in their Arrow types. A text column holds indexes into `texts`. */
export function arrowBatch(columns: Column[], arrays: Float64Array[], texts: string[], intraday: boolean): RecordBatch {
  const encoders: Record<ColumnType, (values: Float64Array) => Data> = {
    time: (values) => timeData(values, intraday),
    text: (values) => textData(values, texts),
    float: (values) => makeData({ type: new Float64(), ...validity(values), data: values }),
    int: (values) => makeData({ type: new Int32(), ...validity(values), data: new Int32Array(values) }),
    bool: (values) =>
      makeData({ type: new Bool(), ...validity(values), data: bitsWhere(values, (value) => value === 1) }),
  };
  const children = columns.map(({ type }, c) => encoders[type](arrays[c]));
  const fields = columns.map(({ name }, c) => new Field(name, children[c].type, true));
  return new RecordBatch(
    new Schema(fields),
    makeData({ type: new Struct(fields), length: arrays[0].length, children }),
  );
}
