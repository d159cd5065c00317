import { InputError } from "../../errors.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import { DAY } from "../../panel/panel.ts";
import { isDayNumber, type Program, timeOfEpoch, timesOfDayNumbers } from "./date-numbers.ts";
import type { Label } from "./frame.ts";
import { DAY_ZERO } from "./vendors.ts";
import { parseOffset } from "./zones.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const [EARLIEST, LATEST] = [Date.UTC(1000, 0), Date.UTC(9999, 11, 31)];

const CLOCK =
  String.raw`(?:[T, ]+(?<hour>\d\d?):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:\.\d+)?))? ?(?<half>[AP]M)?` +
  String.raw` ?(?<offset>Z|UTC|[+-]\d\d(?::?\d\d)?)?)?`;

/** Any separator stands for any other, and a time of day may follow. */
function compile(format: string): RegExp {
  const digits = /[^A-Z]/.test(format) ? String.raw`\d\d?` : String.raw`\d\d`;
  const pattern = format.replace(/Y+|M+|D+|Q|[^A-Z]+/g, (token) => {
    if (token[0] === "Y") return token.length > 2 ? String.raw`(?<year>[12]\d{3})` : String.raw`(?<year>\d\d)`;
    if (token[0] === "M") return `(?<month>${token.length > 2 ? `(?:${MONTHS.join("|")})[a-z]*` : digits})`;
    if (token[0] === "D") return `(?<day>${digits})`;
    return token === "Q" ? "[- ]?Q(?<quarter>[1-4])[- ]?" : "[-/.,_ ]+";
  });
  return new RegExp(`^${pattern}${format.includes("D") ? CLOCK : ""}$`, "i");
}

/** Spellings with one meaning. */
const PLAIN = [
  ...["YYYY-MM-DD", "YYYYMMDD", "YYYY-MM", "YYYYMM", "MM-YYYY", "YYYYQ", "YYYY"],
  ...[
    "DD-MMM-YYYY",
    "DDMMMYYYY",
    "DD-MMM-YY",
    "MMM-DD-YYYY",
    "MMM-DD-YY",
    "YYYY-MMM-DD",
    "MMM-YYYY",
    "YYYY-MMM",
    "QYYYY",
  ],
].map(compile);

/** Spellings that look alike. One is used only if the column rules out the others. */
const RIVALS = [
  ["DD/MM/YYYY", "MM/DD/YYYY"],
  ["DD/MM/YY", "MM/DD/YY", "YY/MM/DD"],
].map((formats) => formats.map((format) => ({ format, pattern: compile(format) })));

interface Moment {
  /** Wall clock; NaN if there is no such day. */
  time: number;
  offset?: number;
  shortYear?: number;
}

/** A month, a quarter or a year is dated by its last day, as its return is earned up to then. */
function match(text: string, pattern: RegExp): Moment | undefined {
  const parts = pattern.exec(text)?.groups;
  if (!parts || /^\d+\.\d$/.test(text)) return undefined;
  const shortYear = parts.year.length === 2 ? Number(parts.year) : undefined;
  const year = shortYear === undefined ? Number(parts.year) : shortYear + (shortYear < 69 ? 2000 : 1900);
  const named = MONTHS.indexOf(parts.month?.slice(0, 3).toLowerCase()) + 1;
  const month = named || Number(parts.month ?? 3 * Number(parts.quarter ?? 4));
  const last = Date.UTC(year, month, 0);
  const date = parts.day ? Date.UTC(year, month - 1, Number(parts.day)) : last;
  const hour = parts.half ? (Number(parts.hour) % 12) + (/p/i.test(parts.half) ? 12 : 0) : Number(parts.hour ?? 0);
  const clock = (hour * 60 + Number(parts.minute ?? 0)) * 60_000 + Math.round(Number(parts.second ?? 0) * 1000);
  const exists = month >= 1 && month <= 12 && Number(parts.day) !== 0 && date <= last && hour < 24;
  return { time: exists ? date + clock : NaN, offset: parts.offset ? parseOffset(parts.offset) : undefined, shortYear };
}

/** Reads dates in `--date-format`, and those that need no format. */
export class DateReader {
  private readonly patterns = PLAIN;
  /** The program whose day numbers the dates are, if the format names one. */
  private readonly program?: Program;

