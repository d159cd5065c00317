// hyparquet checks no page's checksum or size, and trusts the length of a run of values: one damaged byte can keep it
// busy for minutes. So pages are checked here, and it is given only their values. Numbers are those of parquet.thrift.

import { crc32 } from "node:zlib";
import { type DecodedArray, type FileMetaData, parquetRead, type SchemaElement } from "hyparquet";
import { checkLimit } from "../../panel/limits.ts";
import { DAY } from "../../panel/panel.ts";
import type { Decompress } from "./codecs.ts";

export const ENCODINGS = { plain: 0, oldDictionary: 2, runs: 3, dictionary: 8 };

export interface ParquetPage {
  isDictionary: boolean;
  /** Of cells, nulls included. */
  count: number;
  encoding: number;
  /** Runs that say which cells have a value. Empty if the column can have no null. */
  flags: Uint8Array;
  values: Uint8Array;
}

/** By field number: integers, booleans as 0 or 1, and structs. */
type Struct = (number & Struct)[];

/** Reads Thrift's compact protocol, as far as the header of a page uses it. */
export class ThriftReader {
  at = 0;
  private readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  take(length: number): Uint8Array {
    if (!(length >= 0 && this.at + length <= this.bytes.length)) throw new Error("a page is cut off");
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Its lowest 32 bits. */
  varint(): number {
    const byte = this.bytes[this.at++];
    return byte > 127 ? (byte & 127) | (this.varint() << 7) : byte;
  }

  struct(): Struct {
    const [TRUE, FALSE, BINARY, STRUCT] = [1, 2, 8, 12];
    const signed = (zigzag: number): number => (zigzag >>> 1) ^ -(zigzag & 1);
    const fields: unknown[] = [];
    for (let id = 0, head = this.bytes[this.at++]; head > 0; head = this.bytes[this.at++]) {
      id = head > 15 ? id + (head >> 4) : signed(this.varint());
      const type = head & 15;
      if (type === BINARY) this.take(this.varint());
      else fields[id] = type === STRUCT ? this.struct() : type <= FALSE ? Number(type === TRUE) : signed(this.varint());
    }
    return fields as Struct;
  }
}

/** The next page of a flat column, checked and unpacked. */
export function readPage(
  reader: ThriftReader,
  decompress: Decompress,
  isNullable: boolean,
  location: string,
): ParquetPage {
  const [, , fullSize, size, checksum, v1, , dictionary, v2] = reader.struct();
  const stored = reader.take(size);
  if (checksum !== undefined && crc32(stored) !== checksum >>> 0) throw new Error("a page fails its checksum");
  checkLimit(location, "bytes in one Parquet page", fullSize);
  // The second version of a page keeps its flags outside of what is compressed.
  const [, , , , v2Encoding, outside = 0, , isCompressed = 1] = v2 ?? [];
  let [flags, values] = [stored.subarray(0, outside), stored.subarray(outside)];
  if (isCompressed && fullSize > outside) values = decompress(values, fullSize - outside);
  if (values.length !== fullSize - outside && fullSize > outside) throw new Error("a page has the wrong size");
  if (isNullable && v1) {
    const end = 4 + new DataView(values.buffer, values.byteOffset, values.length).getUint32(0, true);
    [flags, values] = [values.subarray(4, end), values.subarray(end)];
  }
  const [, count = -1, encoding] = dictionary ?? v1 ?? v2 ?? [];
  return {
    isDictionary: Boolean(dictionary),
    count,
    encoding: dictionary ? ENCODINGS.plain : (v2Encoding ?? encoding),
    flags,
    values,
  };
}

/** Times as milliseconds, where the library would make a `Date` of each. */
export const PARSERS = {
  dateFromDays: (days: number) => days * DAY,
  timestampFromMilliseconds: Number,
  timestampFromMicroseconds: (micros: bigint) => Number(micros / 1000n),
  timestampFromNanoseconds: (nanos: bigint) => Number(nanos / 1_000_000n),
};

/** The bytes that start Thrift fields: an integer that follows the field before, and field 5 after field 3. */
const [NEXT_INTEGER, DATA_PAGE_HEADER] = [0x15, 0x2c];

/** Consecutive fields, each a varint of five bytes. */
const integers = (...values: number[]): number[] =>
  values.flatMap((value) => [
    NEXT_INTEGER,
    ...[0, 7, 14, 21].map((shift) => (((2 * value) >>> shift) & 127) | 128),
    value >>> 27,
  ]);

/** Values in any encoding and of any type. The library reads them as a file of one page, without nulls. */
export async function decodeValues(
  { count, encoding, values }: Omit<ParquetPage, "isDictionary" | "flags">,
  element: SchemaElement,
): Promise<DecodedArray> {
  // In Thrift: the page's type and its two sizes, then a struct with its count and its three encodings.
  const header = [
    ...integers(0, values.length, values.length),
    DATA_PAGE_HEADER,
    ...integers(count, encoding, 0, 0),
    0,
    0,
  ];
  const bytes = new Uint8Array(header.length + values.length);
  bytes.set(header);
  bytes.set(values, header.length);
  const [num_rows, total_compressed_size] = [BigInt(count), BigInt(bytes.length)];
  const column = { type: element.type, path_in_schema: [element.name], codec: "UNCOMPRESSED", data_page_offset: 0n };
  const metadata = {
    num_rows,
    schema: [
      { name: "", num_children: 1 },
      { ...element, repetition_type: "REQUIRED" },
    ],
    row_groups: [{ num_rows, columns: [{ meta_data: { ...column, total_compressed_size } }] }],
  } as FileMetaData;
  let cells: DecodedArray = [];
  const onChunk = ({ columnData }: { columnData: DecodedArray }): void => {
    cells = columnData;
  };
  await parquetRead({
    file: { byteLength: bytes.length, slice: () => bytes.buffer },
    metadata,
    parsers: PARSERS,
    onChunk,
  });
  if (cells.length !== count) throw new Error("a page is cut off");
  return cells;
}
