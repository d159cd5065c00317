import { crc32, createGunzip, gunzipSync } from "node:zlib";
import { InputError } from "../../errors.ts";
import { checkLimit, checkUnpacked } from "../../panel/limits.ts";

/** The member that makes a zip archive an xlsx workbook. */
export const WORKBOOK = "xl/workbook.xml";

/** Unpacks twice: first only to count, so that a bomb is refused without being held. */
export async function gunzip(bytes: Uint8Array, location: string): Promise<Uint8Array> {
  let size = 0;
  for await (const piece of createGunzip({ chunkSize: 2 ** 18 }).end(bytes)) {
    size += piece.length;
    checkUnpacked(location, bytes.length, size);
  }
  // One byte to spare lets zlib finish in its first buffer, which it then returns without a copy.
  return gunzipSync(bytes, { chunkSize: Math.max(64, size + 1) });
}

/** The files of a zip archive by path. */
export async function unzip(bytes: Uint8Array, location: string): Promise<Map<string, Uint8Array>> {
  const { Unzip, UnzipInflate, unzipSync } = await import("fflate");
  const sizes = new Map<string, number>();
  let total = 0;
  unzipSync(bytes, {
    filter: ({ name, originalSize }) => {
      total += originalSize;
      checkUnpacked(location, bytes.length, total);
      sizes.set(name, originalSize);
      return false;
    },
  });
  if (sizes.has(WORKBOOK)) checkLimit(location, "unpacked bytes of a workbook", total);
  else if (sizes.has("[Content_Types].xml") || sizes.has("mimetype")) {
    throw new InputError(
      `${location} is a workbook or a document, but not in the xlsx format. Save it as that, or as CSV UTF-8.`,
    );
  }

  // Streaming into arrays of the declared sizes stops at once if a file is larger than it claims.
  const files = new Map<string, Uint8Array>();
  const stream = new Unzip((file) => {
    const content = new Uint8Array(sizes.get(file.name) ?? 0);
    let filled = 0;
    file.ondata = (error, piece, isLast) => {
      if (error) throw error;
      content.set(piece, filled);
      filled += piece.length;
      if (isLast) files.set(file.name, content);
    };
    file.start();
  });
  stream.register(UnzipInflate);
  const step = 2 ** 14;
  for (let at = 0; at < bytes.length; at += step) stream.push(bytes.subarray(at, at + step), at + step >= bytes.length);

  // The library neither checks nor shows checksums, but a sound file's is in the list at the end of the archive.
  const archive = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const name of sizes.keys()) {
    const content = files.get(name);
    const checksum = content && new Uint8Array(Uint32Array.of(crc32(content)).buffer);
    if (!checksum || archive.lastIndexOf(checksum) < 0) throw new Error(`${name} fails its checksum`);
  }
  return files;
}
