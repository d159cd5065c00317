import { crc32 } from "node:zlib";
import type { ColumnMetaData, ParquetType, SchemaElement } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { decompressPage, readDataPage } from "hyparquet/src/datapage.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import type { ColumnDecoder, Encoding } from "hyparquet/src/types.js";
import { allocateIndexes, type Indexes, indexesOf, scoped, type Vector, vectorOf } from "../../linalg/arena.ts";
import { largestCode, lookUp, unpackRuns } from "../../linalg/codes.ts";
import { filled, pick, place, support } from "../../linalg/elements.ts";
import { distinctSlices } from "../../linalg/slices.ts";
import { checkLimit } from "../../panel/limits.ts";
import { DAY } from "../../panel/panel.ts";
import { CODECS } from "./codecs.ts";
import type { Column } from "./frame.ts";
import type { Cell, Target } from "./typed-batch.ts";

/** Times as milliseconds, where the library would make a `Date` of each. */
export const PARSERS = {
  ...DEFAULT_PARSERS,
  dateFromDays: (days: number) => days * DAY,
  timestampFromMilliseconds: Number,
  timestampFromMicroseconds: (micros: bigint) => Number(micros / 1000n),
  timestampFromNanoseconds: (nanos: bigint) => Number(nanos / 1_000_000n),
};

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/**
 * Parquet's mix of runs and packed bits, which holds null flags and dictionary indices. The library's decoder trusts
 * the length of a run, so that one damaged byte can keep it busy for minutes.
 */
function readRuns(bytes: Uint8Array, width: number, count: number): Indexes {
  if (!(width <= 25)) throw new Error("a dictionary is too large");
  const codes = width === 0 ? allocateIndexes(count).fill(0) : unpackRuns(bytes, width, count);
  if (!codes) throw new Error("a page is cut off");
  return codes;
}

/** Strings that each follow their length. */
function readTexts(page: Uint8Array, count: number, { convert }: Target): Float64Array {
  const [bytes, view] = [Buffer.from(page.buffer, page.byteOffset, page.length), viewOf(page)];
  const cells = new Float64Array(count);
  for (let i = 0, end = 0; i < count; i++) {
    const start = end + 4;
    end = start + view.getUint32(end, true);
    if (end > bytes.length) throw new Error("a page is cut off");
    cells[i] = convert(bytes.toString("utf8", start, end));
  }
  return cells;
}

/** How writers store the flags of a page without nulls. */
function isOneRunOfOnes(flags: Uint8Array, count: number): boolean {
  const reader = { view: viewOf(flags), offset: 0 };
  return flags.length > 0 && readVarInt(reader) === 2 * count && flags[reader.offset] === 1;
}

/** The converted entries of a dictionary, in the type of the output. */
const tableOf = (cells: Float64Array, { output }: Target): Indexes | Vector =>
  output instanceof Int32Array ? indexesOf(cells) : vectorOf(cells);

