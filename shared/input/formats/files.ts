import { createHash, subtle } from "node:crypto";
import { mapConcurrently } from "../../concurrency.ts";
import { FactorfoldError, InputError, messageOf } from "../../errors.ts";
import type { Source } from "../../panel/account.ts";
import type { InputLog } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import { openStore } from "../../store/open-store.ts";
import { withoutOutputs } from "../../store/own-output.ts";
import type { Store, StoredObject } from "../../store/store.ts";
import type { CsvHints } from "./csv-header.ts";
import type { Frame } from "./frame.ts";
import { type InputFile, type Place, READ_BYTES } from "./input-file.ts";

const FILES_AT_ONCE = 8;
const RANGES_AT_ONCE = 3;

type Visit = (frame: Frame, file: InputFile) => Promise<void>;

const EXTENSIONS = /(\.(csv|tsv|txt|parquet|parq|pq|arrows?|feather|ipc|xlsx|xlsm|gz|zip))+$/i;

/** A file's name without its folders and extensions: `BRK.B` for `prices/BRK.B.csv.gz`. */
export const stemOf = (path: string): string => path.replace(/.*\//, "").replace(EXTENSIONS, "");

/** Leaves out what tools put beside data, such as `_SUCCESS`, `.crc` files and `README.md`. */
function dataFiles<T extends { key: string; size: number }>(objects: T[], log: InputLog): T[] {
  if (objects.some(({ key }) => /(^|\/)_delta_log\//.test(key))) {
    log.refuse("is a Delta table, whose folder also holds deleted rows. Export it as Parquet.");
  }
  const data = objects.filter(({ key, size }) => {
    const isHidden = /(^|\/)([._]|~\$|(readme|licen[cs]e)\b)/i.test(key);
    const isData = size > 0 && !isHidden && (EXTENSIONS.test(key) || !/\.[^/]*$/.test(key));
    if (!isData && size > 0) log.omit("other_files", key);
    return isData;
  });
  return data.length > 0
    ? data
    : log.refuse("does not exist, or holds no CSV, Parquet, Arrow or xlsx data. Check the path.");
}

const isParquet = (head: Uint8Array): boolean => String.fromCharCode(...head.subarray(0, 4)) === "PAR1";

function inMemory(place: Place, bytes: Uint8Array): InputFile {
  return { ...place, size: bytes.length, read: async (start, end) => bytes.subarray(start, end) };
}

/** Every read is of the version that was listed. The digest is of all that has been read. */
async function openStored(
  store: Store,
  { key, size, version }: StoredObject,
  path: string,
): Promise<{ file: InputFile; head: Uint8Array; digest(): Promise<string> }> {
  const place = { location: store.locate(key), path, isPart: key !== "" };
  const hash = createHash("sha256");
  const head = await store.read(key, { end: size > READ_BYTES ? 8 : size, version });
  if (size <= READ_BYTES)
    return { file: inMemory(place, head), head, digest: async () => hash.update(head).digest("hex") };
  // Parquet is decoded as fast as it can be hashed, so its ranges are hashed one by one on other threads.
  const ranges: Promise<ArrayBuffer>[] = [];
  const read: InputFile["read"] = async (start, end, room) => {
    const bytes = await store.read(key, { start, end: Math.min(end, size), version, room });
    await ranges.at(-RANGES_AT_ONCE);
    if (isParquet(head)) ranges.push(subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
    else hash.update(bytes);
    return bytes;
  };
  const digest = async (): Promise<string> => {
    for (const range of ranges) hash.update(new Uint8Array(await range));
    return hash.digest("hex");
  };
  return { file: { ...place, size, read }, head, digest };
}

/** The first bytes decide the format, whatever the file is called. Each format's library is loaded on first use. */
async function visitFile(
  file: InputFile,
  head: Uint8Array,
  hints: CsvHints,
  log: InputLog,
  visit: Visit,
  packing = "",
): Promise<void> {
  const { location, size } = file;
  const magic = String.fromCharCode(...head.subarray(0, 6));
  const archive = magic.startsWith("\x1f\x8b") ? "gzip" : magic.startsWith("PK\x03\x04") ? "zip" : undefined;
  const open = (place: Place, bytes: Uint8Array) =>
    visitFile(inMemory(place, bytes), bytes, hints, log, visit, archive);
  try {
    if (archive) {
      if (packing && !/\.xls[xm]$/i.test(file.path))
        throw new InputError(`${location} is a ${archive} file inside a ${packing} file. Unpack it first.`);
      checkLimit(location, "unpacked bytes", size);
      const [{ gunzip, unzip, WORKBOOK }, bytes] = await Promise.all([import("./archives.ts"), file.read(0, size)]);
      if (archive === "gzip" && !packing) return await open(file, await gunzip(bytes, location));
      const unzipped = await unzip(bytes, location);
      if (unzipped.has(WORKBOOK)) {
        const text = await (await import("./workbook.ts")).sheetAsCsv(bytes, unzipped, location, hints);
        const frame = await (await import("./csv.ts")).openCsv(inMemory(file, text), hints);
        return await visit({ ...frame, format: "workbook" }, file);
      }
      if (packing) throw new InputError(`${location} is a zip file inside a ${packing} file. Unpack it first.`);
      const members = [...unzipped].map(([key, bytes]) => ({ key, bytes, size: bytes.length }));
      for (const { key, bytes } of dataFiles(members, log)) {
        await open({ location: `${location} (${key})`, path: key, isPart: true }, bytes);
      }
    } else if (isParquet(head)) {
      await visit(await (await import("./parquet.ts")).openParquet(file), file);
    } else if (magic === "ARROW1" || magic.startsWith("\xff\xff\xff\xff")) {
      await visit(await (await import("./arrow-ipc.ts")).openArrow(file), file);
    } else {
      await visit(await (await import("./csv.ts")).openCsv(file, hints), file);
    }
  } catch (error) {
    if (error instanceof FactorfoldError) throw error;
    const reason = messageOf(error).slice(0, 200);
    if (error instanceof RangeError && /allocat|Memory\.grow/i.test(reason)) {
      const fix = "Give it more, or use fewer dates, assets or columns";
      throw new InputError(`${location} needs more memory than this process may have. ${fix}.`, { cause: error });
    }
    throw new InputError(`${location} is damaged or incomplete (${reason}). Write or copy it again.`, { cause: error });
  }
}

/** Visits each table of a file, an archive, a folder or a prefix, several at a time. */
export async function visitFrames(
  log: InputLog,
  hints: CsvHints,
  visit: Visit,
): Promise<Pick<Source, "files" | "bytes" | "digest">> {
  const store = await openStore(log.location);
  const lone = await store.stat("");
  if (lone?.size === 0) log.refuse("is empty.");
  const objects = lone ? [lone] : dataFiles(withoutOutputs(await store.list("")), log);
  const bytes = objects.reduce((total, { size }) => total + size, 0);
  checkLimit(log.location, "bytes", bytes);
  const digests = await mapConcurrently(objects, FILES_AT_ONCE, async (object) => {
    const { file, head, digest } = await openStored(store, object, object.key || log.location.replace(/.*[/\\]/, ""));
    await visitFile(file, head, hints, log, visit);
    return digest();
  });
  // In a folder, paths are content: they can hold the asset or the date.
  const listing = objects.map(({ key }, index) => `${digests[index]}  ${key}\n`).join("");
  const digest = lone ? digests[0] : createHash("sha256").update(listing).digest("hex");
  return { files: objects.length, bytes, digest: `sha256:${digest}` };
}
