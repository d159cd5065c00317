export interface StoredObject {
  /** Relative to the store's root, with `/` between its parts. */
  key: string;
  /** In bytes. */
  size: number;
  /** Opaque, and different after the object is overwritten. */
  version: string;
  /** Milliseconds since 1970. */
  modified: number;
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
}
