import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { Random } from "../../shared/random.ts";
import { chunkCutter } from "../../shared/workflow/chunk.ts";
import { csv, day as dayOfMarch, expectRefusal, file, folder, knownOf, load, omitted } from "./helpers.ts";

/** A lone date at the start of a month would stand for that month. */
const day = (row) => dayOfMarch(row + 7);
const FIELDS = ["close", "high", "low"];
const range = (length) => [...Array(length).keys()];
const nameOf = (asset) => `A${asset + 100_000}`;
const text = (names, rows) => [names, ...rows].map((cells) => cells.map((cell) => cell ?? "").join(",")).join("\n");

/** Returns with listings and a halt, and for each date and asset a record with gaps, or none. */
function marketOf(rows, assets, share) {
  const random = new Random(rows);
  const trades = (row, asset) => asset < 2 || (row >= asset % 7 && (asset % 5 > 0 || row < 20 || row > 30));
  const returns = range(rows).map((row) => [day(row), ...range(assets).map((a) => (trades(row, a) ? 0.01 : null))]);
  const cellOf = (row, field) =>
    random.uniform() < 0.2 || row < 3 * field ? null : 0 + Math.round(20 * random.normal());
  const records = range(rows)
    .flatMap((row) => range(assets).map((asset) => [row, asset, ...FIELDS.map((_, field) => cellOf(row, field))]))
    .filter(() => random.uniform() < share);
  const latest = FIELDS.map(() => Array(assets).fill(NaN));
  let next = 0;
  const known = range(rows).map((row) => {
    for (; records[next]?.[0] === row; next++)
      for (const [field, values] of latest.entries())
        values[records[next][1]] = records[next][2 + field] ?? values[records[next][1]];
    return structuredClone(latest);
  });
  return { panel: file(text(["date", ...range(assets).map(nameOf)], returns)), records, known, trades };
}

const spelled = (records) => records.map(([row, asset, ...values]) => [day(row), nameOf(asset), ...values]);
const longCsv = (records) => text(["date", "asset", ...FIELDS], spelled(records));
function longParquet(records, rowGroupSize, encoding) {
  const columnData = [
    ...FIELDS.map((name, field) => ({ name, type: "DOUBLE", data: records.map((record) => record[2 + field]) })),
    { name: "date", type: "TIMESTAMP", encoding, data: records.map(([row]) => new Date(day(row))) },
    { name: "asset", type: "STRING", encoding, data: records.map(([, asset]) => nameOf(asset)) },
  ];
  return Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize }));
}
const byAsset = (records) => records.toSorted((a, b) => a[1] - b[1]);
const scattered = (records) => records.map((_, at) => records[(at * 104_729) % records.length]);

describe("each row knows the last value of every field and asset, from a file that is", () => {
  const { panel, records, known } = marketOf(40, 60, 0.9);
  const filesBy = (side, name, write) =>
    folder(
      Object.fromEntries(
        range(side ? 60 : 40).map((at) => [name(at), write(records.filter((one) => one[side] === at))]),
      ),
    );
  const cells = new Map(records.map(([row, asset, ...values]) => [`${row} ${asset}`, values]));
  const stacked = FIELDS.flatMap((field, at) =>
    range(60).map((asset) => [`"('${field}', '${nameOf(asset)}')"`, at, asset]),
  );
  test.each([
    ["long by date", () => file(longCsv(records))],
    ["long by asset", () => file(longParquet(byAsset(records), 1000))],
    ["long and scattered, with plain keys", () => file(longParquet(scattered(records), 700, "PLAIN"))],
    ["long, newest first", () => file(longParquet(records.toReversed(), 1e6))],
    [
      "one for each field",
      () =>
        folder(
          Object.fromEntries(
            FIELDS.map((field, at) => [
              `${field}.csv`,
              text(
                ["date", "asset", field],
                spelled(records).map((record) => [record[0], record[1], record[2 + at]]),
              ),
            ]),
          ),
        ),
    ],
    [
      "one for each date",
      () =>
        filesBy(
          0,
          (row) => `date=${day(row)}/a.csv`,
          (own) =>
            text(
              ["asset", ...FIELDS],
              spelled(own).map((one) => one.slice(1)),
            ),
        ),
    ],
    [
      "one for each asset",
      () =>
        filesBy(
          1,
          (asset) => `${nameOf(asset)}.csv`,
          (own) =>
            text(
              ["date", ...FIELDS],
              spelled(own).map((one) => one.toSpliced(1, 1)),
            ),
        ),
    ],
    [
      "wide, under two levels",
      () =>
        file(
          text(
            ["date", ...stacked.map(([name]) => name)],
            range(40).map((row) => [
              day(row),
              ...stacked.map(([, field, asset]) => cells.get(`${row} ${asset}`)?.[field]),
            ]),
          ),
        ),
    ],
  ])("%s", async (_, write) => {
    const inputs = await load(panel, { characteristics: write(), minRowCoverage: 0 });
    expect(inputs.characteristics.fields).toEqual(FIELDS);
    expect(knownOf(inputs.characteristics)).toEqual(known);
    expect(omitted(inputs, "characteristics").repeated_values).toBeUndefined();
  });

  test("longer than a block, by asset", async () => {
    const { panel, records, known } = marketOf(700, 400, 1);
    const { characteristics } = await load(panel, {
      characteristics: file(longParquet(byAsset(records), 1e6)),
      minRowCoverage: 0,
    });
    expect(JSON.stringify(knownOf(characteristics)) === JSON.stringify(known)).toBe(true);
  });
});

