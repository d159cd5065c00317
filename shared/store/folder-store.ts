import { randomUUID } from "node:crypto";
import fs, { type Stats } from "node:fs";
import { copyFile, link, rmdir, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { uncleared } from "../bytes.ts";
import { ChangedObjectError, MissingObjectError } from "../errors.ts";
import { EarlyCopies } from "./early-copies.ts";
import { flushFiles, flushWhile } from "./flush.ts";
import type { Disk, ReadOptions, Segment, Store, StoredObject } from "./store.ts";
import { recoverFolder, swapFolder } from "./swap-folder.ts";
import { codeOf, explained, isMissing } from "./system-errors.ts";

/** A file is written under such a name beside its place, and then renamed. Readers pass over names with a dot in front. */
export const PARTIAL_FILE = /(^|\/)\.[0-9a-f-]{36}\.partial$/;

const partialName = (): string => `.${randomUUID()}.partial`;

/** One call of `read(2)` returns at most 2 GiB. */
const READ_BYTES = 2 ** 30;

const versionOf = (stats: Stats): string => `${stats.ino}-${stats.size}-${stats.mtimeMs}`;

/** Where the file system can, the copy shares its bytes until either is written to. */
const copyFlushing = (from: string, to: string): Promise<void> =>
  flushWhile(to, copyFile(from, to, fs.constants.COPYFILE_FICLONE));

/** `like` is a file whose owner and mode the new one takes. */
async function fill(
  path: string,
  body: Uint8Array | AsyncIterable<Uint8Array>,
  flags = "wx",
  like?: Stats,
): Promise<void> {
  const file = fs.openSync(path, flags, like && 0o600);
  try {
    for await (const bytes of body instanceof Uint8Array ? [body] : body) fs.writeFileSync(file, bytes);
    if (like && process.getuid?.() === 0) fs.fchownSync(file, like.uid, like.gid);
    if (like) fs.fchmodSync(file, like.mode);
  } finally {
    fs.closeSync(file);
  }
}

/**
 * A `Store` on the local file system. Its calls block, since a trip to the thread pool takes longer than most of them
 * while the cores are busy. Each read and write first gives the event loop a turn.
 */
export class FolderStore implements Store {
  readonly disk: Disk;
  private readonly root: string;
  private readonly early = new EarlyCopies();

  constructor(root: string) {
    this.root = root;
    const aim = <T>(key: string, work: Promise<T>): Promise<T> =>
      work.catch((error) => Promise.reject(this.explain("write", key, error)));
    this.disk = {
      link: (from, to) =>
        this.replace(to, (partial) => link(this.locate(from), partial).catch(() => this.clone(from, partial))),
      flush: (keys) => aim(keys[0], flushFiles(root, keys)),
      isLink: (key) => Boolean(this.orMissing(key, () => fs.lstatSync(this.locate(key)))?.isSymbolicLink()),
      swap: (folder, files, owned) =>
        aim(
          folder,
          swapFolder(root, folder, files, owned, (from, to) => this.clone(from, to)),
        ),
      recover: (folder, owned) => aim(folder, recoverFolder(root, folder, owned)),
      copyEarly: ({ key, version, size }, folder) => {
        const path = join(root, folder, partialName());
        this.early.add(version, size, path, () => copyFlushing(this.locate(key), path));
      },
      dropEarlyCopies: () => this.early.drop(),
    };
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
      for (let filled = 0; filled < bytes.length;) {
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

  async write(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    // The root is a path that the user named: a pipe or a device is written to, and a file keeps its mode and its links.
    const named = key === "" ? this.orMissing(key, () => fs.statSync(this.root), "write") : undefined;
    if (!named) return this.replace(key, (partial) => fill(partial, body));
    if (named.isFile() && !/^\/(dev\/(fd\/|std)|proc\/)/.test(this.root))
      return this.replace(key, (partial) => fill(partial, body, "wx", named), fs.realpathSync(this.root));
    await fill(this.root, body, "a").catch((error) => Promise.reject(this.explain("write", key, error)));
  }

  join(key: string, segments: Segment[]): Promise<void> {
    return this.replace(key, async (partial) => {
      // The start of a file is cloned, which is faster than reading it and may share its bytes.
      const [first] = segments;
      const head = first instanceof Uint8Array || first?.start !== 0 ? undefined : first;
      if (head) {
        await this.clone(head.key, partial);
        if ((await this.stat(head.key))?.version !== head.version) throw new ChangedObjectError(this.locate(head.key));
      }
      await this.append(partial, head?.end, segments.slice(head ? 1 : 0));
      if (head) this.early.passOn(head.version, versionOf(fs.statSync(partial)), head.end);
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
    return this.replace(to, (partial) => this.clone(from, partial));
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (const key of keys) {
      this.orMissing(key, () => fs.unlinkSync(this.locate(key)), "delete");
      await this.removeEmptyFolders(key);
    }
  }

  /** Folders go with their last file, as prefixes do in S3; rmdir refuses one that holds anything. */
  private async removeEmptyFolders(key: string): Promise<void> {
    for (let folder = dirname(key); folder.includes("/"); folder = dirname(folder))
      await rmdir(this.locate(folder)).catch(() => {});
  }

  private async clone(from: string, path: string): Promise<void> {
    const source = await this.stat(from);
    const start = source && (await this.early.take(source.version, path));
    if (start) return this.append(path, start, [{ ...source, start, end: source.size }]);
    await copyFlushing(this.locate(from), path).catch((error) => {
      throw isMissing(error) && !fs.existsSync(this.locate(from)) ? new MissingObjectError(this.locate(from)) : error;
    });
  }

  /** Adds the segments to a file, after its first `kept` bytes if it has any. */
  private append(path: string, kept: number | undefined, segments: Segment[]): Promise<void> {
    if (kept) fs.truncateSync(path, kept);
    return flushWhile(path, fill(path, bytesOfSegments(this, segments), "a"));
  }

  /** A concurrent `delete` may remove the folder while it is still empty, so that is tried more than once. */
  private async replace(
    key: string,
    fill: (partial: string) => Promise<void>,
    path = this.locate(key),
    tries = 5,
  ): Promise<void> {
    const partial = join(dirname(path), partialName());
    await nextTurn();
    try {
      fs.mkdirSync(dirname(path), { recursive: true });
      await fill(partial);
      fs.renameSync(partial, path);
    } catch (error) {
      // Only an attempt that opened no file has left its source of bytes unread.
      const isUntouched = codeOf(error) === "ENOENT" && (error as NodeJS.ErrnoException).syscall !== "rename";
      if (isUntouched && tries > 1) return this.replace(key, fill, path, tries - 1);
      await unlink(partial).catch(() => {});
      await this.removeEmptyFolders(key);
      throw this.explain("write", key, error);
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
    return explained(error, `${verb} ${this.locate(key)}`);
  }
}

/** The bytes of the segments, a few megabytes at a time. Each piece is valid until the next is asked for. */
async function* bytesOfSegments(store: Store, segments: Segment[]): AsyncGenerator<Uint8Array> {
  const room = uncleared(2 ** 22);
  for (const segment of segments) {
    if (segment instanceof Uint8Array) yield segment;
    else {
      const { key, version, end } = segment;
      for (let start = segment.start; start < end; start += room.length)
        yield await store.read(key, { start, end: Math.min(end, start + room.length), version, room });
    }
  }
}
