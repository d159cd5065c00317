import {
  type ColumnMetaData,
  type FileMetaData,
  parquetMetadata,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { uncleared } from "../../bytes.ts";
import { checkCells } from "../../panel/limits.ts";
import type { FileColumn, Frame } from "./frame.ts";
import { type InputFile, READ_BYTES } from "./input-file.ts";
import { decodeColumn } from "./parquet-column.ts";
import { PARSERS } from "./parquet-pages.ts";
import { selectedColumns, type TypedColumn, typedBatch } from "./typed-batch.ts";

/** Enough for most footers; and about what can be fetched in the time that one more request would take. */
const SMALL_READ = 2 ** 20;
/** Few requests, of a size that stays in the processor's cache. */
const LARGE_READ = 2 ** 23;

function kindOf({ element, children }: SchemaTree): FileColumn["kind"] {
  const { type, repetition_type, logical_type, converted_type } = element;
  const meaning = logical_type?.type ?? converted_type ?? "";
  if (children.length > 0 || repetition_type === "REPEATED") return "other";
  if (type === "INT96" || /^(DATE|TIMESTAMP)/.test(meaning)) return "time";
  if (type === "DOUBLE" || type === "FLOAT" || /^(DECIMAL|FLOAT16|NULL)$/.test(meaning)) return "number";
  if (type === "INT32" || type === "INT64") return meaning.startsWith("TIME") ? "other" : "integer";
  return meaning === "UUID" || (/BYTE_ARRAY$/.test(`${type}`) && /^(|STRING|UTF8|ENUM)$/.test(meaning))
    ? "text"
    : "other";
}

async function readFooter(file: InputFile): Promise<FileMetaData> {
  const tailOf = (length: number) => file.read(Math.max(0, file.size - length), file.size);
  const tail = await tailOf(SMALL_READ);
  const end = Buffer.from(tail.subarray(-8));
  if (end.toString("latin1", 4) !== "PAR1") throw new Error("its footer is missing");
  const length = end.readUint32LE() + 8;
  if (length > Math.min(file.size, 16 * READ_BYTES)) throw new Error("its footer is too long");
  return parquetMetadata(length > tail.length ? await tailOf(length) : tail, { parsers: PARSERS, geoparquet: false });
}

/**
 * Parquet keeps only that a timestamp is in UTC, and has no periods. pandas, polars and pyarrow keep the rest in an
 * Arrow schema, which is read only for a file that may need it.
 */
async function arrowColumns({ schema, key_value_metadata: labels }: FileMetaData): Promise<TypedColumn[]> {
  const labelled = (name: string): string => labels?.find(({ key }) => key === name)?.value ?? "";
  const isUtc = ({ type, logical_type: meaning }: SchemaElement): boolean =>
    type === "INT96" || (meaning?.type === "TIMESTAMP" && meaning.isAdjustedToUTC);
  if (!labelled("ARROW:schema") || !(schema.some(isUtc) || labelled("pandas").includes("period["))) return [];
  return (await import("./arrow-ipc.ts")).columnsOfSchema(Buffer.from(labelled("ARROW:schema"), "base64"));
}

interface ColumnBytes {
  meta: ColumnMetaData;
  start: number;
  end: number;
}

/** Gives the bytes of each chunk in turn, fetching neighbours together. They last until the next are asked for. */
async function* fetchChunks(file: InputFile, chunks: ColumnBytes[]): AsyncGenerator<[ColumnBytes, Uint8Array]> {
  const longest = chunks.reduce((most, { start, end }) => Math.max(most, end - start), LARGE_READ);
  const room = file.size > READ_BYTES ? uncleared(longest) : undefined;
  for (let next = 0; next < chunks.length;) {
    const run = [chunks[next++]];
    let { start, end } = run[0];
    const isNear = (chunk: ColumnBytes) =>
      chunk.start >= end && chunk.start - end <= SMALL_READ && chunk.end - start <= LARGE_READ;
    for (; next < chunks.length && isNear(chunks[next]); next++) end = run[run.push(chunks[next]) - 1].end;
    const bytes = await file.read(start, end, room);
    for (const chunk of run) yield [chunk, bytes.subarray(chunk.start - start, chunk.end - start)];
  }
}

export async function openParquet(file: InputFile): Promise<Frame> {
  const metadata = await readFooter(file);
  const fields = parquetSchema(metadata).children;
  const described = new Map((await arrowColumns(metadata)).map((column) => [column.name, column]));
  const columns = fields.map((field): TypedColumn => {
    const name = field.element.name.trim();
    const { zone, period } = described.get(name) ?? {};
    return { name, kind: period ? "time" : kindOf(field), zone, period };
  });
  const groups = metadata.row_groups.filter(({ num_rows }) => num_rows > 0);
  const length = groups.reduce((total, { num_rows }) => total + Number(num_rows), 0);
  if (length !== Number(metadata.num_rows)) throw new Error("its row counts disagree");
  const leaves = new Map(metadata.schema.filter(({ type }) => type).map((element, leaf) => [element, leaf]));

  const scan: Frame["scan"] = async (selection, emit) => {
    const selected = selectedColumns(selection);
    checkCells(file.location, file.size, length * selection.values.length);
    const chunks = groups.flatMap((group) =>
      selected.map((column): ColumnBytes => {
        const meta = group.columns[leaves.get(fields[column].element) ?? -1]?.meta_data;
        const start = Number(meta?.dictionary_page_offset || meta?.data_page_offset);
        const end = start + Number(meta?.total_compressed_size);
        if (!meta || !(start >= 0 && start <= end && end <= file.size)) throw new Error("a column is outside the file");
        return { meta, start, end };
      }),
    );
    const fetched = fetchChunks(file, chunks);
    for (const group of groups) {
      const batch = await typedBatch(selection, columns, Number(group.num_rows), async (column, target) => {
        const [{ meta }, bytes] = (await fetched.next()).value;
        await decodeColumn(file.location, bytes, meta, fields[column].element, target);
      });
      emit(batch);
    }
  };
  return { format: "Parquet", columns, length, scan };
}