describe.each([
  ["few", 2],
  ["many", 40],
])("among %s records of a date", (_, count) => {
  const names = range(count).map(nameOf);
  const panel = csv(`date,${names}`, ...range(3).map((row) => `${day(row)},${names.map(() => 0.01)}`));
  const loadWith = (lines, options) =>
    load(panel, {
      characteristics: csv("date,asset,x,y", ...names.map((name) => `${day(0)},${name},1,`), ...lines),
      ...options,
    });
  const cut = async (lines, options) => chunkCutter(await loadWith(lines, options), 64)(0);

  test("a repeat may fill a gap or agree, and a value without an asset is counted", async () => {
    const inputs = await loadWith([`${day(0)},${names[0]},1,5`, `${day(0)},,inf,7`]);
    expect(knownOf(inputs.characteristics)[2].map((values) => values.slice(0, 2))).toEqual([
      [1, 1],
      [5, NaN],
    ]);
    expect(omitted(inputs, "characteristics")).toEqual({ repeated_values: 1, unnamed_values: 2 });
  });

  test("a repeat that differs and an infinite value are refused, unless they are after --to", async () => {
    await expectRefusal(cut([`${day(0)},${names[1]},2,`]), "two values", names[1], day(0), "1 and 2");
    await expectRefusal(cut([`${day(0)},${names[0]},,1`, `${day(0)},${names[1]},,-inf`]), "infinite", names[1], day(0));
    await expectRefusal(cut([`${day(9)},${names[1]},inf,`]), "infinite", names[1], day(9));
    const late = [`${day(2)},${names[1]},inf,`, `${day(2)},${names[1]},3,`];
    expect(await cut(late, { to: day(1) })).toEqual(await cut([], { to: day(1) }));
  });

  test("two columns of one name must agree", async () => {
    const long = (second) => csv("date,asset,x,x", ...names.map((name) => `${day(0)},${name},1,${second}`));
    expect(omitted(await load(panel, { characteristics: long(1) }), "characteristics").repeated_values).toBe(count);
    await expectRefusal(load(panel, { characteristics: long(2) }), "two values");
    const wide = csv(`date,${names},${names[0]}`, `${day(0)},${names.map(() => 0.5)},2`);
    await expectRefusal(load(panel, { characteristics: wide }), "two values", names[0]);
  });

  test("a value without a date is refused", () => {
    const columnData = [
      { name: "date", type: "TIMESTAMP", data: [...names.map(() => new Date(day(0))), null] },
      { name: "asset", type: "STRING", data: [...names, names[0]] },
      { name: "x", type: "DOUBLE", data: range(count + 1) },
    ];
    return expectRefusal(
      load(panel, { characteristics: file(Buffer.from(parquetWriteBuffer({ columnData }))) }),
      "without a date",
    );
  });
});

describe("a chunk holds each row's order among the assets that traded lately", () => {
  test.each([
    ["every date has most assets", 0.9],
    ["records are too few for chunks to be kept", 0.05],
  ])("when %s, in whatever order chunks are cut", async (_, share) => {
    const { panel, records, known, trades } = marketOf(40, 60, share);
    const inputs = await load(panel, { characteristics: file(longCsv(records)), minRowCoverage: 0 });
    for (const index of [0, 4, 2, 1, 3]) expectOrder(chunkCutter(inputs, 8)(index), 8 * index);
    const cut = chunkCutter(inputs, 8);
    for (const index of [3, 4, 0, 2, 1, 4]) expectOrder(cut(index), 8 * index);

    function expectOrder({ header, arrays }, start) {
      const assets = header.assets.map((name) => Number(name.slice(1)) - 100_000);
      const uses = [...arrays.characteristicsOfRow];
      const expected = [...new Set(uses)].flatMap((snapshot) => {
        const [first, last] = [start + uses.indexOf(snapshot), start + uses.lastIndexOf(snapshot)];
        const isRanked = (asset) => range(last + 1).some((row) => row > first - 5 && trades(row, asset));
        return known[last].flatMap((all) => {
          const values = assets.map((asset) => (isRanked(asset) ? all[asset] : NaN));
          return values.map((own) => values.filter((v) => v < own).length + values.filter((v) => v <= own).length);
        });
      });
      expect([...arrays.characteristics]).toEqual(expected);
    }
  });

  test.each([2 ** 15, 2 ** 15 + 1])("for %d assets", async (count) => {
    const long = (name, value) =>
      file(
        text(
          ["date", "asset", name],
          range(count).map((a) => [day(0), nameOf(a), value(a)]),
        ),
      );
    const inputs = await load(
      long("ret", () => 0.01),
      { characteristics: long("x", (asset) => asset) },
    );
    expect([...chunkCutter(inputs, 32)(0).arrays.characteristics]).toEqual(range(count).map((asset) => 2 * asset + 1));
  });
});