  constructor(format?: string) {
    if (format === undefined) return;
    if (format.toLowerCase() in DAY_ZERO) {
      this.program = format.toLowerCase() as Program;
      return;
    }
    const date = format.toUpperCase().replace(/[T ]+H.*/, "");
    const tokens = (date.match(/([A-Z])\1*/g) ?? []).sort().join(" ");
    if (!/^(DD? )?M{1,4} (YY|YYYY)$/.test(tokens)) {
      throw new InputError(
        `--date-format ${quoted(format)} is not a format. Write it like DD/MM/YYYY or MMM-YY, or give excel, stata or unix for numbers of days.`,
      );
    }
    this.patterns = [compile(date), ...PLAIN];
  }

  /** By its shape alone: 30 February looks like a date. */
  looksLikeDate(text: string): boolean {
    // Most names have no digit, and the patterns take a while to compile.
    if (!/\d/.test(text)) return false;
    return this.plain(text) !== undefined || RIVALS.some(([{ pattern }]) => pattern.test(text));
  }

  /** The same in a column that is named for dates, where a number of days will do. */
  couldBeDate(text: string): boolean {
    return isDayNumber(text, this.program) || this.looksLikeDate(text);
  }

  /** The wall-clock time of each distinct label of a column; NaN for an empty one. */
  times(labels: Label[], log: InputLog): Float64Array {
    const texts = labels.map((label) => (typeof label === "string" ? label.trim() : ""));
    const moments = labels.map((label, i) => (typeof label === "number" ? { time: label } : this.plain(texts[i])));
    const numbered = [...texts.keys()].filter(
      (i) => (this.program || !moments[i]) && isDayNumber(texts[i], this.program),
    );
    const counted =
      numbered.length > 0
        ? timesOfDayNumbers(
            numbered.map((i) => Number(texts[i])),
            this.program,
            log,
          )
        : [];
    for (const [at, time] of counted.entries()) moments[numbered[at]] = { time };
    for (const rivals of RIVALS) {
      const open = [...texts.keys()].filter((i) => !moments[i] && rivals[0].pattern.test(texts[i]));
      if (open.length === 0) continue;
      const readings = rivals.map(({ pattern }) => open.map((i) => match(texts[i], pattern)));
      const failures = readings.map((reading) => reading.filter((moment) => Number.isNaN(moment?.time ?? NaN)).length);
      const possible = rivals.filter((_, rival) => failures[rival] === 0).map(({ format }) => format);
      if (possible.length > 1) {
        log.refuse(
          `has dates such as ${quoted(texts[open[0]])}, and none shows which part is the day. ` +
            `Add --date-format ${possible.join(" or --date-format ")}.`,
        );
      }
      readings[failures.indexOf(Math.min(...failures))].forEach((moment, at) => {
        moments[open[at]] = moment;
      });
    }
    const times = Float64Array.from(moments, (moment, i) => {
      if (moment && moment.time >= EARLIEST && moment.time <= LATEST) return moment.time;
      if (!moment && !texts[i]) return NaN;
      const problem = moment ? "does not exist. Correct it" : "is in no known form. Write dates like 2021-03-31";
      return log.refuse(`has the date ${quoted(String(labels[i]).trim())}, which ${problem}, or give --date-format.`);
    });
    checkOrder(
      moments.flatMap((moment) => moment ?? []),
      log,
    );
    return times;
  }

  private plain(text: string): Moment | undefined {
    const epoch = timeOfEpoch(text);
    if (epoch !== undefined) return { time: epoch };
    // pandas writes integers with a gap as floats, and a week by both of its ends. Stata writes a month as 2021m3.
    const whole = text.replace(/\.0$|^\d{4}-\d\d-\d\d\/(?=\d{4}-)/, "").replace(/^(\d{4})m(?=\d\d?$)/i, "$1-");
    for (const pattern of this.patterns) {
      const moment = match(whole, pattern);
      if (moment) return moment;
    }
    return undefined;
  }
}

/** Refuses spellings under which a later moment would come before an earlier one. */
function checkOrder(moments: Moment[], log: InputLog): void {
  if ([68, 69].every((year) => moments.some(({ shortYear }) => shortYear === year))) {
    log.refuse("has two-digit years on both sides of 1969, which hide the century. Write years with four digits.");
  }
  const zoned = moments.filter(({ time, offset }) => offset !== undefined && time % DAY !== 0);
  zoned.sort((a, b) => a.time - b.time);
  const instants = zoned.map(({ time, offset = 0 }) => time - offset);
  const inOrder = (i: number) =>
    Math.sign(zoned[i].time - zoned[i - 1].time) === Math.sign(instants[i] - instants[i - 1]);
  if (zoned.some((_, i) => i > 0 && !inOrder(i))) {
    log.refuse("has times whose UTC offsets put them in another order than their clocks do. Save the times in UTC.");
  }
}
