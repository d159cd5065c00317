import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as after } from "node:timers/promises";
import { codeOf } from "./system-errors.ts";

async function flush(path: string): Promise<void> {
  try {
    await using file = await open(path, process.platform === "win32" ? "r+" : "r");
    await file.sync();
  } catch (error) {
    // Some systems cannot flush a folder, and another run may have pruned a file.
    if (!["EISDIR", "EINVAL", "EPERM", "ENOENT"].includes(codeOf(error))) throw error;
  }
}

/** Flushes the files, and the folders from each up to the root. */
export async function flushFiles(root: string, keys: readonly string[]): Promise<void> {
  const withFolders = (key: string): string[] => (key === "." ? [key] : [key, ...withFolders(dirname(key))]);
  await Promise.all(Array.from(new Set(keys.flatMap(withFolders)), (key) => flush(join(root, key))));
}

const PAUSE_MS = 100;

/** Waits for `writing`, and meanwhile sends a large file to the disk, so that little is left for its last flush. */
export async function flushWhile(path: string, writing: Promise<void>): Promise<void> {
  const ended = Promise.allSettled([writing]).then(() => true);
  try {
    while (!(await Promise.race([ended, after(PAUSE_MS, false, { ref: false })]))) await flush(path);
  } finally {
    await writing;
  }
}
