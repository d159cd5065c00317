import { InputError } from "../errors.ts";
import { counted } from "../text.ts";
import type { Account, Omission, Source } from "./account.ts";

/** Each kind of omission: the noun that is counted, and why it was left out. */
const KINDS = {
  other_files: ["file", "not named like data"],
  further_tables: ["further table", "after the first, which alone was read"],
  text_lines: ["line", "of text around the table"],
  unused_columns: ["column", "not used"],
  missing_codes: ["code", "read as missing"],
  repeated_values: ["value", "given again for the same date and asset"],
  merged_names: ["asset", "under several spellings that differ only in spaces or in Unicode form, read as one"],
  unnamed_values: ["value", "without an asset"],
  rows_before_from: ["row", "before --from"],
  rows_after_to: ["row", "after --to"],
  empty_rows: ["row", "without a value"],
  stray_rows: ["stray row", "with too few values (see --min-row-coverage)"],
  unshared_rows: ["row", "on which some assets do not trade; the others' returns went into the next row"],
  filled_rows: ["row", "on which nothing moved, as when prices are carried over a holiday"],
  unfinished_rows: ["last row", "held back, as it lacks over a tenth of the assets of the row before"],
  unfinished_period: ["row", "held back, as its week or month has not ended"],
  filled_values: ["zero return", "read as missing, as the price stood still for over 5 rows while the market moved"],
  splits: ["price move", "that the file marks as a split"],
  prices_after_gaps: ["price", "after a gap too long to give a return"],
  empty_assets: ["asset", "without a return"],
  constant_assets: ["asset", "whose return never changes"],
  unknown_assets: ["asset", "not in the panel"],
  uncovered_assets: ["asset", "of the panel that the file lacks"],
  uncovered_rows: ["row", "of the panel that the file lacks"],
} as const;

export const EXAMPLES = 500;

const lowest = (examples: Set<string>): string[] => [...examples].sort().slice(0, EXAMPLES);

/** The record of one input option: what was read for it, what was left out, and what looked wrong. */
export class InputLog {
  source?: Source;
  /** Whether a number was written like `1.25%`. */
  hasPercentSigns = false;
  /** The assets that the files spell in more than one way. */
  readonly mergedNames = new Set<string>();
  readonly warnings: string[] = [];
  private readonly omitted = new Map<string, { count: number; examples: Set<string> }>();
  readonly option: string;
  readonly location: string;

  constructor(option: string, location: string) {
    this.option = option;
    this.location = location;
  }

  /** The examples kept are the lowest, so they do not depend on which file of a folder arrived first. */
  omit(kind: keyof typeof KINDS, example?: string, count = 1): void {
    if (count === 0) return;
    const entry = this.omitted.get(kind) ?? { count: 0, examples: new Set() };
    this.omitted.set(kind, entry);
    entry.count += count;
    if (example) entry.examples.add(example.slice(0, 60));
    if (entry.examples.size > 4 * EXAMPLES) entry.examples = new Set(lowest(entry.examples));
  }

  has(kind: keyof typeof KINDS): boolean {
    return this.omitted.has(kind);
  }

  get omissions(): Omission[] {
    return Object.entries(KINDS).flatMap(([kind, [noun, why]]) => {
      const entry = this.omitted.get(kind);
      if (!entry) return [];
      const description = `${counted(entry.count, noun)} ${why}`;
      return { option: this.option, kind, description, count: entry.count, examples: lowest(entry.examples) };
    });
  }

  /** `problem` continues a sentence that starts with the location. */
  refuse(problem: string): never {
    throw new InputError(`${this.location} ${problem}`);
  }
}

export function accountOf(logs: InputLog[]): Account {
  return {
    sources: logs.flatMap(({ source }) => source ?? []),
    omissions: logs.flatMap(({ omissions }) => omissions),
    warnings: logs.flatMap(({ warnings }) => warnings),
  };
}

/** Users' text for a message: quoted, with control characters escaped, and cut short. */
export function quoted(...texts: string[]): string {
  const shown = texts.slice(0, 12).map((text) => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text));
  return shown.join(", ") + (texts.length > shown.length ? ` and ${texts.length - shown.length} more` : "");
}
