import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DateDay, Float64, Table, tableToIPC, Utf8, vectorFromArray } from "apache-arrow";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { parquetMetadata } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/panel/limits.ts";
import { FolderStore } from "../../shared/store/folder-store.ts";
import { day, expectRefusal, FIXTURES, file, folder, INPUTS, load, plain, read, readRaw } from "./helpers.ts";

const seed = 20210301;
const NAMES = ["AAA", "BRK.B", "NA", "TRUE", "007", "a,b", 'say "x"', "x;y", "=1+1", "日本", "<script>", "constructor"];
const cell = fc.option(
  fc.double({ min: -0.15, max: 0.15, noNaN: true }).map((x) => x + 0),
  { freq: 4 },
);

/** Assets in any order, and rows of `[date, ...values]` in any order. */
const panels = fc.shuffledSubarray(NAMES, { minLength: 2 }).chain((assets) =>
  fc
    .uniqueArray(fc.tuple(fc.nat(400).map(day), ...assets.map(() => cell)), {
      minLength: 1,
      maxLength: 25,
      selector: ([date]) => date,
    })
    .filter((rows) => rows.some((row) => row.slice(1).some((value) => value !== null)))
    .map((rows) => ({ assets, rows })),
);

const shapes = {
  wide: ({ assets, rows }) => ({ names: ["date", ...assets], rows }),
  long: ({ assets, rows }) => ({
    names: ["date", "asset", "ret"],
    rows: assets.flatMap((asset, at) => rows.map((row) => [row[0], asset, row[at + 1]])),
  }),
};

const text = ({ names, rows }, separator, mark = ".") => {
  const spell = (cell) =>
    typeof cell === "string" ? `"${cell.replaceAll('"', '""')}"` : String(cell ?? "").replace(".", mark);
  return Buffer.from([names, ...rows].map((row) => row.map(spell).join(separator)).join("\n"));
};
const columns = ({ names, rows }) =>
  names.map((name, at) => ({ name, data: rows.map((row) => (at === 0 ? new Date(row[0]) : row[at])) }));
const parquet = (table) => {
  const typeOf = (name) => (name === "date" ? "TIMESTAMP" : name === "asset" ? "STRING" : "DOUBLE");
  const columnData = columns(table).map((one) => ({ ...one, type: typeOf(one.name) }));
  return Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 7 }));
};
const arrow = (table, kind) => {
  const typeOf = (name) => (name === "date" ? new DateDay() : name === "asset" ? new Utf8() : new Float64());
  return tableToIPC(
    new Table(Object.fromEntries(columns(table).map(({ name, data }) => [name, vectorFromArray(data, typeOf(name))]))),
    kind,
  );
};

const forms = {
  csv: (table) => file(text(table, ",")),
  "decimal commas": (table) => file(text(table, "\t", ",")),
  gzip: (table) => file(gzipSync(text(table, "|"))),
  zip: (table) => file(zipSync({ "a.csv": text(table, ",") })),
  parquet: (table) => file(parquet(table)),
  "arrow file": (table) => file(arrow(table, "file")),
  "arrow stream": (table) => file(arrow(table, "stream")),
  "mixed folder": ({ names, rows }) =>
    folder({
      "a.parquet": parquet({ names, rows: rows.filter((_, at) => at % 2 === 0) }),
      "b.csv": text({ names, rows: rows.filter((_, at) => at % 2 === 1) }, ","),
    }),
};

describe.each(Object.keys(shapes))("any %s panel, in any order, reads back the same", (shape) => {
  test.each(Object.keys(forms))("%s", (form) =>
    fc.assert(
      fc.property(panels, async (panel) => {
        const rows = panel.rows.toSorted(([a], [b]) => (a < b ? -1 : 1));
        const series = panel.assets.map((asset, at) => [asset, rows.map((row) => row[at + 1] ?? NaN)]);
        expect(plain((await readRaw(forms[form](shapes[shape](panel)))).panel)).toEqual({
          dates: rows.map(([date]) => date),
          ...Object.fromEntries(series),
        });
      }),
      { seed, numRuns: 25 },
    ),
  );
});

test.each(["returns", "prices"])("later rows never change earlier %s", (values) =>
  fc.assert(
    fc.property(panels, fc.nat(400).map(day), async ({ assets, rows }, to) => {
      const level = (value) => (value === null || values === "returns" ? value : 1 + value);
      const base = [-2, -1].map((at) => [day(at), ...assets.map(() => 0.01 * at)]);
      const all = [...base, ...rows].map(([date, ...cells]) => [date, ...cells.map(level)]);
      const write = (rows) => forms.csv({ names: ["date", ...assets], rows });
      const inputs = await load(write(all.filter(([date]) => date <= to)), { values });
      const early = plain(inputs.panel);
      const whole = Object.entries(await read(write(all), { values }));
      const heldBack = inputs.account.omissions.find(({ kind }) => kind === "unfinished_rows")?.examples[0];
      const rowsKnown = whole
        .find(([name]) => name === "dates")[1]
        .filter((date) => date <= to && date !== heldBack).length;
      expect(Object.fromEntries(whole.map(([name, column]) => [name, column.slice(0, rowsKnown)]))).toEqual(early);
      expect(await read(write(all), { values, to })).toEqual(early);
    }),
    { seed, numRuns: 40 },
  ),
);

