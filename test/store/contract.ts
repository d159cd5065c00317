import { randomBytes } from "node:crypto";
import { beforeEach, expect, it } from "vitest";
import { ChangedObjectError, MissingObjectError } from "../../shared/errors.ts";
import type { Store } from "../../shared/store/store.ts";

export const bytesOf = (text: string) => new TextEncoder().encode(text);

export async function* streamOf(...pieces: (Uint8Array | Error)[]) {
  for (const piece of pieces) {
    if (piece instanceof Error) throw piece;
    yield piece;
  }
}

/** What every `Store` promises. `open` gives an empty one. */
export function storeContract(open: () => Store | Promise<Store>) {
  let store: Store;
  beforeEach(async () => {
    store = await open();
  });
  const text = async (key: string, options = {}) => new TextDecoder().decode(await store.read(key, options));
  const keys = async (folder: string) => (await store.list(folder)).map(({ key }) => key);

  it("reads what was written, whole or by range", async () => {
    await store.write("a/b", bytesOf("0123456789"));
    expect(await text("a/b")).toBe("0123456789");
    expect(await text("a/b", { start: 2, end: 5 })).toBe("234");
    expect(await text("a/b", { start: 7 })).toBe("789");
    expect(await text("a/b", { end: 1 })).toBe("0");
    expect(await text("a/b", { start: 8, end: 99 })).toBe("89");
    expect(await text("a/b", { start: 3, end: 3 })).toBe("");
    expect(await text("a/b", { start: 10 })).toBe("");
  });

  it("holds an empty object", async () => {
    await store.write("empty", streamOf());
    expect(await store.stat("empty")).toMatchObject({ size: 0 });
    expect(await text("empty")).toBe("");
    expect(await text("empty", { start: 0, end: 8 })).toBe("");
  });

  it("tells an object from a folder and from nothing", async () => {
    await store.write("a/b", bytesOf("abc"));
    const object = await store.stat("a/b");
    expect(object).toMatchObject({ key: "a/b", size: 3 });
    expect(Math.abs(Date.now() - Number(object?.modified))).toBeLessThan(3_600_000);
    for (const key of ["", "a", "a/", "a/c"]) expect(await store.stat(key)).toBeUndefined();
    await expect(store.read("a/c")).rejects.toThrow(new MissingObjectError(store.locate("a/c")));
  });

  it("reads the version that was asked for or refuses", async () => {
    await store.write("a", bytesOf("old"));
    const [{ version }] = await store.list("");
    expect((await store.stat("a"))?.version).toBe(version);
    expect(await text("a", { version, start: 1 })).toBe("ld");
    await store.write("a", bytesOf("new"));
    await expect(store.read("a", { version })).rejects.toThrow(ChangedObjectError);
  });

  it("writes and copies a long stream", async () => {
    const pieces = [7, 0, 17 * 2 ** 20, 2 ** 20].map((size) => randomBytes(size));
    await store.write("long", streamOf(...pieces));
    await store.copy("long", "copy");
    expect(Buffer.concat(pieces).equals(await store.read("copy"))).toBe(true);
  });

  it.each([10, 17 * 2 ** 20])("keeps the old object if a stream fails after %i bytes", async (size) => {
    const failure = new Error("the source broke");
    await store.write("a", bytesOf("old"));
    await expect(store.write("a", streamOf(new Uint8Array(size), failure))).rejects.toBe(failure);
    expect(await text("a")).toBe("old");
    expect(await keys("")).toEqual(["a"]);
  });

  it("lists a folder at any depth, in key order", async () => {
    for (const key of ["b/2", "b/1/x", "b/1.y", "bb/3", "a"]) await store.write(key, bytesOf(key));
    expect(await keys("b/")).toEqual(["b/1.y", "b/1/x", "b/2"]);
    expect(await keys("")).toEqual(["a", "b/1.y", "b/1/x", "b/2", "bb/3"]);
    expect(await keys("c/")).toEqual([]);
  });

  it("copies over an object, and refuses a missing source", async () => {
    await store.write("a", bytesOf("new"));
    await store.write("x/b", bytesOf("old"));
    await store.copy("a", "x/b");
    await expect(store.copy("c", "x/b")).rejects.toThrow(new MissingObjectError(store.locate("c")));
    expect([await text("a"), await text("x/b")]).toEqual(["new", "new"]);
  });

  it.each([3, 6 * 2 ** 20])("joins bytes and ranges of %i bytes, unless a source has changed", async (size) => {
    const source = randomBytes(3 * size);
    await store.write("a", source);
    const [object] = await store.list("");
    const ranges = [2 * size, 0].map((start) => ({ ...object, start, end: start + size }));
    await store.join("b", [bytesOf("<"), ...ranges, bytesOf(">")]);
    const want = Buffer.concat([bytesOf("<"), source.subarray(2 * size), source.subarray(0, size), bytesOf(">")]);
    expect(want.equals(await store.read("b"))).toBe(true);
    await store.write("a", randomBytes(3 * size));
    await expect(store.join("c", ranges)).rejects.toThrow(ChangedObjectError);
    expect(await keys("")).toEqual(["a", "b"]);
  });

  it("deletes, and passes over what is not there", async () => {
    for (const key of ["a", "b/c"]) await store.write(key, bytesOf(key));
    await store.delete([]);
    await store.delete(["b/c", "d"]);
    expect(await keys("")).toEqual(["a"]);
  });

  it.each(["a b", "a+b", "50%25 %", "größe/株式", "a&b<c>'d'", "a?b#c=d"])(
    "takes the key %s literally",
    async (key) => {
      await store.write(key, bytesOf(key));
      await store.copy(key, `${key} 2/${key}`);
      await store.delete([key]);
      expect(await keys("")).toEqual([`${key} 2/${key}`]);
      expect(await keys(`${key} 2/`)).toEqual([`${key} 2/${key}`]);
      expect(await text(`${key} 2/${key}`)).toBe(key);
    },
  );
}
