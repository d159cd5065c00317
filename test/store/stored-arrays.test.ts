import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readArrays, writeArrays } from "../../shared/encoding/stored-arrays.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";

const values = fc.oneof(fc.float64Array(), fc.uint32Array(), fc.uint16Array());
const pieces = fc.record(
  { header: fc.array(fc.string({ unit: "grapheme" })), arrays: fc.dictionary(fc.stringMatching(/^[a-z.]+$/), values) },
  { noNullPrototype: true },
);

test("any names and any mix of arrays read back as they were", () =>
  fc.assert(
    fc.asyncProperty(pieces, async (piece) => {
      const store = new MemoryStore();
      await writeArrays(store, "piece", piece);
      expect(await readArrays(store, "piece")).toEqual(piece);
    }),
  ));

test("a piece with any byte changed, or under another key, is discarded", async () => {
  const store = new MemoryStore();
  await writeArrays(store, "piece", { header: ["a\nb"], arrays: { x: Float64Array.of(1, NaN) } });
  const sound = await store.read("piece");
  for (let at = 0; at < sound.length; at++) {
    await store.write("piece", sound.with(at, sound[at] ^ 1));
    expect(await readArrays(store, "piece")).toBeUndefined();
  }
  await store.write("other", sound);
  expect(await readArrays(store, "other")).toBeUndefined();
  expect(await store.list("")).toEqual([]);
});
