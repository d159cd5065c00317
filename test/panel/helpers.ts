import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect } from "vitest";
import { InputError } from "../../shared/errors.ts";
import { readPanels } from "../../shared/input/layout/read-source.ts";
import { loadInputs } from "../../shared/input/load-inputs.ts";
import { scoped } from "../../shared/linalg/arena.ts";
import { Dense } from "../../shared/linalg/dense.ts";
import { accountOf, InputLog } from "../../shared/panel/input-log.ts";
import { DAY, formatTime, valueAt } from "../../shared/panel/panel.ts";

export const INPUTS = join(import.meta.dirname, "../fixtures/inputs");
export const FIXTURES = join(import.meta.dirname, "fixtures");

const scratch = mkdtempSync(join(tmpdir(), "factorfold-panel-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Writes files into a new folder, and gives its path. */
export function folder(files) {
  const root = mkdtempSync(join(scratch, "case-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

export const file = (content, name = "data.csv") => join(folder({ [name]: content }), name);
export const csv = (...lines) => file(`${lines.join("\n")}\n`);
export const load = (panel, options = {}) => loadInputs({ panel, values: "returns", minRowCoverage: 0.5, ...options });

/** The date that is `count` days after 1 March 2021. */
export const day = (count) => formatTime(Date.UTC(2021, 2, 1) + count * DAY, false);

/** A panel as `{ dates, ...a full column for each asset }`. */
export function plain({ times, intraday, assets, series }) {
  const columns = assets.map((asset, at) => [asset, Array.from(times, (_, row) => valueAt(series[at], row))]);
  return { dates: Array.from(times, (time) => formatTime(time, intraday)), ...Object.fromEntries(columns) };
}

export const read = async (panel, options) => plain((await load(panel, options)).panel);

/** The characteristics as `[row][field][asset]` of the panel. */
export const knownOf = ({ fields, records, ofRow, positions }) =>
  scoped(() => {
    const latest = new Dense(fields.length, records.assets.length);
    latest.values.fill(NaN);
    let taken = 0;
    return Array.from(ofRow, (snapshot) => {
      while (taken <= snapshot) records.update(taken++, latest);
      return fields.map((_, field) => positions.map((at) => latest.row(field)[at] ?? NaN));
    });
  });

/** Counts by kind. */
export const omitted = ({ account }, option = "panel") =>
  Object.fromEntries(account.omissions.filter((one) => one.option === option).map(({ kind, count }) => [kind, count]));

export const near = (values) => values.map((value) => (Number.isNaN(value) ? NaN : expect.closeTo(value, 14)));

export async function expectRefusal(promise, ...mentions) {
  const error = await promise.then(
    () => "accepted",
    (error) => error,
  );
  expect(error).toBeInstanceOf(InputError);
  for (const mention of mentions) expect(error.message).toContain(mention);
}

/** A file of returns as it is read, before any cleaning. */
export async function readRaw(path) {
  const log = new InputLog("panel", path);
  const { value } = await readPanels({ holds: "returns", isSide: false, percent: false, until: Infinity }, log);
  return { panel: value, account: accountOf([log]) };
}
