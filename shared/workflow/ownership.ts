import { mapConcurrently } from "../concurrency.ts";
import { InputError, MissingObjectError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import type { Store, StoredObject } from "../store/store.ts";
import { LATEST, MANIFEST, PLANS, REPORT, tableFile } from "./layout.ts";
import { type Manifest, readManifest } from "./manifest.ts";

/** Every file that a run publishes says who wrote it: a table in its last bytes, the others in their first. */
const SIGNATURES: [name: RegExp, signature: string, atEnd: boolean][] = [
  [/^\w+\/data\.parquet$/, "factorfold format version ", true],
  [/^report\.html$/, '<meta name="generator" content="factorfold', false],
  [/^manifest\.json$/, '"generator": "factorfold"', false],
];
const SIGNATURE_BYTES = 512;

export const isPublishedName = (file: string): boolean => SIGNATURES.some(([name]) => name.test(file));

/** Undefined if it is gone. */
async function isOurs(
  store: Store,
  object: StoredObject | undefined,
  file: string,
  tries = 10,
): Promise<boolean | undefined> {
  if (!object) return undefined;
  const [, signature, atEnd] = SIGNATURES.find(([name]) => name.test(file)) ?? [];
  if (!signature || object.size === 0) return false;
  const start = atEnd ? Math.max(0, object.size - SIGNATURE_BYTES) : 0;
  try {
    const range = { start, end: Math.min(object.size, start + SIGNATURE_BYTES), version: object.version };
    return Buffer.from(await store.read(object.key, range)).includes(signature);
  } catch (error) {
    if (error instanceof MissingObjectError) return undefined;
    // Another run may be replacing it just now.
    if (tries === 1) throw error;
    return isOurs(store, await store.stat(object.key), file, tries - 1);
  }
}

/**
 * The files in `latest/` that a run wrote. Refuses if someone else's file has the name of one of `files`, which are
 * about to be written there.
 */
export async function claimLatest(store: Store, files: string[]): Promise<string[]> {
  const objects = await store.list(LATEST);
  const names = objects.map(({ key }) => key.slice(LATEST.length));
  const ours = await mapConcurrently(objects, 16, (object, i) => isOurs(store, object, names[i]));
  const foreign = names.find((name, i) => ours[i] === false && (name === MANIFEST || files.includes(name)));
  if (foreign) {
    throw new InputError(
      `${store.locate(LATEST + foreign)} was not written by factorfold, or has been changed since, and this run would ` +
        "replace it. Move it away, or use another --out.",
    );
  }
  return names.filter((_, i) => ours[i]);
}

/** Refuses if the store's root, where a page is about to be written, is someone else's file. */
export async function claimPage(store: Store): Promise<void> {
  if ((await isOurs(store, await store.stat(""), REPORT)) !== false) return;
  throw new InputError(
    `${store.locate("")} was not written by factorfold, and the page would replace it. Move it away, or write elsewhere.`,
  );
}

/** Refuses, before any work is done, an output that the job could not be published to. */
export async function checkWritable(store: Store, job: Job, command?: Manifest["command"]): Promise<void> {
  if (await store.stat("")) throw new InputError(`--out ${store.locate("")} is a file. Give a folder or a prefix.`);
  const latest = await readManifest(store, LATEST);
  // A run that is under way has a plan, and no manifest yet.
  if (latest ? latest.command !== command : command && (await store.list(PLANS)).length > 0) {
    throw new InputError(
      `${store.locate("")} holds the results of factorfold ${latest?.command ?? "run"}, which those of ` +
        `factorfold ${command ?? "run"} would replace in ${LATEST}. Use another --out.`,
    );
  }
  await claimLatest(store, [...job.tables.map(tableFile), ...(job.report ? [REPORT] : [])]);
}
