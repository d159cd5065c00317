import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { valueAt } from "../../shared/panel/panel.ts";
import { day, file, omitted, readRaw } from "./helpers.ts";

// More records than one block holds, with listings, exits and gaps.
const [ROWS, ASSETS] = [18_000, 20];
const rows = [...Array(ROWS).keys()];
const assets = [...Array(ASSETS).keys()];
const dates = rows.map((row) => new Date(day(row)));
const nameOf = (asset) => `A${asset + 10}`;
const cellOf = (row, asset) =>
  row < 100 * asset || row >= ROWS - 50 * asset || (asset > 0 && (row + asset) % 97 === 0)
    ? null
    : Math.sin(row * ASSETS + asset) / 100;

const parquet = (columnData, rowGroupSize) => file(Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize })));
const long = (records, rowGroupSize) =>
  parquet(
    [
      { name: "date", type: "TIMESTAMP", data: records.map(([row]) => dates[row]) },
      { name: "asset", type: "STRING", data: records.map(([, asset]) => nameOf(asset)) },
      { name: "ret", type: "DOUBLE", data: records.map(([row, asset]) => cellOf(row, asset)) },
    ],
    rowGroupSize,
  );
const wide = (order, rowGroupSize) =>
  parquet(
    [
      { name: "date", type: "TIMESTAMP", data: order.map((row) => dates[row]) },
      ...assets.map((asset) => ({ name: nameOf(asset), type: "DOUBLE", data: order.map((row) => cellOf(row, asset)) })),
    ],
    rowGroupSize,
  );

const byDate = rows.flatMap((row) => assets.map((asset) => [row, asset]));
const byAsset = byDate.toSorted((a, b) => a[1] - b[1]).filter(([row, asset]) => cellOf(row, asset) !== null);

test.each([
  ["long by date, in one group", () => long(byDate, 1e6), 0],
  ["long by asset, in many", () => long(byAsset, 50_000), 0],
  ["long, newest first", () => long(byDate.toReversed(), 100_000), 0],
  [
    "long and scattered",
    () =>
      long(
        byDate.map((_, at) => byDate[(at * 7919) % byDate.length]),
        100_000,
      ),
    0,
  ],
  ["long, with a stretch given twice", () => long([...byAsset, ...byAsset.slice(500, 9500)], 50_000), 9000],
  ["wide, in groups", () => wide(rows, 9000), 0],
  ["wide, newest first", () => wide(rows.toReversed(), 9000), 0],
])("a large file that is %s gives every value", async (_, write, repeats) => {
  const inputs = await readRaw(write());
  const { times, series } = inputs.panel;
  expect([times.length, series.length]).toEqual([ROWS, ASSETS]);
  expect(
    byDate.find(([row, asset]) => !Object.is(valueAt(series[asset], row), cellOf(row, asset) ?? NaN)),
  ).toBeUndefined();
  expect(omitted(inputs).repeated_values ?? 0).toBe(repeats);
});
