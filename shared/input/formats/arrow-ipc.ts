import {
  CompressionType,
  compressionRegistry,
  Message,
  type RecordBatch,
  RecordBatchReader,
  type Schema,
} from "apache-arrow";
import { checkCells, checkLimit, checkUnpacked } from "../../panel/limits.ts";
import { arrowFrame, columnsOf } from "./arrow.ts";
import { checkMessage, checkMessages } from "./arrow-messages.ts";
import { decompressZstd } from "./codecs.ts";
import type { Frame } from "./frame.ts";
import type { InputFile } from "./input-file.ts";
import { decompressLz4Frame } from "./lz4-frame.ts";
import type { TypedColumn } from "./typed-batch.ts";

for (const [type, decompress] of [
  [CompressionType.LZ4_FRAME, decompressLz4Frame],
  [CompressionType.ZSTD, decompressZstd],
] as const) {
  // The library does not pass on a buffer's full length, which the format puts in the 8 bytes before it.
  const decode = (bytes: Uint8Array) =>
    decompress(bytes, Number(new DataView(bytes.buffer).getBigInt64(bytes.byteOffset - 8, true)));
  // The registry is shared with the program that imports us, whose own codecs stay.
  if (!compressionRegistry.get(type)?.decode)
    compressionRegistry.set(type, { ...compressionRegistry.get(type), decode });
}

/** The columns of a schema message, such as Parquet files carry. */
export function columnsOfSchema(bytes: Buffer): TypedColumn[] {
  checkMessage(bytes, 0);
  return columnsOf(Message.decode(bytes.subarray(bytes.readInt32LE(0) === -1 ? 8 : 4)).header() as Schema);
}

/** An Arrow IPC file (Feather) or stream. Its batches are unpacked one at a time. */
export async function openArrow(file: InputFile): Promise<Frame> {
  checkLimit(file.location, "unpacked bytes", file.size);
  const bytes = await file.read(0, file.size);
  let [rows, unpacked] = [0, 0];
  for (const message of checkMessages(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))) {
    checkCells(file.location, file.size, message.longest);
    rows += message.rows;
    unpacked += message.unpackedBytes;
  }
  checkUnpacked(file.location, file.size, unpacked);
  const reader = RecordBatchReader.from(bytes).open();
  return arrowFrame(reader.schema, reader as Iterable<RecordBatch>, rows);
}