describe("damaged bytes give a panel or our error", () => {
  const samples = [
    ...["clean.csv", "newest-first.csv.gz", "midnight-in-tokyo.parquet", "polars-decimal.parquet"].map((name) =>
      join(INPUTS, name),
    ),
    ...["pandas-lz4.feather", "polars-long.arrow"].map((name) => join(INPUTS, name)),
    ...["pandas.csv.zip", "pyarrow-none.parquet", "pyarrow-delta.parquet", "pyarrow-stream.arrows"].map((name) =>
      join(FIXTURES, "same", name),
    ),
  ];
  test.each(samples.map((path) => [path.replace(/.*[/\\]/, ""), readFileSync(path)]))("%s", async (_, sound) => {
    const edits = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.constantFrom(0, 1, 10, 34, 127, 128, 255)), {
      minLength: 1,
      maxLength: 4,
    });
    let refusals = 0;
    await fc.assert(
      fc.property(fc.noBias(edits), fc.option(fc.nat(sound.length), { freq: 2 }), async (changes, cut) => {
        const bytes = Buffer.from(sound.subarray(0, changes.length > 3 ? (cut ?? undefined) : undefined));
        for (const [at, byte] of changes) bytes[at] = byte;
        await load(file(bytes)).catch((error) => {
          expect(error).toBeInstanceOf(InputError);
          refusals++;
        });
      }),
      { seed, numRuns: 100 },
    );
    expect(refusals).toBeGreaterThan(10);
  });

  test("an Arrow batch that claims more rows than its columns have", async () => {
    const bytes = Buffer.from(
      arrow({ names: ["date", "A"], rows: Array.from({ length: 77 }, (_, at) => [day(at), 0.01]) }, "stream"),
    );
    bytes.writeBigInt64LE(5000n, bytes.indexOf(new Uint8Array(BigInt64Array.of(77n).buffer)));
    await expectRefusal(load(file(bytes)), "damaged");
  });

  test("a Parquet page's checksum is checked", async () => {
    const bytes = readFileSync(join(FIXTURES, "same", "pyarrow-small-pages-v2.parquet"));
    const { data_page_offset: end } = parquetMetadata(new Uint8Array(bytes).buffer).row_groups[0].columns[2].meta_data;
    // The last byte of the dictionary of returns.
    bytes[Number(end) - 1] ^= 1;
    await expectRefusal(load(file(bytes)), "checksum");
  });

  test("a zip file's checksum is checked", async () => {
    const bytes = Buffer.from(zipSync({ "a.csv": Buffer.from("date,A\n2021-03-01,0.01\n") }, { level: 0 }));
    bytes.write("0.02", bytes.indexOf("0.01"));
    await expectRefusal(load(file(bytes)), "checksum");
  });
});

describe("limits", () => {
  test.each(["bomb.parquet", "bomb.feather"])("%s", (name) =>
    expectRefusal(load(join(FIXTURES, "other", name)), name, "limit"),
  );

  test("a gzip bomb", () => {
    const member = gzipSync(Buffer.alloc(2 ** 24, "0,"));
    return expectRefusal(load(file(Buffer.concat(Array(30).fill(member)))), "limit", "unpacked");
  });

  test.each([
    [2 ** 30, "limit"],
    [100, "damaged"],
  ])("a zip file that claims %d bytes", (size, mention) => {
    const bytes = Buffer.from(zipSync({ "a.csv": Buffer.alloc(2 ** 21) }, { level: 0 }));
    bytes.writeUint32LE(size, bytes.lastIndexOf("PK\x01\x02") + 24);
    return expectRefusal(load(file(bytes)), mention);
  });

  test("a file that is too large", () => {
    const path = file("date,A\n");
    truncateSync(path, LIMITS.bytes + 1);
    return expectRefusal(load(path), "limit");
  });

  test("a sound file for which there is no memory is not called damaged", async () => {
    const path = forms.parquet({ names: ["date", "A"], rows: [[day(0), 0.01]] });
    const allocations = vi.spyOn(Buffer, "allocUnsafeSlow");
    allocations.mockImplementation((size) => Buffer.from(new ArrayBuffer(size === 8 ? 2 ** 52 : size)));
    await expectRefusal(load(path), "more memory").finally(() => allocations.mockRestore());
  });

  test("a few values that span too many cells", () => {
    const rows = Array.from({ length: 21_000 }, (_, at) => `${day(0)},S${at},0.01\n${day(at + 1)},S${at},0.01`);
    return expectRefusal(load(file(["date,asset,ret", ...rows].join("\n"))), "limit", "cells");
  });
});

test("of a large Parquet file only the used columns are fetched and hashed, from one version", async () => {
  const rows = Array.from({ length: 40 }, (_, at) => at);
  const columnData = [
    { name: "date", data: rows.map(day) },
    { name: "filing", data: rows.map((at) => String(at).padEnd(2 ** 20)) },
    { name: "ticker", data: rows.map(() => "A") },
    { name: "ret", data: rows.map((at) => ((-1) ** at * (at + 1)) / 1000) },
  ];
  const path = file(Buffer.from(parquetWriteBuffer({ columnData, codec: "UNCOMPRESSED", statistics: false })));
  const reads = vi.spyOn(FolderStore.prototype, "read");
  expect((await read(path)).A).toEqual(columnData[3].data);
  const ranges = reads.mock.calls.map(([, range]) => range);
  reads.mockRestore();
  expect(ranges).toHaveLength(4);
  expect(ranges.every(({ version }) => version)).toBe(true);
  expect(ranges.reduce((bytes, { start = 0, end }) => bytes + end - start, 0)).toBeLessThan(2 ** 21);

  const digestOf = async (path) => (await load(path)).account.sources[0].digest;
  const bytes = readFileSync(path);
  expect(await digestOf(file(bytes))).toBe(await digestOf(path));
  bytes[bytes.indexOf(new Uint8Array(Float64Array.of(0.017).buffer))]++;
  expect(await digestOf(file(bytes))).not.toBe(await digestOf(path));
});
