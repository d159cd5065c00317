import { type Data, DataType, type RecordBatch, type Schema, util, type Vector } from "apache-arrow";
import type { FileColumn, Frame } from "./frame.ts";
import { type Cell, type Target, type TypedColumn, typedBatch } from "./typed-batch.ts";

function kindOf(type: DataType): FileColumn["kind"] {
  if (DataType.isDate(type) || DataType.isTimestamp(type)) return "time";
  if (DataType.isUtf8(type) || DataType.isLargeUtf8(type) || DataType.isUtf8View(type)) return "text";
  if (DataType.isFixedSizeBinary(type)) return "text";
  if (DataType.isDecimal(type)) return [32, 64, 128, 256].includes(type.bitWidth) ? "number" : "other";
  if (DataType.isFloat(type) || DataType.isNull(type)) return "number";
  return DataType.isInt(type) ? "integer" : "other";
}

export function columnsOf({ fields }: Schema): TypedColumn[] {
  return fields.map((field) => {
    const type = DataType.isDictionary(field.type) ? field.type.dictionary : field.type;
    const isPeriod = field.metadata.get("ARROW:extension:name") === "pandas.period";
    const period = isPeriod ? `${JSON.parse(field.metadata.get("ARROW:extension:metadata") ?? "{}").freq}` : undefined;
    return { name: field.name.trim(), kind: period ? "time" : kindOf(type), zone: type.timezone ?? undefined, period };
  });
}

/** A decimal is a little-endian integer in 32-bit words, and a scale. */
function cellOf(vector: Vector, row: number): Cell {
  const cell = vector.get(row);
  if (cell === null || !DataType.isDecimal(vector.type)) return cell;
  const whole = Array.from<number>(cell).reduceRight((high, word) => (high << 32n) | BigInt(word), 0n);
  return Number(BigInt.asIntN(vector.type.bitWidth, whole)) / Number(`1e${vector.type.scale}`);
}

/** Batches share their dictionaries, so each is converted once. */
type Converted = Map<Vector, Float64Array>;

function decodeColumn(vector: Vector, { output, convert }: Target, converted: Converted): void {
  const data: Data = vector.data[0];
  const { values, dictionary, nullCount, nullBitmap, offset } = data;
  // Arrow's own `getValid` looks at the column's type on every call.
  const isValid = (row: number): boolean =>
    nullCount === 0 || util.getBool(null, row, nullBitmap[(offset + row) >> 3], (offset + row) & 7);
  const isFloat = values instanceof Float64Array || values instanceof Float32Array;
  if ((isFloat || dictionary) && values.length < output.length) throw new Error("a column is cut off");
  if (isFloat && output instanceof Float64Array) {
    output.set(values.subarray(0, output.length));
    for (let row = 0; nullCount > 0 && row < output.length; row++) if (!isValid(row)) output[row] = NaN;
  } else if (dictionary) {
    const entries =
      converted.get(dictionary) ?? new Float64Array(dictionary.length).map((_, at) => convert(cellOf(dictionary, at)));
    converted.set(dictionary, entries);
    for (let row = 0; row < output.length; row++) {
      const entry = isValid(row) ? entries[Number(values[row])] : convert(null);
      if (entry === undefined) throw new Error("an index is outside its dictionary");
      output[row] = entry;
    }
  } else {
    for (let row = 0; row < output.length; row++) output[row] = convert(cellOf(vector, row));
  }
}

/** Values are copied, so the batches are never changed. */
export function arrowFrame(schema: Schema, batches: Iterable<RecordBatch>, length: number): Frame {
  const columns = columnsOf(schema);
  const scan: Frame["scan"] = async (selection, emit) => {
    const converted = columns.map((): Converted => new Map());
    for (const batch of batches) {
      if (batch.numRows === 0) continue;
      const decode = (column: number, target: Target) =>
        decodeColumn(batch.getChildAt(column) as Vector, target, converted[column]);
      emit(await typedBatch(selection, columns, batch.numRows, decode));
    }
  };
  return { format: "Arrow", columns, length, scan };
}
