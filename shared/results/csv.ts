import type { ColumnType } from "../columns.ts";
import { formatTime } from "../panel/panel.ts";
import type { TableStream } from "./table-stream.ts";

const ROWS_A_WRITE = 4096;

/** An apostrophe keeps a spreadsheet from running text as a formula. Text that looks escaped gets one too, to stay distinct. */
function textCell(text: string): string {
  const inert = /^'*(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^ | $/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Writes a row's cell into `out` from `at`, and returns where it ends. It is called for each row in turn. */
type CellWriter = (row: number, out: Uint8Array, at: number) => number;

/** For a batch of one column: its writer, and no less than the bytes that it will write. */
type ColumnWriter = (values: Float64Array) => { write: CellWriter; bytes: number };

const [COMMA, NEWLINE, LETTER_N] = Buffer.from(",\nn");

/** One call of `JSON.stringify` spells many numbers several times faster than a string for each does. */
const numbers: ColumnWriter = (values) => {
  const listed = Buffer.from(`${JSON.stringify(Array.from(values)).slice(1, -1)},`, "latin1");
  let from = 0;
  const write: CellWriter = (_, out, at) => {
    let next = listed[from] === LETTER_N ? from + "null".length : from;
    for (let byte = listed[next++]; byte !== COMMA; byte = listed[next++]) out[at++] = byte;
    from = next;
    return at;
  };
  return { write, bytes: listed.length };
};

/** For values that repeat, each of which is spelt once. */
function repeating(format: (value: number) => string): ColumnWriter {
  const known = new Map<number, Uint8Array>();
  const spell = (value: number): Uint8Array => Buffer.from(format(value));
  return (values) => {
    const cells: Uint8Array[] = [];
    let bytes = 0;
    for (let row = 0; row < values.length; row++) {
      cells.push(values[row] === values[row - 1] ? cells[row - 1] : known.getOrInsertComputed(values[row], spell));
      bytes += cells[row].length;
    }
    const write: CellWriter = (row, out, at) => {
      const cell = cells[row];
      for (let i = 0; i < cell.length; i++) out[at++] = cell[i];
      return at;
    };
    return { write, bytes };
  };
}

function linesOf(columns: ReturnType<ColumnWriter>[], rows: number): Uint8Array {
  const out = Buffer.allocUnsafe(columns.reduce((total, { bytes }) => total + bytes + rows, 0));
  let at = 0;
  for (let row = 0; row < rows; row++) {
    for (const { write } of columns) {
      at = write(row, out, at);
      out[at++] = COMMA;
    }
    out[at - 1] = NEWLINE;
  }
  return out.subarray(0, at);
}

/** Null is an empty cell, and numbers read back exactly. */
export async function* encodeCsv({ columns, intraday, texts, batches }: TableStream): AsyncGenerator<Uint8Array> {
  const writers: Record<ColumnType, ColumnWriter> = {
    time: repeating((time) => formatTime(time, intraday)),
    text: repeating((code) => textCell(texts[code] ?? "")),
    bool: repeating((value) => (Number.isNaN(value) ? "" : `${value === 1}`)),
    int: numbers,
    float: numbers,
  };
  yield Buffer.from(`${columns.map(({ name }) => textCell(name)).join(",")}\n`);
  for await (const arrays of batches()) {
    for (let start = 0; start < arrays[0].length; start += ROWS_A_WRITE) {
      const rows = Math.min(ROWS_A_WRITE, arrays[0].length - start);
      yield linesOf(
        columns.map(({ type }, c) => writers[type](arrays[c].subarray(start, start + rows))),
        rows,
      );
    }
  }
}
