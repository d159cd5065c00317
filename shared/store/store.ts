export interface StoredObject {
  /** Relative to the store's root, with `/` between its parts. */
  key: string;
  /** In bytes. */
  size: number;
  /** Opaque, and different after the object is overwritten. */
  version: string;
  /** Milliseconds since 1970. */
  modified: number;
  /** From `stat`: whether the store keeps the object after it is replaced or deleted. */
  isVersioned?: boolean;
}

export interface ReadOptions {
  /** The first byte, default 0. */
  start?: number;
  /** One past the last byte, default the object's size. */
  end?: number;
  /** From `stat` or `list`. The read gives bytes of that version or throws `ChangedObjectError`. */
  version?: string;
  /** Memory in which the store may put the bytes, if they fit, instead of taking more. */
  room?: Uint8Array;
}

/** Bytes, or a range of a stored object that must still be of this version. */
export type Segment = Uint8Array | StoredRange;

export interface StoredRange extends Pick<StoredObject, "key" | "version"> {
  start: number;
  end: number;
}

/**
 * Objects under one root: a folder or an S3 prefix. The key `""` is the root itself, which is how a single input
 * file is read. Failures are thrown as `StorageError`.
 */
export interface Store {
  /** The path or `s3://` address of a key, as a user would type it. */
  locate(key: string): string;
  /** Undefined if there is no such object. A folder is not an object. */
  stat(key: string): Promise<StoredObject | undefined>;
  /** The caller owns the bytes and their buffer, which may be that of `room`. Throws `MissingObjectError` if there is no such object. */
  read(key: string, options?: ReadOptions): Promise<Uint8Array>;
  /** Atomic: readers see the old object or the whole new one. If `body` throws, nothing changes. */
  write(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void>;
  /** Every object at any depth under `folder`, which is `""` or ends in `/`, in key order. */
  list(folder: string): Promise<StoredObject[]>;
  /** Atomic, like `write`. Throws `MissingObjectError` if `from` does not exist. */
  copy(from: string, to: string): Promise<void>;
  /** Keys that do not exist are passed over. */
  delete(keys: readonly string[]): Promise<void>;
  /** `write` of the segments one after another. S3 joins large ranges without sending them. */
  join(key: string, segments: Segment[]): Promise<void>;
  /** Present if the store is a folder. */
  readonly disk?: Disk;
}

/** What a file system has to do, and can do, beyond S3. */
export interface Disk {
  /** `copy` without taking space, where it can. The two then share their bytes, so neither may ever be changed. */
  link(from: string, to: string): Promise<void>;
  /** Returns once these files, and their names, would survive a power cut. */
  flush(keys: readonly string[]): Promise<void>;
  /** Whether this very name is a symbolic link. */
  isLink(key: string): boolean;
  /** Gives a top-level folder these files in one step. False, with nothing changed, if it cannot be done there. */
  swap(folder: string, files: [from: string, name: string][], owned: OwnedFiles): Promise<boolean>;
  /** Clears up after swaps of that folder that were cut short. */
  recover(folder: string, owned: OwnedFiles): Promise<void>;
  /** Starts a copy in `folder`, which the next `join` that begins with this file, or copy of what it wrote, takes over. */
  copyEarly(file: StoredObject, folder: string): void;
  /** Removes the early copies that were not taken over. */
  dropEarlyCopies(): Promise<void>;
}

/** The files that a swap may drop from a folder, given as a key that ends in `/`. All others are carried over. */
export type OwnedFiles = (folder: string) => Promise<string[]>;
