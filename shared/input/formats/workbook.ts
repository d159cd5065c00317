import readXlsxFile from "read-excel-file/universal";
import { InputError } from "../../errors.ts";
import { quoted } from "../../panel/input-log.ts";
import { checkLimit } from "../../panel/limits.ts";
import { DAY, formatTime } from "../../panel/panel.ts";
import { type CsvHints, isDatedTable } from "./csv-header.ts";

/** The library makes room for every cell up to the furthest, so those are counted first. */
function checkExtent(members: Map<string, Uint8Array>, location: string): void {
  let cells = 0;
  for (const [name, bytes] of members) {
    if (!name.startsWith("xl/") || !name.endsWith(".xml")) continue;
    let [rows, columns] = [0, 0];
    for (const [, letters, row] of new TextDecoder().decode(bytes).matchAll(/\sr\s*=\s*["']([A-Z]*)(\d+)/g)) {
      rows = Math.max(rows, Number(row));
      columns = Math.max(
        columns,
        1,
        [...letters].reduce((column, letter) => 26 * column + letter.charCodeAt(0) - 64, 0),
      );
    }
    cells += rows * columns;
  }
  checkLimit(location, "cells of a workbook", cells);
}

function cellText(cell: unknown): string {
  // A time of day is stored as a fraction of a day, and comes back a millisecond off.
  const time = cell instanceof Date ? 1000 * Math.round(cell.getTime() / 1000) : undefined;
  if (time !== undefined) return formatTime(time, time % DAY !== 0);
  return typeof cell === "string" ? `"${cell.replaceAll('"', '""').replace(/[\r\n]+/g, " ")}"` : `${cell ?? ""}`;
}

/** The sheet that holds the data, as CSV. So a sheet may have whatever titles and headers such a file may. */
export async function sheetAsCsv(
  bytes: Uint8Array,
  members: Map<string, Uint8Array>,
  location: string,
  hints: CsvHints,
): Promise<Uint8Array> {
  checkExtent(members, location);
  const sheets = (await readXlsxFile(new Uint8Array(bytes).buffer)).map(({ sheet: name, data }) => ({
    name,
    text: data.map((row) => row.map(cellText).join()).join("\n"),
  }));
  const dated = sheets.filter(({ text }) => isDatedTable(text.slice(0, 2 ** 22), hints));
  const usable = dated.length > 0 ? dated : sheets.filter(({ text }) => text !== "");
  const asked = sheets.find(({ name }) => name.trim().toLowerCase() === hints.sheet?.name.trim().toLowerCase());
  const listed = (some: typeof sheets): string => quoted(...some.map(({ name }) => name));
  if (!asked && hints.sheet?.isRequired)
    throw new InputError(
      `${location} has no sheet ${quoted(hints.sheet.name)}. It has ${listed(sheets)}. Correct --sheet.`,
    );
  if (!asked && usable.length > 1)
    throw new InputError(
      `${location} has data on the sheets ${listed(usable)}. Name one with --sheet, or save it as a file of its own.`,
    );
  return Buffer.from((asked ?? usable[0])?.text ?? "");
}
