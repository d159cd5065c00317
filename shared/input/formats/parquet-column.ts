import type { ColumnMetaData, ParquetType, SchemaElement } from "hyparquet";
import { allocateIndexes, type Indexes, indexesOf, scoped, vectorOf } from "../../linalg/arena.ts";
import { largestCode, lookUp, unpackRuns } from "../../linalg/codes.ts";
import { filled, pick, place, support } from "../../linalg/elements.ts";
import { distinctSlices } from "../../linalg/slices.ts";
import { decompressorOf } from "./codecs.ts";
import { decodeValues, ENCODINGS, readPage, ThriftReader } from "./parquet-pages.ts";
import type { Cell, Target } from "./typed-batch.ts";

type Cells = Target["output"];

/** Parquet's mix of runs and packed bits, which holds null flags and dictionary indices. */
function readRuns(bytes: Uint8Array, width: number, count: number): Indexes {
  if (!(width <= 25)) throw new Error("a dictionary is too large");
  const codes = width === 0 ? allocateIndexes(count).fill(0) : unpackRuns(bytes, width, count);
  if (!codes) throw new Error("a page is cut off");
  return codes;
}

/** The places of the cells that have a value. Undefined if all have, which writers store as one run of ones. */
function placesOf(flags: Uint8Array, count: number): Int32Array | undefined {
  const reader = new ThriftReader(flags);
  if (reader.varint() === 2 * count && flags[reader.at] === 1) return undefined;
  return scoped(() => support(vectorOf(readRuns(flags, 1, count))).slice());
}

function gather(dictionary: Cells, indices: Indexes): Cells {
  if (largestCode(indices) >= dictionary.length) throw new Error("an index is outside its dictionary");
  return dictionary instanceof Int32Array
    ? lookUp(indexesOf(dictionary), indices)
    : pick(vectorOf(dictionary), indices);
}

/** The bytes of a cell in a plain page, by type. With 0, each follows its length. */
const WIDTHS: Partial<Record<ParquetType, number>> = {
  INT32: 4,
  FLOAT: 4,
  INT64: 8,
  DOUBLE: 8,
  INT96: 12,
  BYTE_ARRAY: 0,
};

/** Decodes a flat column of one row group into a typed array, converting each distinct key once. */
export async function decodeColumn(
  location: string,
  bytes: Uint8Array,
  { codec }: ColumnMetaData,
  element: SchemaElement,
  target: Target,
): Promise<void> {
  const areKeys = target.output instanceof Int32Array;
  const blank = (count: number): Cells => new (areKeys ? Int32Array : Float64Array)(count);
  const width = element.type === "FIXED_LEN_BYTE_ARRAY" ? element.type_length : element.type && WIDTHS[element.type];

  const convert = async (out: Cells, values: Uint8Array, encoding: number): Promise<Cells> => {
    const count = out.length;
    if (encoding === ENCODINGS.plain && !areKeys && element.type === "DOUBLE" && values.length === 8 * count)
      new Uint8Array(out.buffer, out.byteOffset).set(values);
    else if (count > 0) {
      const cells = await decodeValues({ count, encoding, values }, element);
      if (!areKeys && (cells instanceof Float64Array || cells instanceof Float32Array)) out.set(cells);
      else for (let i = 0; i < count; i++) out[i] = target.convert(cells[i] as Cell);
    }
    return out;
  };

  const [reader, decompress] = [new ThriftReader(bytes), await decompressorOf(codec)];
  const isNullable = element.repetition_type === "OPTIONAL";
  let dictionary = blank(0);
  for (let row = 0; row < target.output.length;) {
    const { isDictionary, count, encoding, flags, values } = readPage(reader, decompress, isNullable, location);
    const limit = isDictionary ? values.length : target.output.length - row;
    if (!(count >= 0 && count <= limit) || encoding === ENCODINGS.runs) throw new Error("a page is malformed");
    if (isDictionary) {
      dictionary = await convert(blank(count), values, encoding);
      continue;
    }
    const output = target.output.subarray(row, row + count);
    row += count;
    const places = isNullable ? placesOf(flags, count) : undefined;
    const cells = output.subarray(0, places?.length);
    if (encoding === ENCODINGS.plain && cells.length > values.length) throw new Error("a page is cut off");
    if (cells.length > 0 && (encoding === ENCODINGS.dictionary || encoding === ENCODINGS.oldDictionary))
      scoped(() => cells.set(gather(dictionary, readRuns(values.subarray(1), values[0], cells.length))));
    else if (cells.length > 0 && encoding === ENCODINGS.plain && areKeys && width !== undefined) {
      // A column of keys repeats its cells, and converting one takes far longer than comparing it.
      const distinct = distinctSlices(values, width, cells);
      if (!distinct) throw new Error("a page is cut off");
      const table = await convert(blank(distinct.count), distinct.bytes, encoding);
      scoped(() => cells.set(gather(table, indexesOf(cells))));
    } else await convert(cells, values, encoding);
    if (places && places.length < count)
      scoped(() => output.set(place(vectorOf(cells), indexesOf(places), filled(count, target.convert(null)))));
  }
}