function gather(table: Indexes | Vector, indices: Indexes): Indexes | Vector {
  if (largestCode(indices) >= table.length) throw new Error("an index is outside its dictionary");
  return table instanceof Int32Array ? lookUp(table, indices) : pick(table, indices);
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

/** Decodes the pages of a flat column into a typed array, converting each dictionary entry once. It needs a scope. */
export function decodeColumn(
  location: string,
  bytes: Uint8Array,
  { codec }: ColumnMetaData,
  element: SchemaElement,
  kind: Column["kind"],
  target: Target,
): void {
  // With an empty schema path the library expects no null flags, which are read here.
  const decoder = { type: element.type, element, schemaPath: [], parsers: PARSERS } as unknown as ColumnDecoder;
  const isText = element.type === "BYTE_ARRAY" && kind === "text";
  const cellsOf = (page: Uint8Array, count: number, encoding: Encoding): Float64Array => {
    if (encoding === "RLE" || (encoding === "PLAIN" && count > page.length)) throw new Error("a page is malformed");
    if (count === 0) return new Float64Array(0);
    if (isText && encoding === "PLAIN") return readTexts(page, count, target);
    const header = {
      num_values: count,
      encoding,
      definition_level_encoding: encoding,
      repetition_level_encoding: encoding,
    };
    const { dataPage } = readDataPage(page, header, decoder);
    const cells = convert(dataPage, decoder);
    if (cells.length !== count) throw new Error("a page is cut off");
    if (target.output instanceof Float64Array) {
      if (cells instanceof Float64Array) return cells;
      if (cells instanceof Float32Array) return new Float64Array(cells);
    }
    const numbers = new Float64Array(cells.length);
    for (let i = 0; i < cells.length; i++) numbers[i] = target.convert(cells[i] as Cell);
    return numbers;
  };
  const width = element.type === "FIXED_LEN_BYTE_ARRAY" ? element.type_length : element.type && WIDTHS[element.type];
  const isDoubles = element.type === "DOUBLE" && target.output instanceof Float64Array;
  let dictionary = tableOf(new Float64Array(0), target);

  /** Fills `output` with the cells of a page that are not null. */
  const readCells = (output: Target["output"], page: Uint8Array, encoding: Encoding): void => {
    const count = output.length;
    if (count === 0) return;
    if (encoding.endsWith("_DICTIONARY")) output.set(gather(dictionary, readRuns(page.subarray(1), page[0], count)));
    // The library would first copy doubles to a place that is a multiple of 8.
    else if (encoding === "PLAIN" && isDoubles && page.length === 8 * count)
      new Uint8Array(output.buffer, output.byteOffset).set(page);
    else if (encoding === "PLAIN" && output instanceof Int32Array && width !== undefined) {
      // A column of keys repeats its cells, and converting one takes far longer than comparing it.
      const distinct = count <= page.length ? distinctSlices(page, width, count) : undefined;
      if (!distinct) throw new Error("a page is cut off");
      output.set(gather(tableOf(cellsOf(distinct.bytes, distinct.count, encoding), target), distinct.numbers));
    } else output.set(cellsOf(page, count, encoding));
  };

  const reader = { view: viewOf(bytes), offset: 0 };
  const nullable = element.repetition_type === "OPTIONAL";
  for (let row = 0; row < target.output.length;) {
    const header = parquetHeader(reader);
    const { data_page_header_v2: v2, compressed_page_size: size, uncompressed_page_size: fullSize, crc } = header;
    const stored = bytes.subarray(reader.offset, reader.offset + size);
    if (stored.length !== size) throw new Error("a page is cut off");
    if (crc !== undefined && crc32(stored) !== crc >>> 0) throw new Error("a page fails its checksum");
    checkLimit(location, "bytes in one Parquet page", fullSize);
    reader.offset += size;

    // The second version of a page keeps its null flags outside of what is compressed.
    const outside = v2?.definition_levels_byte_length ?? 0;
    let page = stored.subarray(outside);
    if (v2?.is_compressed !== false && fullSize > outside)
      page = decompressPage(page, fullSize - outside, codec, CODECS);
    if (header.dictionary_page_header) {
      dictionary = tableOf(cellsOf(page, header.dictionary_page_header.num_values, "PLAIN"), target);
      continue;
    }
    const { num_values: length = -1, encoding = "PLAIN" } = v2 ?? header.data_page_header ?? {};
    const output = target.output.subarray(row, row + length);
    if (output.length !== length) throw new Error("a page has more rows than its group");
    row += length;

    let flags = stored.subarray(0, outside);
    if (nullable && !v2) {
      const end = 4 + viewOf(page).getUint32(0, true);
      [flags, page] = [page.subarray(4, end), page.subarray(end)];
    }
    scoped(() => {
      const hasNulls = nullable && !isOneRunOfOnes(flags, length);
      const present = hasNulls ? support(vectorOf(readRuns(flags, 1, length))) : undefined;
      const cells = output.subarray(0, present?.length);
      readCells(cells, page, encoding);
      if (present && present.length < length)
        output.set(place(vectorOf(cells), present, filled(length, target.convert(null))));
    });
  }
}
