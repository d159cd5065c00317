import { ChangedObjectError, MissingObjectError } from "../errors.ts";
import type { ReadOptions, Segment, Store, StoredObject } from "./store.ts";
import { bytesOfSegments } from "./store.ts";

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

  async read(key: string, { start, end, version }: ReadOptions = {}): Promise<Uint8Array> {
    const object = this.objects.get(key);
    if (!object) throw new MissingObjectError(this.locate(key));
    if (version && version !== object.about.version) throw new ChangedObjectError(this.locate(key));
    return new Uint8Array(object.bytes.subarray(start, end));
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

  /** Copies of the objects in a folder that pass, for another thread. */
  async readAll(folder: string, passes: (key: string) => boolean): Promise<[key: string, bytes: Uint8Array][]> {
    const keys = (await this.list(folder)).map(({ key }) => key).filter(passes);
    return Promise.all(keys.map(async (key): Promise<[string, Uint8Array]> => [key, await this.read(key)]));
  }

  async copy(from: string, to: string): Promise<void> {
    await this.write(to, await this.read(from));
  }

  join(key: string, segments: Segment[]): Promise<void> {
    return this.write(key, bytesOfSegments(this, segments));
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (const key of keys) this.objects.delete(key);
  }

  private put(key: string, bytes: Uint8Array): void {
    this.objects.set(key, {
      bytes,
      about: { key, size: bytes.length, version: `${++this.writes}`, modified: Date.now() },
    });
  }
}
