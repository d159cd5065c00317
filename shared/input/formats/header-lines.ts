// Makes one name for each column out of a header of several lines.

import { quoted } from "../../panel/input-log.ts";
import { filled } from "./csv-rows.ts";
import { DATE_NAMES, FIELD_NAMES, plainName } from "./names.ts";
import { AS_IT_IS, FAILED_COLUMN, NAME_LINES, NOTE_LINES, TRANSFORM_LINES } from "./vendors.ts";

export const labelOf = (line: string[]): string => plainName(line[0] ?? "");

/** Whether its first cell says that the line describes the assets. */
export const isNoteLine = (line: string[]): boolean =>
  NOTE_LINES.has(labelOf(line)) || TRANSFORM_LINES.has(labelOf(line));

const entriesOf = (line: string[]): string[] => line.slice(1).filter((cell) => cell && cell !== FAILED_COLUMN);
const hasRepeats = (line: string[]): boolean => new Set(entriesOf(line)).size < entriesOf(line).length;

function isFieldLine(line: string[]): boolean {
  const entries = entriesOf(line)
    .map(plainName)
    .filter((name) => !DATE_NAMES.includes(name));
  return 2 * entries.filter((name) => FIELD_NAMES.has(name)).length > entries.length;
}

/** A merged cell is written once, over the first of its columns. */
function spread(line: string[], width: number): string[] {
  let last = "";
  return Array.from({ length: width }, (_, column) => {
    last = line[column] || last;
    return last;
  });
}

/** As pandas writes the columns of a header with two levels. */
function pairNames(fields: string[], assets: string[], index: string): string[] {
  const width = Math.max(fields.length, assets.length);
  // Merged cells are in the line that has fewer. In the other, an empty cell is an empty column.
  const inner = filled(fields) >= filled(assets) ? fields : assets;
  const [allFields, allAssets] = [fields, assets].map((line) => spread(line, width));
  return allFields.map((field, column) => {
    if (column === 0) return index;
    if (!inner[column] || DATE_NAMES.includes(plainName(field))) return inner[column] ?? "";
    return `('${field}', '${allAssets[column]}')`;
  });
}

/** Refuses a line that asks for a transformation, since the values under it are not yet what they should be. */
function checkTransforms(lines: string[][], names: string[], refuse: (problem: string) => never): void {
  const codes = lines.find((line) => TRANSFORM_LINES.has(labelOf(line))) ?? [];
  const asked = names.filter((_, column) => column > 0 && !AS_IT_IS.test(codes[column] ?? ""));
  if (asked.length === 0) return;
  refuse(
    `has a line ${quoted(codes[0])} that asks for a transformation of ${quoted(...asked)}, which factorfold does not apply. ` +
      "Apply it, or delete the line and give --values for what the columns hold.",
  );
}

/** `lines` are in the file's order. */
export function namesOfHeader(lines: string[][], refuse: (problem: string) => never): string[] {
  // pandas writes the name of the dates alone on a last line.
  const index =
    lines.length > 1 && filled(lines[lines.length - 1].slice(1)) === 0 ? lines[lines.length - 1] : undefined;
  const named = lines.filter((line, at) => line !== index && !(isNoteLine(line) && at > 0));
  const fields = named.findLast(isFieldLine);
  const others = named.filter(
    (line) => !isFieldLine(line) && new Set(entriesOf(line)).size > Number(named.length > 1 && !fields),
  );
  const isLabelled = (line: string[]): boolean => NAME_LINES.has(labelOf(line)) || DATE_NAMES.includes(labelOf(line));
  const assets = others.findLast(isLabelled) ?? others.at(-1);
  const dateName = (index ?? named.findLast((line) => DATE_NAMES.includes(labelOf(line))))?.[0] ?? "";

  let names = (fields && !hasRepeats(fields) && !index ? fields : (assets ?? named[named.length - 1])).slice();
  const upper =
    fields ??
    (assets && hasRepeats(assets)
      ? others.findLast((line) => line !== assets)
      : index && named.find((line) => line !== assets));
  if (assets && upper && (index || hasRepeats(upper) || hasRepeats(assets))) names = pairNames(upper, assets, dateName);
  else if (lines.length > 1 && !named.some(isFieldLine))
    names[0] = dateName || (isLabelled(names) || isNoteLine(names) ? "" : names[0]);
  checkTransforms(lines, names, refuse);
  return names.map((name) => (name === FAILED_COLUMN ? "" : name));
}
