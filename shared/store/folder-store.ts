import { randomUUID } from "node:crypto";
import fs, { type Stats } from "node:fs";
import { copyFile, rmdir, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { uncleared } from "../bytes.ts";
import { ChangedObjectError, MissingObjectError, StorageError } from "../errors.ts";
import type { ReadOptions, Store, StoredObject } from "./store.ts";

/** Files are written here and renamed into place, so no reader of a table's folder ever meets half of one. */
export const PARTIAL_FOLDER = "work/partial/";

/** One call of `read(2)` returns at most 2 GiB. */
const READ_BYTES = 2 ** 30;

const ADVICE: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space and run again; finished tasks are kept",
  EDQUOT: "the disk quota is used up. Free some space and run again; finished tasks are kept",
  EACCES: "permission was denied. Choose a location that you may use",
  EROFS: "the file system is read-only. Choose a location that you may write to",
  ENOTDIR: "a part of that path is a file, not a folder. Choose another location",
};

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";
const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(codeOf(error));
const versionOf = (stats: Stats): string => `${stats.ino}-${stats.size}-${stats.mtimeMs}`;

/**
 * A `Store` on the local file system. Its calls block, since a trip to the thread pool takes longer than most of them
 * while the cores are busy. Each read and write first gives the event loop a turn.
 */
export class FolderStore implements Store {
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  locate(key: string): string {
    return key === "" ? this.root : join(this.root, key);
  }

  async stat(key: string): Promise<StoredObject | undefined> {
    const stats = this.orMissing(key, () => fs.statSync(this.locate(key)));
    return stats?.isFile() ? { key, size: stats.size, version: versionOf(stats), modified: stats.mtimeMs } : undefined;
  }

  async read(key: string, { start = 0, end = Infinity, version, room }: ReadOptions = {}): Promise<Uint8Array> {
    await nextTurn();
    const file = this.orMissing(key, () => fs.openSync(this.locate(key), "r"));
    if (file === undefined) throw new MissingObjectError(this.locate(key));
    try {
      const length = Math.max(0, Math.min(end, fs.fstatSync(file).size) - start);
      const bytes = room && room.length >= length ? room.subarray(0, length) : uncleared(length);
      for (let filled = 0; filled < bytes.length; ) {
        const count = fs.readSync(file, bytes, filled, Math.min(READ_BYTES, bytes.length - filled), start + filled);
        if (count === 0) throw new ChangedObjectError(this.locate(key));
        filled += count;
      }
      if (version && version !== versionOf(fs.fstatSync(file))) throw new ChangedObjectError(this.locate(key));
      return bytes;
    } catch (error) {
      throw this.explain("read", key, error);
    } finally {
      fs.closeSync(file);
    }
  }

  write(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    return this.replace(key, async (partial) => {
      const file = fs.openSync(partial, "wx");
      try {
        for await (const bytes of body instanceof Uint8Array ? [body] : body) fs.writeFileSync(file, bytes);
      } finally {
        fs.closeSync(file);
      }
    });
  }

  async list(folder: string): Promise<StoredObject[]> {
    const entries = this.orMissing(folder, () => fs.readdirSync(this.locate(folder), { withFileTypes: true })) ?? [];
    const found = await Promise.all(
      entries.map(async (entry) => {
        const key = folder + entry.name;
        return entry.isDirectory() ? this.list(`${key}/`) : ((await this.stat(key)) ?? []);
      }),
    );
    return found.flat().sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  copy(from: string, to: string): Promise<void> {
    return this.replace(to, (partial) =>
      copyFile(this.locate(from), partial, fs.constants.COPYFILE_FICLONE).catch((error) => {
        throw isMissing(error) ? new MissingObjectError(this.locate(from)) : error;
      }),
    );
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (const key of keys) {
      this.orMissing(key, () => fs.unlinkSync(this.locate(key)), "delete");
      // Folders go with their last file, as prefixes do in S3; rmdir refuses one that holds anything.
      for (
        let folder = dirname(key);
        folder.includes("/") && `${folder}/` !== PARTIAL_FOLDER;
        folder = dirname(folder)
      ) {
        await rmdir(this.locate(folder)).catch(() => {});
      }
    }
  }

  private async replace(key: string, fill: (partial: string) => Promise<void>): Promise<void> {
    const partial = key === "" ? `${this.root}.${randomUUID()}.partial` : this.locate(PARTIAL_FOLDER + randomUUID());
    await nextTurn();
    try {
      fs.mkdirSync(dirname(partial), { recursive: true });
      await fill(partial);
      this.moveIntoPlace(partial, this.locate(key));
    } catch (error) {
      await unlink(partial).catch(() => {});
      throw this.explain("write", key, error);
    }
  }

  /** A concurrent `delete` may remove the empty folder between the two steps, so they are tried more than once. */
  private moveIntoPlace(partial: string, path: string, tries = 5): void {
    try {
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.renameSync(partial, path);
    } catch (error) {
      if (codeOf(error) !== "ENOENT" || tries === 1) throw error;
      this.moveIntoPlace(partial, path, tries - 1);
    }
  }

  private orMissing<T>(key: string, call: () => T, verb = "read"): T | undefined {
    try {
      return call();
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw this.explain(verb, key, error);
    }
  }

  private explain(verb: string, key: string, error: unknown): unknown {
    if (!(error instanceof Error && "syscall" in error)) return error;
    const reason = ADVICE[codeOf(error)] ?? error.message;
    return new StorageError(`Could not ${verb} ${this.locate(key)}: ${reason}.`, { cause: error });
  }
}
