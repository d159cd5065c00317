import { filled, rowParser, widthOf } from "./csv-rows.ts";
import type { DateReader } from "./dates.ts";
import type { Column } from "./frame.ts";
import { DATE_NAMES, plainName } from "./names.ts";
import { isMissing, marksOf } from "./numbers.ts";

/** In the order that breaks ties: a comma is the likeliest to occur inside cells. */
const SEPARATORS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 200;
const SAMPLE_CELLS = 100_000;

export interface CsvHints {
  dates: DateReader;
  dateColumn?: string;
}

export interface CsvHeader {
  separator: string;
  columns: Column[];
  /** Rows that are not blank: the titles, then the one or three of the header. */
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
      .find((at) => at >= 0 && (isDate(row + 1, at) || isDate(row + 2, at)));
    if (named !== undefined && !DATE_NAMES.includes(plainName(rows[row + 1][named] ?? ""))) return [row, named];
    if (!isDate(row, 0) && isDate(row + 1, 0) && widthOf(rows[row]) >= Math.max(2, widthOf(rows[row + 1])))
      return [row, 0];
  }
  return undefined;
}

function kindOf(cells: string[], dates: DateReader): Column["kind"] {
  let kind: Column["kind"] | undefined;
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

/** Finds the separator and the header in the first lines of a file, under any titles. Undefined if all are blank. */
export function findHeader(text: string, hints: CsvHints): CsvHeader | undefined {
  const samples = SEPARATORS.filter((mark) => mark === "," || text.includes(mark)).map((mark) => sampleOf(text, mark));
  const dated = samples.map((sample) => findDatedHeader(sample, hints));
  const split = samples.map(({ rows }) => rows.filter((row) => row.length > 1).length);
  const best = dated.some(Boolean) ? dated.findIndex(Boolean) : split.indexOf(Math.max(...split));
  const { separator, rows } = samples[best];
  if (rows.length === 0) return undefined;
  const widths = rows.map(widthOf);
  const widest = Math.max(...widths);
  const [at, dateColumn] = dated[best] ?? [widths.indexOf(widest), -1];

  // pandas writes two levels of names as two rows, and the name of the dates alone on a third.
  const stacked = at >= 2 && widths[at] === 1 && widths[at - 1] > 1 && widths[at - 2] === widths[at - 1];
  const top = stacked ? at - 2 : at;
  const names = rows[top].map((name, column) => {
    if (!stacked) return name.replaceAll(`${separator}\n`, " ").trim();
    return column === 0 || !name ? (rows[at][column] ?? "") : `('${name}', '${rows[at - 1][column]}')`;
  });
  const body = rows.slice(at + 1).filter((row) => dateColumn < 0 || hints.dates.looksLikeDate(row[dateColumn] ?? ""));
  const columns = names.map((name, column): Column => {
    const cells = body.map((row) => row[column] ?? "");
    return { name, kind: column === dateColumn ? "time" : kindOf(cells, hints.dates) };
  });
  return { separator, columns, titles: rows.slice(0, top), rows: rows.slice(top, at + 1) };
}
