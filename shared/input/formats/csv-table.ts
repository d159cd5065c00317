import { type InputLog, quoted } from "../../panel/input-log.ts";
import { trimmed } from "../../panel/panel.ts";
import type { CsvHeader } from "./csv-header.ts";
import { filled, widthOf } from "./csv-rows.ts";
import type { DateReader } from "./dates.ts";
import type { ColumnSelection, DecodedRecords, KeyColumn } from "./frame.ts";
import { isMissing, marksOf } from "./numbers.ts";

const BATCH_CELLS = 2 ** 21;

interface Context {
  header: CsvHeader;
  dates: DateReader;
  log: InputLog;
  /** Of the file, which bounds its rows. */
  size: number;
  emit(batch: DecodedRecords): void;
  refuse(problem: string): never;
}

/** Takes the rows under a header and gathers those of the first table into batches. The rest is counted or refused. */
export class CsvTable {
  private readonly dates: KeyColumn[];
  /** The cells that a row must have. */
  private readonly width: number;
  private readonly codes: Int32Array[];
  private readonly values: Float64Array[];
  private readonly capacity: number;
  private length = 0;
  private hasStarted = false;
  private hasEnded = false;
  /** What has come since the last record: a line of text, `""` for blank lines alone, or nothing. */
  private gap?: string;
  /** A line that is harmless at the end of the table, such as a total, but not if records follow it. */
  private doubt?: string;
  private readonly selection: ColumnSelection;
  private readonly context: Context;

  constructor(selection: ColumnSelection, context: Context) {
    this.selection = selection;
    this.context = context;
    const { keys, values, numbers } = selection;
    const certain = [...keys.map(({ column }) => column), ...values.filter((column) => !numbers.doubtful.has(column))];
    this.dates = keys.filter(({ isDate }) => isDate);
    this.width = certain.reduce((a, b) => Math.max(a, b), 0) + 1;
    this.capacity = Math.ceil(Math.min(BATCH_CELLS, context.size) / (keys.length + values.length));
    this.codes = keys.map(() => new Int32Array(this.capacity));
    this.values = values.map(() => new Float64Array(this.capacity));
  }

  take(cells: string[], line: number): void {
    if (cells[0] === "" && filled(cells) === 0) this.gap ??= "";
    else if (this.dates.length > 0 && !this.isAnyDated(cells)) this.passOver(cells, line);
    else if (!this.hasEnded) this.add(cells, line);
  }

  flush(): void {
    const { length } = this;
    const values = this.values.map((column) => trimmed(column.slice(0, length)));
    this.context.emit({ length, keys: this.codes.map((column) => column.slice(0, length)), values });
    this.length = 0;
  }

  private hasNumbers(cells: string[]): boolean {
    return this.selection.values.some((column) => marksOf(cells[column] ?? "").length > 0);
  }

  private isAnyDated(cells: string[]): boolean {
    for (const key of this.dates) if (this.isDated(cells, key)) return true;
    return false;
  }

  /** Text with digits beside numbers is taken for a date, so that a mistyped one is refused. */
  private isDated(cells: string[], { column, dictionary }: KeyColumn): boolean {
    const cell = cells[column] ?? "";
    if (dictionary.find(cell) >= 0 || this.context.dates.looksLikeDate(cell)) return cell !== "";
    return /\d/.test(cell) && this.hasNumbers(cells);
  }

  private add(cells: string[], line: number): void {
    const { keys, values, numbers } = this.selection;
    const { columns, separator } = this.context.header;
    if (this.doubt) this.context.refuse(this.doubt);
    // Where each asset has its own dates, a line ends with the last asset that still has any.
    const isShort = cells.length < this.width && filled(cells) > 1 && this.dates.length < 2;
    if (isShort || (cells.length > columns.length && widthOf(cells) > columns.length)) {
      this.context.refuse(
        `has ${cells.length} cells on line ${line}, but ${columns.length} in its header. ` +
          `Give each row a cell for each column, and put quotes around cells that hold ${quoted(separator)}.`,
      );
    }
    const row = this.length++;
    for (let k = 0; k < keys.length; k++) this.codes[k][row] = keys[k].dictionary.code(cells[keys[k].column] ?? "");
    for (let v = 0; v < values.length; v++) this.values[v][row] = numbers.read(cells[values[v]] ?? "", values[v], line);
    this.hasStarted = true;
    this.gap = undefined;
    if (this.length === this.capacity) this.flush();
  }

  private passOver(cells: string[], line: number): void {
    const { header, log } = this.context;
    const [names = []] = header.rows;
    const isRepeat = names.length > 0 && names.every((name, column) => name === (cells[column] ?? ""));
    // Files that were joined end to end repeat their header, with no title before it.
    if (isRepeat && !this.gap && !this.hasEnded) return;
    const hasNumbers = !isRepeat && this.hasNumbers(cells);
    const hasNames =
      names.some((name, column) => name !== "" && name === cells[column]) ||
      this.selection.values.some((column) => !isMissing(cells[column] ?? ""));
    const isFull = widthOf(cells) >= this.width && filled(cells) >= this.width - 1;
    const isHeader = this.hasStarted && (isRepeat || (isFull && hasNames && !hasNumbers));
    if (isHeader && this.gap !== undefined) {
      this.hasEnded = true;
      log.omit("further_tables", this.gap);
      return;
    }
    if (hasNumbers || isHeader) {
      this.doubt ??= `has no date on line ${line}, which starts ${quoted(...cells.slice(0, 3))}. Give it one, or delete it.`;
    }
    this.gap = cells.find(Boolean);
    log.omit("text_lines", this.gap);
  }
}
