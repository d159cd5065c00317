import { InputError } from "../../errors.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import { ERROR_CELL } from "./vendors.ts";

export type Mark = "." | ",";

const MISSING = /^(|NA|N\/A|#N\/A|#N\/A N\/A|<NA>|NaN|null|[.\-–—])$/i;
const LONGEST_NUMBER = 400;
/** Digits and marks, with at most a short unit. A column of these is an asset's, and not one of notes. */
const NEARLY_A_NUMBER = /^\p{L}{0,3}\W*\d[\d\W]*[.,]\d+\W*\p{L}{0,3}$|^\W*\d[\d\W]*\uFFFD/u;
const INFINITE = /^[+-]?inf(inity)?$/i;

/** By decimal mark. Thousands may be grouped by the other mark, a space or an apostrophe. */
const SHAPES = {
  ".": /^[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}([,'’\s]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?(e[+-]?\d+)?$/i,
  ",": /^[+-]?(?=,?\d)(\d*|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d*)?(e[+-]?\d+)?$/i,
};

/** Without what a spreadsheet adds: a currency or percent sign, and its ways to write a minus. */
function bare(cell: string): string {
  return cell
    .replace(/\s*(\p{Sc}|%(?=\)?$))\s*/gu, "")
    .replace(/^\((.*)\)$|^([^-]+)-$/, "-$1$2")
    .replace("−", "-");
}

export const isMissing = (cell: string): boolean => MISSING.test(cell) || /^[A-Z]$/.test(cell) || ERROR_CELL.test(cell);

/** The decimal marks under which a cell is a number: none for text, both for `12` or `1,234`. */
export function marksOf(cell: string): Mark[] {
  if (cell.length > LONGEST_NUMBER) return [];
  const text = bare(cell);
  return ([".", ","] as const).filter((mark) => SHAPES[mark].test(text));
}

/** Reads the numbers of one file, which has one decimal mark. */
export class NumberReader {
  /** Undefined until a cell proves it. */
  mark: Mark | undefined = ".";

  /** Columns that may be notes rather than numbers. Their first refusal is kept here instead of being thrown. */
  readonly doubtful = new Map<number, InputError | undefined>();
  private readonly location: string;
  private readonly columns: { name: string }[];
  /** Whether values are in percent, in which case a percent sign changes nothing. */
  private readonly percent: boolean;
  private readonly log: InputLog;

  constructor(location: string, columns: { name: string }[], percent: boolean, log: InputLog) {
    this.location = location;
    this.columns = columns;
    this.percent = percent;
    this.log = log;
  }

  /** NaN for a missing value. */
  read(cell: string, column: number, line?: number): number {
    if (cell === "") return NaN;
    if (this.mark === ".") {
      // `Number` also takes blanks as 0, and hexadecimal; the slow path does not.
      const value = Number(cell);
      const plain = value === 0 ? cell[0] === "0" : !Number.isNaN(value);
      if (plain && (cell.length < 2 || cell[1] <= "9")) return value;
    }
    return this.readSlowly(cell.trim(), column, line);
  }

  private readSlowly(cell: string, column: number, line?: number): number {
    if (isMissing(cell)) {
      if (cell) this.log.omit("missing_codes", cell);
      return NaN;
    }
    if (INFINITE.test(cell)) return Infinity;
    const marks = marksOf(cell);
    if (marks.length === 1) this.mark ??= marks[0];
    const mark = this.mark ?? (/[.,]/.test(cell) ? undefined : ".");
    if (!mark || !marks.includes(mark)) {
      const isNote = marks.length === 0 && !NEARLY_A_NUMBER.test(cell);
      if (isNote && this.doubtful.get(column)) return NaN;
      const where = `in column ${quoted(this.columns[column].name)}${line ? ` on line ${line}` : ""}`;
      const problem = cell.includes("\uFFFD")
        ? "which is not UTF-8 text. Save the file as CSV UTF-8"
        : marks.length === 0
          ? "which is not a number. Correct it, or leave the cell empty"
          : "and its other numbers do not settle which mark is the decimal one. Save them like 1234.5";
      const refusal = new InputError(`${this.location} has ${quoted(cell)} ${where}, ${problem}.`);
      if (!isNote || !this.doubtful.has(column)) throw refusal;
      this.doubtful.set(column, refusal);
      return NaN;
    }
    if (cell.includes("%")) this.log.hasPercentSigns = true;
    const digits = bare(cell).replace(mark === "." ? /[,'’\s]/g : /[.'’\s]/g, "");
    const [mantissa, exponent = 0] = digits.replace(",", ".").split(/e/i);
    // Moving the exponent gives the very double that the decimal spelling would; dividing by 100 may not.
    return Number(`${mantissa}e${Number(exponent) - (cell.includes("%") && !this.percent ? 2 : 0)}`);
  }
}
