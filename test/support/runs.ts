import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { axesOf } from "../../shared/input/layout/axes.ts";
import { inDateRuns } from "../../shared/input/layout/date-runs.ts";
import { Records } from "../../shared/input/layout/records.ts";
import { InputLog } from "../../shared/panel/input-log.ts";
import { DAY } from "../../shared/panel/panel.ts";
import { Random } from "../../shared/random.ts";
import { readRows } from "../../shared/results/stored-result.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { runHere } from "./run-here.ts";

/** A folder that is removed when the file's tests end. Call it at the top of the file. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "factorfold-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const timeOf = (row) => Date.UTC(2020, 0, 1) + row * DAY;
export const nameOf = (asset) => `A${String(asset).padStart(4, "0")}`;
export const grid = (rows, columns, cell) =>
  Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => cell(row, column)));

/** Rows of returns with planted factors. */
export function market({ rows, assets, factors = 2, seed = 1, gaps = 0 }) {
  const random = new Random(seed);
  const loadings = grid(assets, factors, () => random.normal());
  return Array.from({ length: rows }, () => {
    const moves = Array.from({ length: factors }, (_, k) => (0.012 * random.normal()) / (k + 1));
    return loadings.map((exposures) => {
      const value = exposures.reduce((sum, exposure, k) => sum + exposure * moves[k], 0.005 * random.normal());
      return random.uniform() < gaps ? NaN : value;
    });
  });
}

const seriesOf = (rows) =>
  rows[0].map((_, asset) => ({ first: 0, values: Float64Array.from(rows, (row) => row[asset]) }));

export function panelOf(rows) {
  const times = Float64Array.from(rows, (_, row) => timeOf(row));
  return { times, intraday: false, assets: rows[0].map((_, asset) => nameOf(asset)), series: seriesOf(rows) };
}

export const inputsOf = (panel, sides = {}) => ({
  panel,
  account: { sources: [], omissions: [], warnings: [] },
  ...sides,
});

/** From a panel for each field, on the rows and assets of the returns. */
export function characteristicsOf(panels) {
  const [{ times, assets }] = Object.values(panels);
  const [log, dates] = [new InputLog("characteristics", "file"), Int32Array.from(times.keys())];
  const fields = Object.values(panels).map(({ series }) =>
    inDateRuns
      .make({ dates }, series)
      .flatMap((stretches, asset) => stretches.map((stretch) => ({ ...stretch, asset }))),
  );
  const records = new Records(fields, axesOf(times, assets, Infinity, log), log);
  return { fields: Object.keys(panels), records, ofRow: dates, positions: [...assets.keys()] };
}

export function csvOf(rows, names = rows[0].map((_, asset) => nameOf(asset))) {
  const lines = rows.map((values, row) => [
    new Date(timeOf(row)).toISOString().slice(0, 10),
    ...values.map((value) => (Number.isNaN(value) ? "" : value)),
  ]);
  return [["date", ...names], ...lines].map((cells) => `${cells.join(",")}\n`).join("");
}

/** Every table of a run, as one object a row. */
export async function tablesOf(store, manifest) {
  const tables = {};
  for (const name of Object.keys(manifest.tables)) tables[name] = await readRows(store, manifest, name);
  return tables;
}

/** Runs a job on rows of returns or on a panel, in memory unless given a store, and reads its tables back. */
export async function runOn(data, options, { store = new MemoryStore(), ...sides } = {}) {
  const inputs = inputsOf(Array.isArray(data) ? panelOf(data) : data, sides);
  const { manifest } = await runHere(store, { panel: "panel", report: false, ...options }, inputs);
  return { manifest, ...(await tablesOf(store, manifest)) };
}

/** Keys, counts, masks and nulls are equal, and numbers within `tolerance` of their column's largest. */
export function expectSameRows(got, want, label, tolerance = 1e-6) {
  expect(got.length, label).toBe(want.length);
  for (const column of Object.keys(want[0] ?? {})) {
    const largest = want.reduce((most, row) => Math.max(most, Math.abs(Number(row[column])) || 0), 0);
    const isExact = want.every((row) => typeof row[column] !== "number" || Number.isInteger(row[column]));
    const wrong = want.findIndex((row, i) => {
      const [a, b] = [got[i][column], row[column]];
      return a !== b && (isExact || a === null || b === null || !(Math.abs(a - b) <= tolerance * largest));
    });
    if (wrong >= 0) expect(got[wrong], `${label}.${column}, row ${wrong}`).toEqual(want[wrong]);
  }
}

export function expectSameTables({ manifest: _, ...got }, { manifest: __, ...want }) {
  expect(Object.keys(got)).toEqual(Object.keys(want));
  for (const name of Object.keys(want)) expectSameRows(got[name], want[name], name);
}

/** A table's pages as text. Its footer is left off, since that names the run which wrote it. */
export function bitsOf(bytes) {
  const file = Buffer.from(bytes);
  return file.toString("latin1", 0, file.length - 8 - file.readUInt32LE(file.length - 8));
}
