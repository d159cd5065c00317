import { filled, rowParser, widthOf } from "./csv-rows.ts";
import type { DateReader } from "./dates.ts";
import type { FileColumn } from "./frame.ts";
import { isNoteLine, labelOf, namesOfHeader } from "./header-lines.ts";
import { DATE_NAMES, plainName } from "./names.ts";
import { isMissing, marksOf } from "./numbers.ts";
import { BAR_ORDER } from "./vendors.ts";

/** In the order that breaks ties: a comma is the likeliest to occur inside cells. */
const SEPARATORS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 200;
const SAMPLE_CELLS = 100_000;

export interface CsvHints {
  dates: DateReader;
  dateColumn?: string;
  /** Of a workbook. A side file need not have it. */
  sheet?: { name: string; isRequired: boolean };
}

export interface CsvHeader {
  separator: string;
  columns: FileColumn[];
  /** Rows that are not blank: the titles, then those of the header. */
  titles: string[][];
  rows: string[][];
}

interface Sample {
  separator: string;
  /** The first rows that are not blank. */
  rows: string[][];
}

function sampleOf(text: string, separator: string): Sample {
  const rows: string[][] = [];
  let cells = 0;
  rowParser(separator, (row) => {
    if (filled(row) > 0) cells += rows[rows.push(row) - 1].length;
    return rows.length < SAMPLE_ROWS && (cells < SAMPLE_CELLS || rows.length < 8);
  })(text);
  return { separator, rows };
}

/** The row that has dates under it: in a column named for them or, failing that, in the first. */
function findDatedHeader({ rows }: Sample, { dates, dateColumn }: CsvHints): [row: number, column: number] | undefined {
  const isDate = (row: number, column: number) => dates.looksLikeDate(rows[row]?.[column] ?? "");
  const names = [...(dateColumn ? [plainName(dateColumn)] : []), ...DATE_NAMES];
  for (let row = 0; row < rows.length - 1; row++) {
    if (rows[row].length < 2) continue;
    if (isDate(row, 0) && isDate(row + 1, 0)) break;
    const plain = rows[row].map(plainName);
    const named = names
      .map((name) => plain.indexOf(name))
      .find((at) => at >= 0 && [1, 2].some((below) => dates.couldBeDate(rows[row + below]?.[at] ?? "")));
    if (named !== undefined && !DATE_NAMES.includes(plainName(rows[row + 1][named] ?? ""))) return [row, named];
    if (!isDate(row, 0) && isDate(row + 1, 0) && widthOf(rows[row]) >= Math.max(2, widthOf(rows[row + 1])))
      return [row, 0];
  }
  return undefined;
}

function kindOf(cells: string[], dates: DateReader): FileColumn["kind"] {
  let kind: FileColumn["kind"] | undefined;
  for (const cell of cells) {
    if (isMissing(cell)) continue;
    if (/^\d+$/.test(cell)) kind = "integer";
    // A spreadsheet's #DIV/0! marks a column of numbers, where it is refused rather than passed over.
    else if (cell[0] === "#" || marksOf(cell).length > 0) return "number";
    else kind ??= dates.looksLikeDate(cell) ? "time" : "text";
  }
  // Capitals alone are missing codes among numbers, but tickers if they fill the column.
  return kind ?? (cells.every((cell) => /^[A-Z]$/.test(cell)) && new Set(cells).size > 2 ? "text" : "number");
}

const hasNumbers = (row: string[]): boolean => row.slice(1).some((cell) => marksOf(cell).length > 0);

/** The first line of the header around line `at`, and one past its last. */
function headerAround(rows: string[][], at: number, isDated: (row: string[]) => boolean): [top: number, end: number] {
  const first = rows.findIndex((row, line) => line > at && isDated(row));
  const width = widthOf(rows[first] ?? []);
  const isWide = (row: string[] | undefined): row is string[] =>
    row !== undefined && filled(row) > 1 && 2 * widthOf(row) > Math.max(width, 3) && !isDated(row);
  let [top, end] = [at, at + 1];
  while (isWide(rows[top - 1]) && (isNoteLine(rows[top - 1]) || !/^\d/.test(rows[top - 1][0]))) top--;
  // A line of numbers is part of a header only if it says what they are. Otherwise its date is mistyped.
  if (
    top < at &&
    rows[at][0] &&
    hasNumbers(rows[at]) &&
    !isNoteLine(rows[at]) &&
    !DATE_NAMES.includes(labelOf(rows[at]))
  )
    end--;
  while (end > at && end < first && (isNoteLine(rows[end]) || (isWide(rows[end]) && !hasNumbers(rows[end])))) end++;
  return [top, end];
}

/** The names of a file without a header, if its values show them: a bar, or in a folder a date and one value. */
function impliedNames(rows: string[][], { dates }: CsvHints, isPart: boolean): string[] | undefined {
  if (!rows.every(([date]) => dates.looksLikeDate(date))) return undefined;
  if (isPart && rows.every((row) => widthOf(row) === 2)) return ["date", "value"];
  const isBar = (row: string[]): boolean => {
    const [open, high, low, close] = row.slice(1, 5).map(Number);
    return low <= Math.min(open, close) && Math.max(open, close) <= high && high < 20 * low;
  };
  return isPart && rows.every(isBar) ? rows[0].map((_, column) => BAR_ORDER[column] ?? "") : undefined;
}

/** Whether the text has dates under a header. */
export const isDatedTable = (text: string, hints: CsvHints): boolean =>
  findDatedHeader(sampleOf(text, ","), hints) !== undefined;

/** Finds the separator and the header in the first lines of a file, under any titles. Undefined if all are blank. */
export function findHeader(
  text: string,
  hints: CsvHints,
  isPart: boolean,
  refuse: (problem: string) => never,
): CsvHeader | undefined {
  const { dates } = hints;
  const samples = SEPARATORS.filter((mark) => mark === "," || text.includes(mark)).map((mark) => sampleOf(text, mark));
  const dated = samples.map((sample) => findDatedHeader(sample, hints));
  const split = samples.map(({ rows }) => rows.filter((row) => row.length > 1).length);
  const best = dated.some(Boolean) ? dated.findIndex(Boolean) : split.indexOf(Math.max(...split));
  const { separator, rows } = samples[best];
  if (rows.length === 0) return undefined;
  const widths = rows.map(widthOf);
  const implied = dated[best] ? undefined : impliedNames(rows, hints, isPart);
  const [at, dateColumn] = dated[best] ?? [widths.indexOf(Math.max(...widths)), implied ? 0 : -1];
  const isDated = (row: string[]): boolean => dateColumn < 0 || dates.couldBeDate(row[dateColumn] ?? "");

  const [top, end] = implied ? [0, 0] : dateColumn < 0 ? [at, at + 1] : headerAround(rows, at, isDated);
  const lines = rows.slice(top, end).map((line) => line.map((name) => name.replaceAll(`${separator}\n`, " ").trim()));
  const body = rows.slice(end).filter(isDated);
  const columns = (implied ?? namesOfHeader(lines, refuse)).map((name, column): FileColumn => {
    const cells = body.map((row) => row[column] ?? "");
    const isRepeat =
      dateColumn >= 0 &&
      name !== "" &&
      /^(date|dates|datum)\d*$/.test(plainName(name)) &&
      cells.some((cell) => dates.couldBeDate(cell));
    return { name, kind: column === dateColumn || isRepeat ? "time" : kindOf(cells, dates) };
  });
  return { separator, columns, titles: rows.slice(0, top), rows: rows.slice(top, end) };
}
