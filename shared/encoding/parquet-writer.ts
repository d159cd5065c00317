import { RecordBatchStreamWriter } from "apache-arrow";
import { parquetMetadata } from "hyparquet";
import * as parquet from "parquet-wasm/node";
import type { Column } from "../columns.ts";
import { StorageError } from "../errors.ts";
import { arrowBatch } from "./arrow-batch.ts";
import { FORMAT_VERSION, PARQUET_SIGNATURE, parquetLabels } from "./format-version.ts";

/** A row group is all of a table that is ever in memory. One with a row for each asset is far longer than the others. */
export const groupRowsOf = (columns: Column[]): number =>
  columns.some(({ name }) => name === "asset") ? 2 ** 17 : 2 ** 14;

/**
 * Measured numbers neither repeat nor compress, so only the other columns get a codec. With it they are as small as a
 * dictionary would make them, in half the time. Times get statistics, so that a query by date can skip row groups.
 */
function propertiesFor(columns: Column[], runId?: string): parquet.WriterProperties {
  let builder = new parquet.WriterPropertiesBuilder()
    .setCreatedBy(PARQUET_SIGNATURE + FORMAT_VERSION)
    .setKeyValueMetadata(new Map(parquetLabels(runId)))
    .setMaxRowGroupSize(groupRowsOf(columns))
    .setCompression(parquet.Compression.UNCOMPRESSED)
    .setDictionaryEnabled(false)
    .setStatisticsEnabled(parquet.EnabledStatistics.None);
  for (const { name, type } of columns) {
    if (type !== "float") builder = builder.setColumnCompression(name, parquet.Compression.SNAPPY);
    if (type === "time") builder = builder.setColumnStatisticsEnabled(name, parquet.EnabledStatistics.Chunk);
  }
  return builder.build();
}

function rowsInFooter(tail: Uint8Array[]): number {
  const footerBytes =
    Buffer.concat(tail.slice(-8).map((bytes) => bytes.subarray(-8)))
      .subarray(-8)
      .readUInt32LE() + 8;
  let first = tail.length;
  for (let held = 0; held < footerBytes && first > 0;) held += tail[--first].length;
  return Number(
    parquetMetadata(new Uint8Array(Buffer.concat(tail.slice(first)).subarray(-footerBytes)).buffer).num_rows,
  );
}

/** Takes the bytes of a file. If they end in an error, it must not keep them. */
export type Sink = (bytes: AsyncIterable<Uint8Array>) => Promise<void>;

/** Streams one table out as Parquet. The file appears only if every row reached it. */
export class ParquetWriter {
  private rows = 0;
  private ended = false;
  private scratch = new Uint8Array(0);
  private stream?: { input: WritableStreamDefaultWriter<parquet.RecordBatch>; upload: Promise<void> };
  private readonly sink: Sink;
  private readonly columns: Column[];
  private readonly intraday: boolean;
  private readonly runId?: string;

  constructor(sink: Sink, columns: Column[], intraday: boolean, runId?: string) {
    this.runId = runId;
    this.sink = sink;
    this.columns = columns;
    this.intraday = intraday;
  }

  /** As `arrowBatch` takes them. It must be called at least once, if only with no rows. */
  async write(arrays: Float64Array[], texts: string[]): Promise<void> {
    this.stream ??= this.open();
    const parts: Uint8Array[] = [];
    const writer = new RecordBatchStreamWriter();
    writer.write(arrowBatch(this.columns, arrays, texts, this.intraday));
    for await (const bytes of writer.finish()) parts.push(bytes);
    const table = parquet.Table.fromIPCStream(this.join(parts));
    const batches = table.recordBatches();
    table.free();
    this.rows += arrays[0].length;
    // If the upload fails, nothing takes the batch, and its error is the one to report.
    for (const batch of batches) await Promise.race([this.stream.upload, this.stream.input.write(batch)]);
  }

  end(): void {
    this.ended = true;
    this.stream?.input.close().catch(() => {});
  }

  /** After `end`: waits for the file, and returns its number of rows. */
  async stored(): Promise<number> {
    await this.stream?.upload;
    return this.rows;
  }

  async abandon(): Promise<void> {
    if (!this.ended) this.stream?.input.close().catch(() => {});
    await this.stream?.upload.catch(() => {});
  }

  /** In memory that is used again, since a new buffer for each row group would keep the garbage collector busy. */
  private join(parts: Uint8Array[]): Uint8Array {
    const length = parts.reduce((total, bytes) => total + bytes.length, 0);
    if (length > this.scratch.length) this.scratch = new Uint8Array(2 * length);
    let at = 0;
    for (const bytes of parts) {
      this.scratch.set(bytes, at);
      at += bytes.length;
    }
    return this.scratch.subarray(0, length);
  }

  private open(): NonNullable<ParquetWriter["stream"]> {
    const { readable, writable } = new TransformStream<parquet.RecordBatch, parquet.RecordBatch>();
    const upload = this.sink(this.encode(readable));
    upload.catch(() => {}); // reported by the next call
    return { input: writable.getWriter(), upload };
  }

  private async *encode(batches: ReadableStream<parquet.RecordBatch>): AsyncGenerator<Uint8Array> {
    const tail: Uint8Array[] = [];
    for await (const bytes of await parquet.transformParquetStream(batches, propertiesFor(this.columns, this.runId))) {
      yield bytes;
      if (this.ended) tail.push(bytes);
    }
    // The encoder ends cleanly, with a short file, whenever its source stops.
    if (!this.ended || rowsInFooter(tail) !== this.rows) {
      throw new StorageError("A Parquet file was cut short while being encoded, and was not kept. Try again.");
    }
  }
}
