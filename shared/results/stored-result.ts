import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  type RowGroup,
  type SchemaElement,
} from "hyparquet";
import type { Column, ColumnType } from "../columns.ts";
import { FactorfoldError, InputError, messageOf, StorageError } from "../errors.ts";
import { suggest } from "../job/suggest.ts";
import { LATEST, runFolder } from "../output/layout.ts";
import { type Manifest, readManifest } from "../output/manifest.ts";
import { finishPublish } from "../output/publish.ts";
import { DAY } from "../panel/panel.ts";
import { Labels } from "../recording/rows.ts";
import type { Store } from "../store/store.ts";
import type { TableStream } from "./table-stream.ts";

/** The newest run's manifest, or that of the run with this id. */
export async function findManifest(store: Store, runId?: string): Promise<Manifest> {
  await finishPublish(store);
  const manifest = await readManifest(store, runId ? runFolder(runId) : LATEST);
  if (manifest) return manifest;
  throw new InputError(
    runId
      ? `${store.locate("")} has no complete run ${runId}. Name one of the folders in ${store.locate("runs/")}.`
      : `${store.locate("")} holds no factorfold result. Give the --out of a finished run.`,
  );
}

function typeOf({ type, converted_type, logical_type }: SchemaElement): ColumnType {
  if (converted_type === "DATE" || logical_type?.type === "TIMESTAMP") return "time";
  return type === "BYTE_ARRAY" ? "text" : type === "BOOLEAN" ? "bool" : type === "INT32" ? "int" : "float";
}

/** Times stay numbers. */
const parsers = { dateFromDays: (days: number) => days * DAY, timestampFromMilliseconds: Number };

async function* readGroups(
  file: AsyncBuffer,
  metadata: FileMetaData,
  columns: Column[],
  labels: Labels,
  isWanted: (group: RowGroup) => boolean,
): AsyncGenerator<Float64Array[]> {
  const names = columns.map(({ name }) => name);
  let first = 0;
  for (const group of metadata.row_groups) {
    if (!isWanted(group)) {
      first += Number(group.num_rows);
      continue;
    }
    const arrays = columns.map(() => new Float64Array(Number(group.num_rows)));
    await parquetRead({
      file,
      metadata,
      columns: names,
      rowStart: first,
      rowEnd: first + arrays[0].length,
      parsers: parsers as never,
      onChunk({ columnName, columnData, rowStart }) {
        const values = arrays[names.indexOf(columnName)].subarray(rowStart - first);
        if (columnData instanceof Float64Array) return values.set(columnData);
        for (let i = 0; i < columnData.length; i++) {
          const value = columnData[i];
          values[i] = typeof value === "string" ? labels.codeOf(value) : (value ?? NaN);
        }
      },
    });
    first += arrays[0].length;
    yield arrays;
  }
}

/** The first and last times of a group's first column. */
function spanOf({ columns }: RowGroup): number[] {
  const { min_value = -Infinity, max_value = Infinity } = columns[0].meta_data?.statistics ?? {};
  return [min_value, max_value].map(Number);
}

/** The groups that may hold the last time of the first column that is not after `time`. */
function groupsAsOf({ row_groups }: FileMetaData, time: number): RowGroup[] {
  const earlier = row_groups.filter((group) => group.num_rows > 0 && spanOf(group)[0] <= time);
  const start = Math.max(...earlier.map((group) => spanOf(group)[0]));
  return earlier.filter((group) => spanOf(group)[1] >= start);
}

/**
 * A table of a run, read from the run's own folder, which no later run changes. `only` picks columns. With `asOf`, it
 * passes over most rows but those of the last date up to then.
 */
export async function readTable(
  store: Store,
  manifest: Manifest,
  name: string,
  only?: string[],
  asOf?: number,
): Promise<TableStream> {
  const names = Object.keys(manifest.tables);
  if (!names.includes(name)) {
    const hint = names.length > 0 ? `${suggest(name, names)} It has ${names.join(", ")}.` : "";
    throw new InputError(
      `The run in ${store.locate("")} has no table "${name}".${hint} Others are written if --tables names them.`,
    );
  }
  const { path } = manifest.tables[name];
  const damaged = (error: unknown): FactorfoldError =>
    error instanceof FactorfoldError
      ? error
      : new StorageError(`${store.locate(path)} cannot be read: ${messageOf(error)}. Run the job again.`);
  const object = await store.stat(path);
  if (!object) throw damaged("it is missing");
  const file: AsyncBuffer = {
    byteLength: object.size,
    slice: async (start, end) => new Uint8Array(await store.read(path, { start, end: end ?? object.size })).buffer,
  };
  const metadata = await parquetMetadataAsync(file, { parsers: parsers as never }).catch((error) =>
    Promise.reject(damaged(error)),
  );
  const all = metadata.schema.slice(1).map((element) => ({ name: element.name, type: typeOf(element) }));
  const unknown = only?.find((wanted) => !all.some((column) => column.name === wanted));
  if (unknown)
    throw new InputError(`${name} has no column "${unknown}". It has ${all.map((column) => column.name).join(", ")}.`);
  const columns = all.filter((column) => only?.includes(column.name) ?? true);
  const labels = new Labels();
  const groups = new Set(asOf === undefined ? metadata.row_groups : groupsAsOf(metadata, asOf));
  async function* batches(): AsyncGenerator<Float64Array[]> {
    try {
      yield* readGroups(file, metadata, columns, labels, (group) => groups.has(group));
    } catch (error) {
      throw damaged(error);
    }
  }
  return { columns, intraday: manifest.summary.panel.intraday, texts: labels.texts, batches };
}

/** A small table as one object a row. Null is null, and a time is milliseconds since 1970. */
export async function readRows<Row>(store: Store, manifest: Manifest, name: string): Promise<Row[]> {
  const { columns, texts, batches } = await readTable(store, manifest, name);
  const rows: Row[] = [];
  for await (const arrays of batches()) {
    for (let row = 0; row < arrays[0].length; row++) {
      const cells = columns.map(({ name, type }, c) => {
        const value = arrays[c][row];
        return [name, Number.isNaN(value) ? null : type === "text" ? texts[value] : value];
      });
      rows.push(Object.fromEntries(cells));
    }
  }
  return rows;
}
