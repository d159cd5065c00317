import type { ColumnType } from "../columns.ts";
import { formatTime } from "../panel/panel.ts";
import type { TableStream } from "./table-stream.ts";

const ROWS_A_WRITE = 4096;

/** An apostrophe keeps a spreadsheet from running text as a formula. Text that looks escaped gets one too, to stay distinct. */
function textCell(text: string): string {
  const inert = /^'*(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^ | $/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function remembering(format: (value: number) => string): (value: number) => string {
  const cells = new Map<number, string>();
  return (value) => cells.get(value) ?? (cells.set(value, format(value)).get(value) as string);
}

/** Null is an empty cell, and numbers read back exactly. */
export async function* encodeCsv({ columns, intraday, texts, batches }: TableStream): AsyncGenerator<Uint8Array> {
  const number = (value: number): string => (Number.isFinite(value) ? `${value}` : "");
  const formats: Record<ColumnType, (value: number) => string> = {
    time: remembering((time) => formatTime(time, intraday)),
    text: remembering((code) => textCell(texts[code] ?? "")),
    bool: (value) => (Number.isNaN(value) ? "" : `${value === 1}`),
    int: number,
    float: number,
  };
  const cells = columns.map(({ type }) => formats[type]);
  yield Buffer.from(`${columns.map(({ name }) => textCell(name)).join(",")}\n`);
  for await (const arrays of batches()) {
    for (let start = 0; start < arrays[0].length; start += ROWS_A_WRITE) {
      const lines: string[] = [];
      for (let row = start; row < Math.min(arrays[0].length, start + ROWS_A_WRITE); row++) {
        lines.push(arrays.map((values, c) => cells[c](values[row])).join(","));
      }
      yield Buffer.from(`${lines.join("\n")}\n`);
    }
  }
}
