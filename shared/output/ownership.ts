import { mapConcurrently } from "../concurrency.ts";
import { PARQUET_SIGNATURE } from "../encoding/format-version.ts";
import { InputError, MissingObjectError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { readJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { committedRuns, LATEST, MANIFEST, PUBLISHING, REPORT, RUNS, runFolder, tableFile } from "./layout.ts";
import { filesOf, type Manifest, readManifest } from "./manifest.ts";

// A file is factorfold's to replace or delete only if a manifest lists its path, and it still says who wrote it.

/** A table has its signature in its last bytes, and the others in their first. */
const SIGNATURES: [name: RegExp, signature: string, atEnd: boolean][] = [
  [/\.parquet$/, PARQUET_SIGNATURE, true],
  [/\.json$/, '"generator": "factorfold"', false],
  [/$/, '<meta name="generator" content="factorfold', false],
];
const SIGNATURE_BYTES = 2048;

/** Undefined if there is no such file. */
async function isSigned(store: Store, key: string, also = "", tries = 10): Promise<boolean | undefined> {
  const object = await store.stat(key);
  if (!object) return undefined;
  const [, signature = "", atEnd] = SIGNATURES.find(([name]) => name.test(key)) ?? [];
  const start = atEnd ? Math.max(0, object.size - SIGNATURE_BYTES) : 0;
  try {
    const bytes = Buffer.from(await store.read(key, { start, end: start + SIGNATURE_BYTES, version: object.version }));
    return bytes.includes(signature) && bytes.includes(also);
  } catch (error) {
    if (error instanceof MissingObjectError) return undefined;
    // Another run may be replacing it just now.
    if (tries === 1) throw error;
    return isSigned(store, key, also, tries - 1);
  }
}

/** The names that the folder's own manifest lists, and those of the runs that are being published. */
async function listedNames(store: Store, folder: string): Promise<string[]> {
  // The notes first: a publisher removes its note only after it has written the manifest.
  const notes = await mapConcurrently(await store.list(PUBLISHING), 8, ({ key }) => readJson<string[]>(store, key));
  const manifest = await readManifest(store, folder);
  // A slow publisher may have written its manifest over that of a newer run, whose own note is gone.
  const runIds = notes.length > 0 && manifest ? committedRuns(await store.list(RUNS)) : [];
  const newer = runIds.filter((runId) => runId > `${manifest?.runId}`);
  const manifests = [manifest, ...(await mapConcurrently(newer, 8, (runId) => readManifest(store, runFolder(runId))))];
  const listed = manifests.flatMap((one) => (one ? filesOf(one).map(([, name]) => name) : []));
  return [...new Set([MANIFEST, ...listed, ...notes.flatMap((names) => names ?? [])])];
}

/** A link leads to something of the user's, whatever is found there. */
const linkAmong = (store: Store, folder: string, name: string): string | undefined =>
  [name.split("/")[0], name].map((part) => folder + part).find((key) => store.disk?.isLink(key));

/** The files that are factorfold's in `latest/`, or in an earlier version of it. */
export async function ownedFiles(store: Store, folder: string): Promise<string[]> {
  const names = (await listedNames(store, folder)).filter((name) => !linkAmong(store, folder, name));
  const signed = await mapConcurrently(names, 16, (name) => isSigned(store, folder + name));
  return names.filter((_, at) => signed[at]);
}

/** Refuses if someone else's file or link is where one of these files is about to go in `latest/`. */
export async function claimLatest(store: Store, names: string[], tries = 3): Promise<void> {
  const present = new Set((await store.list(LATEST)).map(({ key }) => key.slice(LATEST.length)));
  const owned = await ownedFiles(store, LATEST);
  for (const name of [MANIFEST, ...names]) {
    const link = linkAmong(store, LATEST, name);
    const inTheWay = [name, name.split("/")[0]].find((part) => present.has(part) && !owned.includes(part));
    if (!link && !inTheWay) continue;
    // Another run may have published between the two looks.
    if (tries > 1) return claimLatest(store, names, tries - 1);
    const problem = link
      ? `${store.locate(link)} is a link, and this run would write to what it leads to`
      : `${store.locate(LATEST + inTheWay)} was not written by factorfold, or has been changed since, and this run would replace it`;
    throw new InputError(`${problem}. Move it away, or use another --out.`);
  }
}

/** Refuses if the store's root, where a page of this kind is about to be written, is any other file. */
export async function claimPage(store: Store, kind: string): Promise<void> {
  if ((await isSigned(store, "", ` · ${kind}</title>`)) !== false) return;
  throw new InputError(
    `${store.locate("")} was not written by this command, and the page would replace it. Move it away, or write elsewhere.`,
  );
}

/** The names of the files that a job writes, but for the manifest. */
export const namesWrittenBy = ({ tables, report }: Pick<Job, "tables" | "report">): string[] => [
  ...tables.map(tableFile),
  ...(report ? [REPORT] : []),
];

/** Refuses, before any work is done, an output that the job could not be published to. */
export async function checkWritable(store: Store, job: Job): Promise<void> {
  if (await store.stat("")) throw new InputError(`--out ${store.locate("")} is a file. Give a folder or a prefix.`);
  await checkCommand(store, job.given ? "ic" : job.compare && "compare");
  await claimLatest(store, namesWrittenBy(job));
}

/** The results of `run`, `ic` and `compare` are too unlike to take turns in one `latest/`. */
export async function checkCommand(store: Store, command: Manifest["command"]): Promise<void> {
  const latest = await readManifest(store, LATEST);
  if (!latest || latest.command === command) return;
  throw new InputError(
    `${store.locate("")} holds the results of factorfold ${latest.command ?? "run"}, which those of ` +
      `factorfold ${command ?? "run"} would replace in ${LATEST}. Use another --out.`,
  );
}
