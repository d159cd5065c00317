import { crc32 } from "node:zlib";
import type { ColumnMetaData, ParquetType, SchemaElement } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { decompressPage, readDataPage } from "hyparquet/src/datapage.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import type { ColumnDecoder, Encoding } from "hyparquet/src/types.js";
import { scoped } from "../../linalg/arena.js";
import { lookUp } from "../../linalg/codes.js";
import { distinctSlices } from "../../linalg/slices.js";
import { checkLimit } from "../limits.js";
import { DAY } from "../panel.js";
import { CODECS } from "./codecs.js";
import type { Column } from "./frame.js";
import type { Cell, Target } from "./typed-batch.js";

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
function readRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  if (!(width <= 25)) throw new Error("a dictionary is too large");
  const output = new Int32Array(count);
  const view = viewOf(bytes);
  const reader = { view, offset: 0 };
  const mask = (1 << width) - 1;
  for (let at = 0; at < count && width > 0; ) {
    const header = readVarInt(reader);
    const end = Math.min(count, at + (header >>> 1) * (header & 1 ? 8 : 1));
    let [offset, held, bits] = [reader.offset, 0, 0];
    if (header & 1) {
      // Whole groups of eight, one load for each value, while a load cannot run off the end.
      for (; at + 8 <= end && offset + width + 4 <= bytes.length; offset += width) {
        for (let bit = 0; bit < 8 * width; bit += width)
          output[at++] = (view.getUint32(offset + (bit >> 3), true) >>> (bit & 7)) & mask;
      }
      for (; at < end; at++, held >>>= width, bits -= width) {
        for (; bits < width; bits += 8) held |= bytes[offset++] << bits;
        output[at] = held & mask;
      }
    } else {
      for (; bits < width; bits += 8) held |= bytes[offset++] << bits;
      output.fill(held & mask, at, end);
      at = end;
    }
    if (offset > bytes.length) throw new Error("a page is cut off");
    reader.offset = offset;
  }
  return output;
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

function sum(flags: Int32Array): number {
  let total = 0;
  for (let i = 0; i < flags.length; i++) total += flags[i];
  return total;
}

/** How writers store the flags of a page without nulls. */
function isOneRunOfOnes(flags: Uint8Array, count: number): boolean {
  const reader = { view: viewOf(flags), offset: 0 };
  return flags.length > 0 && readVarInt(reader) === 2 * count && flags[reader.offset] === 1;
}

function gather(output: Target["output"], dictionary: Float64Array, indices: Int32Array): void {
  let isSound = true;
  if (output instanceof Int32Array) isSound = lookUp(dictionary, indices, output);
  else {
    for (let i = 0; i < indices.length && isSound; i++) {
      isSound = indices[i] < dictionary.length;
      output[i] = dictionary[indices[i]];
    }
  }
  if (!isSound) throw new Error("an index is outside its dictionary");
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

/** Moves the first `count` cells out to the rows that are present. */
function spread(output: Target["output"], present: Int32Array, count: number, blank: number): void {
  for (let row = present.length - 1; row >= count; row--) output[row] = present[row] ? output[--count] : blank;
}

/** Decodes the pages of a flat column straight into a typed array, converting each dictionary entry once. */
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
  const width = element.type && WIDTHS[element.type];
  // A column of keys repeats its cells, and converting one takes far longer than comparing it.
  const readKeys = (output: Int32Array, page: Uint8Array, count: number, width: number): void => {
    const distinct = count <= page.length ? distinctSlices(page, width, count) : undefined;
    if (!distinct) throw new Error("a page is cut off");
    gather(output, cellsOf(distinct.bytes, distinct.count, "PLAIN"), distinct.numbers);
  };

  const reader = { view: viewOf(bytes), offset: 0 };
  const isDoubles = element.type === "DOUBLE" && target.output instanceof Float64Array;
  const nullable = element.repetition_type === "OPTIONAL";
  let dictionary: Float64Array = new Float64Array(0);
  for (let row = 0; row < target.output.length; ) {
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
      dictionary = cellsOf(page, header.dictionary_page_header.num_values, "PLAIN");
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
    const present = nullable && !isOneRunOfOnes(flags, length) ? readRuns(flags, 1, length) : undefined;
    const count = present ? sum(present) : length;
    // The library would first copy doubles to a place that is a multiple of 8.
    if (encoding === "PLAIN" && isDoubles && page.length === 8 * count)
      new Uint8Array(output.buffer, output.byteOffset).set(page);
    else if (encoding === "PLAIN" && output instanceof Int32Array && width !== undefined)
      scoped(() => readKeys(output, page, count, width));
    else if (!encoding.endsWith("_DICTIONARY")) output.set(cellsOf(page, count, encoding));
    else if (count > 0) gather(output, dictionary, readRuns(page.subarray(1), page[0], count));
    if (present && count < length) spread(output, present, count, target.convert(null));
  }
}
