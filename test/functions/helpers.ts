import { execFile } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { findManifest, readTable } from "../../shared/results/stored-result.ts";
import { openStore } from "../../shared/store/open-store.ts";

const MAIN = join(import.meta.dirname, "../../dist/cli/main.cjs");

/** Runs the built CLI in a folder. The words of `line` are its arguments. */
export function factorfold(line: string, cwd: string) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [MAIN, ...line.split(" ")], { cwd }, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  });
}

/** Every column of the latest run, by `table.column`. */
async function columnsIn(out: string) {
  const store = await openStore(out);
  const manifest = await findManifest(store);
  const columns: Record<string, (string | number)[]> = {};
  for (const name of Object.keys(manifest.tables)) {
    const table = await readTable(store, manifest, name);
    for await (const batch of table.batches()) {
      table.columns.forEach(({ name: column, type }, i) => {
        const cells = Array.from(batch[i], (cell) => (type === "text" ? table.texts[cell] : cell));
        columns[`${name}.${column}`] = (columns[`${name}.${column}`] ?? []).concat(cells);
      });
    }
  }
  return columns;
}

/** Text and nulls are equal, and numbers are within 1e-9 of their column's largest. */
export async function expectSameTables(out: string, expectedOut: string) {
  const [actual, expected] = await Promise.all([columnsIn(out), columnsIn(expectedOut)]);
  expect(Object.keys(actual)).toEqual(Object.keys(expected));
  expect(expected["folds.as_of"].length).toBeGreaterThan(0);
  for (const [name, cells] of Object.entries(expected)) {
    const scale = cells.reduce((most, cell) => Math.max(most, Math.abs(cell) || 0), 0);
    const differs = (cell, row) =>
      !Object.is(cell, cells[row]) && !(typeof cell === "number" && Math.abs(cell - cells[row]) <= 1e-9 * scale);
    expect([actual[name].length, actual[name].findIndex(differs)], name).toEqual([cells.length, -1]);
  }
}
