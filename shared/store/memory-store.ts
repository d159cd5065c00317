import { ChangedObjectError, MissingObjectError } from "../errors.ts";
import type { ReadOptions, Segment, Store, StoredObject } from "./store.ts";

const LARGE_BYTES = 2 ** 20;

/** A `Store` that lasts as long as the object does. */
export class MemoryStore implements Store {
  private readonly objects = new Map<string, { about: StoredObject; bytes: Uint8Array }>();
  private writes = 0;

  constructor(objects: [key: string, bytes: Uint8Array][] = []) {
    for (const [key, bytes] of objects) this.put(key, bytes);
  }

  locate(key: string): string {
    return `memory:${key}`;
  }

  async stat(key: string): Promise<StoredObject | undefined> {
    return this.objects.get(key)?.about;
  }

  async read(key: string, options?: ReadOptions): Promise<Uint8Array> {
    return new Uint8Array(this.view(key, options));
  }

  async write(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    const parts: Uint8Array[] = [];
    for await (const bytes of body instanceof Uint8Array ? [body] : body) parts.push(bytes);
    this.put(key, Buffer.concat(parts));
  }

  async list(folder: string): Promise<StoredObject[]> {
    const found = [...this.objects.values()].map(({ about }) => about).filter(({ key }) => key.startsWith(folder));
    return found.sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  /** Copies of those of the objects that are there, for another thread. */
  readAll(keys: string[]): [key: string, bytes: Uint8Array][] {
    return keys.flatMap((key) => {
      const bytes = this.objects.get(key)?.bytes;
      return bytes ? [[key, new Uint8Array(bytes)]] : [];
    });
  }

  /** The two share their bytes, which never change. */
  async copy(from: string, to: string): Promise<void> {
    this.put(to, this.view(from));
  }

  async join(key: string, segments: Segment[]): Promise<void> {
    this.put(
      key,
      Buffer.concat(segments.map((part) => (part instanceof Uint8Array ? part : this.view(part.key, part)))),
    );
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (const key of keys) {
      const bytes = this.objects.get(key)?.bytes;
      this.objects.delete(key);
      // The garbage collector would keep a large one for long after.
      if (
        bytes &&
        bytes.length > LARGE_BYTES &&
        !this.objects.values().some((other) => other.bytes.buffer === bytes.buffer)
      )
        (bytes.buffer as ArrayBuffer).transfer(0);
    }
  }

  /** As `write`, for bytes that the caller gives up. */
  put(key: string, bytes: Uint8Array): void {
    this.objects.set(key, {
      bytes,
      about: { key, size: bytes.length, version: `${++this.writes}`, modified: Date.now() },
    });
  }

  private view(key: string, { start, end, version }: ReadOptions = {}): Uint8Array {
    const object = this.objects.get(key);
    if (!object) throw new MissingObjectError(this.locate(key));
    if (version && version !== object.about.version) throw new ChangedObjectError(this.locate(key));
    return object.bytes.subarray(start, end);
  }
}
