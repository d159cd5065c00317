import { InputError } from "../../errors.ts";
import { quoted } from "../../panel/input-log.ts";
import type { FileColumn } from "../formats/frame.ts";
import { plainName } from "../formats/names.ts";

/** A column of the file, or a value that its path gives to all of its records. */
export type Origin = FileColumn & { plain: string } & (
    | { index: number; fixed?: never }
    | { index?: never; fixed: string }
  );

/** Chooses among a file's columns, and refuses where two would do. */
export class ColumnFinder {
  readonly columns: Origin[];
  private readonly location: string;
  private readonly isSide: boolean;

  constructor(location: string, columns: FileColumn[], isSide: boolean) {
    this.location = location;
    this.isSide = isSide;
    this.columns = columns.map((column, index) => ({ ...column, plain: plainName(column.name), index }));
  }

  refuse(problem: string, fix: string): never {
    const names = quoted(...this.columns.map(({ name }) => name));
    throw new InputError(`${this.location} ${problem}. Its columns are ${names}. ${fix}.`);
  }

  /** How to say which column has a role. */
  fixFor(role: string): string {
    const hasFlag = role === "date" || role === "asset" || !this.isSide;
    return hasFlag ? `Name the right one with --${role}-column` : `Call the right one "${role}" and delete its rivals`;
  }

  named(role: string, name: string | undefined, among: Origin[]): Origin | undefined {
    if (name === undefined) return undefined;
    const usable = among.filter(({ kind }) => kind !== "other");
    const exact = usable.filter((column) => column.name === name);
    const found = this.only(role, exact.length > 0 ? exact : usable.filter(({ plain }) => plain === plainName(name)));
    return found || this.isSide ? found : this.refuse(`has no usable column ${quoted(name)}`, `Check --${role}-column`);
  }

  usual(role: string, tiers: string[][], among: Origin[]): Origin | undefined {
    const matches = tiers.map((names) => among.filter(({ plain, kind }) => kind !== "other" && names.includes(plain)));
    return this.only(role, matches.find((tier) => tier.length > 0) ?? []);
  }

  only(role: string, among: Origin[]): Origin | undefined {
    if (among.length < 2) return among[0];
    return this.refuse(
      `could have its ${role}s in any of ${quoted(...among.map(({ name }) => name))}`,
      this.fixFor(role),
    );
  }
}

export const isNumeric = ({ kind }: FileColumn): boolean => kind === "number" || kind === "integer";

export const FILE_NAME = "the file's name";

export const fixed = (name: string, value: string): Origin => ({
  name,
  plain: plainName(name),
  kind: "text",
  fixed: value,
});
