import { createHash } from "node:crypto";
import { basename, resolve } from "node:path";
import { mapConcurrently } from "../concurrency.ts";
import { InputError } from "../errors.ts";
import { DAY } from "../panel/panel.ts";
import { FolderStore } from "../store/folder-store.ts";
import { withoutOutputs } from "../store/own-output.ts";
import { S3Store } from "../store/s3-store.ts";
import type { Store, StoredObject } from "../store/store.ts";
import { UPLOAD_DAYS, UPLOADS } from "./deployment.ts";

const READ_BYTES = 2 ** 24;
/** Such as `.git` and `.env`. No reader would use them, so they stay on this machine. */
const HIDDEN = /(^|\/)\./;

async function* bytesOf(
  store: Store,
  { key, size, version }: StoredObject,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < size; start += READ_BYTES) {
    signal?.throwIfAborted();
    yield store.read(key, { start, end: start + READ_BYTES, version });
  }
}

/**
 * Copies a local file or folder into the bucket, and returns its address. That is named for its content, so the same
 * files are sent once, and no upload changes what another run is reading.
 */
export async function upload(path: string, bucket: string, signal?: AbortSignal): Promise<string> {
  const source = new FolderStore(path);
  const lone = await source.stat("");
  const files = lone ? [lone] : withoutOutputs(await source.list("")).filter(({ key }) => !HIDDEN.test(key));
  if (files.length === 0)
    throw new InputError(`${path} does not exist or is empty. Give a local path or an s3:// address.`);
  const hash = createHash("sha256");
  for (const file of files) {
    hash.update(JSON.stringify([file.key, file.size]));
    for await (const bytes of bytesOf(source, file, signal)) hash.update(bytes);
  }
  const target = new S3Store(`${bucket}${UPLOADS}${hash.digest("hex").slice(0, 32)}/${basename(resolve(path))}`);
  await mapConcurrently(files, 4, async (file) => {
    // An older copy is renewed, so that it cannot expire while the run may still be redriven.
    const age = Date.now() - ((await target.stat(file.key))?.modified ?? 0);
    if (age > (UPLOAD_DAYS / 2) * DAY) await target.write(file.key, bytesOf(source, file, signal));
  });
  return target.locate("");
}
