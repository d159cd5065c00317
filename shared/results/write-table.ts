import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type RecordBatch, RecordBatchFileWriter } from "apache-arrow";
import { arrowBatch } from "../encoding/arrow-batch.ts";
import type { Sink } from "../encoding/parquet-writer.ts";
import { InputError } from "../errors.ts";
import { isS3, openStore } from "../store/open-store.ts";
import { encodeCsv } from "./csv.ts";
import type { TableStream } from "./table-stream.ts";

export type FileFormat = "csv" | "parquet" | "arrow";

const EXTENSIONS: Record<string, FileFormat> = { csv: "csv", parquet: "parquet", arrow: "arrow", feather: "arrow" };

function formatOf(location: string): FileFormat {
  const format = EXTENSIONS[location.slice(location.lastIndexOf(".") + 1).toLowerCase()];
  if (!format) throw new InputError(`The name ${location} does not tell a format. End it in .parquet, .arrow or .csv.`);
  return format;
}

/** At least one batch, so that a table without rows still has its columns. */
async function* batchesOf({ columns, batches }: TableStream): AsyncGenerator<Float64Array[]> {
  let isEmpty = true;
  for await (const arrays of batches()) {
    isEmpty = false;
    yield arrays;
  }
  if (isEmpty) yield columns.map(() => new Float64Array(0));
}

export async function* arrowBatches(table: TableStream): AsyncGenerator<RecordBatch> {
  for await (const arrays of batchesOf(table)) {
    // Only these become part of the batch, and the stream may use its arrays again.
    const own = arrays.map((values, c) => (table.columns[c].type === "float" ? values.slice() : values));
    yield arrowBatch(table.columns, own, table.texts, table.intraday);
  }
}

async function* encodeArrow(table: TableStream): AsyncGenerator<Uint8Array> {
  const pending: Uint8Array[] = [];
  const writer = new RecordBatchFileWriter();
  const drained = (async () => {
    for await (const bytes of writer) pending.push(bytes);
  })();
  for await (const batch of arrowBatches(table)) {
    writer.write(batch);
    yield* pending.splice(0);
  }
  writer.finish();
  await drained;
  yield* pending;
}

export async function encodeTable(table: TableStream, format: FileFormat, sink: Sink): Promise<void> {
  if (format !== "parquet") return sink(format === "csv" ? encodeCsv(table) : encodeArrow(table));
  const { ParquetWriter } = await import("../encoding/parquet-writer.ts");
  const writer = new ParquetWriter(sink, table.columns, table.intraday);
  try {
    for await (const arrays of batchesOf(table)) await writer.write(arrays, table.texts);
    writer.end();
    await writer.stored();
  } finally {
    await writer.abandon();
  }
}

/** One spelling for all the paths that lead to a file, which need not exist. */
function placeOf(location: string): string {
  if (isS3(location)) return location;
  const path = resolve(location);
  return existsSync(path) ? realpathSync(path) : join(placeOf(dirname(path)), basename(path));
}

/** Writes each table to its path or S3 address, whole or not at all. Without `force`, no file is replaced. */
export async function writeTables(
  files: [location: string, table: TableStream, format?: FileFormat][],
  force = false,
): Promise<void> {
  const writes: (() => Promise<void>)[] = [];
  const places = new Set<string>();
  for (const [location, table, format = formatOf(location)] of files) {
    if (places.size === places.add(placeOf(location)).size)
      throw new InputError(
        `${location} is named for two outputs, and one would replace the other. Give each its own file.`,
      );
    const store = await openStore(location);
    if (!force && (await store.stat("")))
      throw new InputError(`${location} exists. Choose another name, or pass --force to replace it.`);
    writes.push(() => encodeTable(table, format, (bytes) => store.write("", bytes)));
  }
  for (const write of writes) await write();
}
