import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import {
  Field,
  List,
  makeData,
  makeVector,
  RecordBatch,
  RecordBatchStreamWriter,
  Schema,
  Struct,
  tableFromIPC,
} from "apache-arrow";
import { MissingObjectError } from "../errors.ts";
import type { Store } from "../store/store.ts";

/**
 * What the workflow stores between its steps: a chunk of the panel or the result of a task. On disk it is an Arrow
 * stream of one row with a list column for each array, then a CRC-32 of the key and the stream. Short arrays share
 * the column `SHORT`, since a column takes longer to read than they do, and the metadata says where each is.
 */
export interface StoredArrays<Header = unknown, Held = Values> {
  header: Header;
  arrays: Record<string, Held>;
}

export type Values = Float64Array | Uint16Array | Uint32Array;

const SHORT = "short";
const SHORT_LENGTH = 8192;
type Span = [name: string, start: number, end: number];

/** 128 bits of the SHA-256 of the content. */
export function contentName(header: unknown, arrays: StoredArrays["arrays"] = {}): string {
  const hash = createHash("sha256").update(JSON.stringify(header));
  for (const [name, values] of Object.entries(arrays)) hash.update(`${name}:${values.length}`).update(values);
  return hash.digest("hex").slice(0, 32);
}

export function writeArrays(store: Store, key: string, { header, arrays: all }: StoredArrays): Promise<void> {
  const isShort = ([, values]: [string, Values]): boolean =>
    values instanceof Float64Array && values.length < SHORT_LENGTH;
  const short = Object.entries(all).filter(isShort);
  const joined = new Float64Array(short.reduce((total, [, values]) => total + values.length, 0));
  let end = 0;
  const spans = short.map(([name, values]): Span => {
    joined.set(values, end);
    end += values.length;
    return [name, end - values.length, end];
  });
  const arrays = { ...Object.fromEntries(Object.entries(all).filter((entry) => !isShort(entry))), [SHORT]: joined };
  const children = Object.values(arrays).map((data) => {
    const [child] = makeVector(data).data;
    const type = new List(new Field("item", child.type));
    return makeData({ type, length: 1, valueOffsets: Int32Array.of(0, data.length), child });
  });
  const fields = Object.keys(arrays).map((name, column) => new Field(name, children[column].type));
  const schema = new Schema(
    fields,
    new Map([
      ["factorfold", JSON.stringify(header)],
      [SHORT, JSON.stringify(spans)],
    ]),
  );
  const writer = new RecordBatchStreamWriter();
  writer.write(new RecordBatch(schema, makeData({ type: new Struct(fields), length: 1, children })));
  return store.write(key, withChecksum(key, writer.finish()));
}

async function* withChecksum(key: string, parts: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let checksum = crc32(key);
  for await (const bytes of parts) {
    checksum = crc32(bytes, checksum);
    yield bytes;
  }
  const trailer = Buffer.alloc(4);
  trailer.writeUInt32LE(checksum);
  yield trailer;
}

/** Undefined if the piece is missing or damaged. A damaged one is deleted, so that the next plan makes it again. */
export async function readArrays<P extends StoredArrays>(store: Store, key: string): Promise<P | undefined> {
  const bytes = await store.read(key).catch((error) => {
    if (!(error instanceof MissingObjectError)) throw error;
  });
  if (!bytes) return undefined;
  const stream = bytes.subarray(0, -4);
  if (stream.length === 0 || crc32(stream, crc32(key)) !== Buffer.from(bytes.subarray(-4)).readUInt32LE()) {
    await store.delete([key]);
    return undefined;
  }
  const { schema, data } = tableFromIPC(stream);
  const arrays = schema.fields.flatMap(({ name }, column) => {
    const { values, length } = data[0].children[column].children[0];
    const spans: Span[] = name === SHORT ? JSON.parse(schema.metadata.get(SHORT) ?? "") : [[name, 0, length]];
    return spans.map(([own, start, end]) => [own, values.subarray(start, end)]);
  });
  return { header: JSON.parse(schema.metadata.get("factorfold") ?? ""), arrays: Object.fromEntries(arrays) } as P;
}

/** Frees the arrays now. The garbage collector would let those of several tasks pile up first. */
export function release(arrays: Values[]): void {
  for (const buffer of new Set(arrays.map(({ buffer }) => buffer as ArrayBuffer))) buffer.transfer(0);
}
