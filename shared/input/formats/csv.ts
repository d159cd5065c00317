import { InputError } from "../../errors.ts";
import { checkLimit } from "../../panel/limits.ts";
import { type CsvHeader, type CsvHints, findHeader } from "./csv-header.ts";
import { filled, rowParser } from "./csv-rows.ts";
import { CsvTable } from "./csv-table.ts";
import type { Frame } from "./frame.ts";
import { type InputFile, READ_BYTES } from "./input-file.ts";
import { type Mark, marksOf } from "./numbers.ts";

/** Text is decoded and parsed this much at a time, or a line at a time where lines are longer. */
const SLICE_BYTES = 2 ** 21;

/** A last line of our own. If it never comes out of the parser, an open quote has swallowed it. */
const END = "\0end";

/** The file as text, in slices that end where lines do. */
async function* slicesOf(file: InputFile): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest: Buffer = Buffer.alloc(0);
  for (let start = 0; start < file.size; start += READ_BYTES) {
    if (rest.length > READ_BYTES) throw new Error("a line never ends");
    const read = await file.read(start, start + READ_BYTES);
    rest = rest.length > 0 ? Buffer.concat([rest, read]) : Buffer.from(read.buffer, read.byteOffset, read.length);
    const newline = rest.includes("\n") ? "\n" : "\r";
    for (let end = rest.indexOf(newline, SLICE_BYTES); end >= 0; end = rest.indexOf(newline, SLICE_BYTES)) {
      yield decoder.decode(rest.subarray(0, end + 1));
      rest = rest.subarray(end + 1);
    }
  }
  yield `${decoder.decode(rest)}\n`;
}

/** The decimal mark of the first value that can have only one. With no proof, commas between cells imply a point. */
function findMark(text: string, { separator, titles, rows }: CsvHeader, values: number[]): Mark | undefined {
  let mark: Mark | undefined;
  let [skip, commas] = [titles.length + rows.length, separator === ";"];
  rowParser(separator, (cells) => {
    if (filled(cells) === 0 || skip-- > 0) return true;
    for (const column of values) {
      const marks = marksOf(cells[column] ?? "");
      if (marks.length === 1) mark ??= marks[0];
      commas ||= marks.length > 0 && cells[column].includes(",");
    }
    return !mark;
  })(text);
  return mark ?? (commas ? undefined : ".");
}

/** A CSV file's first table, with any of the usual separators. */
export async function openCsv(file: InputFile, hints: CsvHints): Promise<Frame> {
  const refuse = (problem: string): never => {
    throw new InputError(`${file.location} ${problem}`);
  };
  const slices = slicesOf(file);
  const head: string = (await slices.next()).value;
  if (head.includes("\0")) refuse("is not Parquet, Arrow or UTF-8 text. Save it as one of them, such as CSV UTF-8.");
  const header = findHeader(head, hints, file.isPart, refuse) ?? refuse("is empty.");
  const { separator, columns } = header;
  checkLimit(file.location, "assets", columns.length);

  const scan: Frame["scan"] = async (selection, emit, log) => {
    selection.numbers.mark = findMark(head, header, selection.values);
    for (const title of header.titles) log.omit("text_lines", title.find(Boolean));
    const table = new CsvTable(selection, { header, dates: hints.dates, log, size: file.size, emit, refuse });
    let [skip, line, ended] = [header.titles.length + header.rows.length, 0, false];
    // Assets keep their spaces, so that two ids that become one can be told. Only trimming finds a quote after a space.
    const assets = / "/.test(head) ? undefined : selection.keys.find(({ isAsset }) => isAsset)?.column;
    const parse = rowParser(
      separator,
      (cells) => {
        line++;
        ended = cells[0] === END;
        if (skip > 0) skip -= Number(filled(cells) > 0);
        else if (!ended) table.take(cells, line);
        return true;
      },
      assets,
    );
    const unclosed = () => refuse(`has a quote on line ${line + 1} that is never closed. Close it, or delete it.`);
    parse(head);
    for await (const text of slices) {
      const before = line;
      parse(text);
      if (line === before) unclosed();
    }
    parse(`${END}\n`);
    if (!ended) unclosed();
    table.flush();
  };
  return { format: "CSV", columns, scan };
}
