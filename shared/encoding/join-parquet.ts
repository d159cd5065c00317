// A row group holds no absolute offsets; only the footer does. So Parquet files join without being decoded.

import { type FileMetaData, parquetMetadata, type RowGroup } from "hyparquet";
import { ByteWriter, ParquetWriter as FooterWriter } from "hyparquet-writer";
import { mapConcurrently } from "../concurrency.ts";
import { ChangedObjectError, FactorfoldError } from "../errors.ts";
import type { Store, StoredObject, StoredRange } from "../store/store.ts";
import { FORMAT_VERSION, PARQUET_SIGNATURE, parquetLabels } from "./format-version.ts";

/** Some consecutive row groups of a stored Parquet file. */
export interface ParquetPart extends Pick<StoredObject, "key" | "version" | "size"> {
  /** The first, and one past the last. Default: all. */
  groups?: [number, number];
}

/** "PAR1" */
const MAGIC_BYTES = 4;
/** Enough for the footer of most parts. */
const TAIL_BYTES = 2 ** 16;

async function readFooter(store: Store, { key, version, size }: ParquetPart): Promise<FileMetaData> {
  const tailOf = async (length: number): Promise<Buffer> =>
    Buffer.from(await store.read(key, { start: Math.max(0, size - length), end: size, version }));
  const tail = await tailOf(TAIL_BYTES);
  try {
    const length = tail.readUInt32LE(tail.length - 8) + 8;
    return parquetMetadata(new Uint8Array(length > tail.length ? await tailOf(length) : tail).buffer);
  } catch (error) {
    throw error instanceof FactorfoldError ? error : new ChangedObjectError(store.locate(key));
  }
}

/** Without dictionaries, a group starts at its first data page. */
function rangeOf({ columns }: RowGroup): [start: number, end: number] {
  const [first, last] = [columns[0].meta_data, columns[columns.length - 1].meta_data];
  return [Number(first?.data_page_offset), Number(last?.data_page_offset) + Number(last?.total_compressed_size)];
}

/** Page indexes, which do hold offsets, are left behind. */
function moved({ columns, num_rows, total_byte_size }: RowGroup, by: number): RowGroup {
  const chunks = columns.map(({ meta_data }) => ({
    file_offset: 0n,
    meta_data: meta_data && { ...meta_data, data_page_offset: meta_data.data_page_offset + BigInt(by) },
  }));
  return { columns: chunks, num_rows, total_byte_size };
}

/**
 * Writes one table from parts that have the same columns. Returns its rows, and where each part's groups are in it.
 * Throws `MissingObjectError` or `ChangedObjectError` if a part is not as it was.
 */
export async function joinParquet(
  store: Store,
  key: string,
  parts: ParquetPart[],
  runId: string,
): Promise<{ rows: number; groups: [number, number][] }> {
  const reads = new Map<string, Promise<FileMetaData>>();
  const footers = await mapConcurrently(parts, 16, (part) =>
    reads.getOrInsertComputed(part.key, () => readFooter(store, part)),
  );
  const labels = parquetLabels(runId).map(([key, value]) => ({ key, value }));
  const others = footers[0].key_value_metadata?.filter(({ key }) => !key.startsWith("factorfold.")) ?? [];
  const writer = new ByteWriter();
  const footer = new FooterWriter({
    writer,
    schema: footers[0].schema as FooterWriter["schema"],
    kvMetadata: [...labels, ...others],
    createdBy: PARQUET_SIGNATURE + FORMAT_VERSION,
  });

  // Every part starts with the magic bytes, so the first one lends them.
  const ranges: StoredRange[] = [{ key: parts[0].key, version: parts[0].version, start: 0, end: MAGIC_BYTES }];
  let offset = MAGIC_BYTES;
  const groups = parts.map(({ key, version, groups = [] }, at): [number, number] => {
    const first = footer.row_groups.length;
    for (const group of footers[at].row_groups.slice(...groups)) {
      const [start, end] = rangeOf(group);
      const last = ranges.at(-1);
      if (last?.key === key && last.end === start) last.end = end;
      else ranges.push({ key, version, start, end });
      footer.row_groups.push(moved(group, offset - start) as FooterWriter["row_groups"][0]);
      footer.num_rows += group.num_rows;
      offset += end - start;
    }
    return [first, footer.row_groups.length];
  });
  await footer.finish();
  await store.join(key, [...ranges, new Uint8Array(writer.getBuffer(), MAGIC_BYTES)]);
  return { rows: Number(footer.num_rows), groups };
}
