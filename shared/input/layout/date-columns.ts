// Where a file has its dates: in a column, over several, in one for each asset, or in its path.

import type { DateReader } from "../formats/dates.ts";
import { stemOf } from "../formats/files.ts";
import { DATE_NAMES, isUnnamed } from "../formats/names.ts";
import { type ColumnFinder, FILE_NAME, fixed, isNumeric, type Origin } from "./column-finder.ts";

/** Folders named `key=value`. A year, a month and a day together make a date. */
export function partitionsOf(path: string): Origin[] {
  const parts = [...path.matchAll(/([^/=]+)=([^/]*)\//g)].map(([, key, value]) =>
    fixed(key, value === "__HIVE_DEFAULT_PARTITION__" ? "" : value.replace(/(%[\dA-F]{2})+/gi, decodeURIComponent)),
  );
  const pieces = ["year", "month", "day"].map((name) => parts.find(({ plain }) => plain === name));
  if (!pieces[0] || !pieces[1]) return parts;
  const date = pieces.flatMap((piece) => piece?.fixed ?? []).join("-");
  return [...parts.filter((part) => !pieces.includes(part)), fixed("year, month and day", date)];
}

function findDate(finder: ColumnFinder, path: string, dateColumn: string | undefined, dates: DateReader): Origin {
  const [columns, partitions, stem] = [finder.columns, partitionsOf(path), stemOf(path)];
  const times = columns.filter(({ kind }) => kind === "time");
  const dated = partitions.filter(({ fixed = "" }) => dates.looksLikeDate(fixed));
  return (
    finder.named("date", dateColumn, [...columns, ...partitions]) ??
    finder.usual("date", [["date"]], columns) ??
    finder.usual("date", [DATE_NAMES], times) ??
    finder.only(
      "date",
      times.filter(({ name }) => isUnnamed(name)),
    ) ??
    dated.find(({ plain }) => plain === "date") ??
    finder.only("date", times) ??
    finder.usual(
      "date",
      [DATE_NAMES],
      columns.filter(({ kind }) => kind !== "number"),
    ) ??
    dated.findLast(({ plain }) => plain === "yearmonthandday" || DATE_NAMES.includes(plain)) ??
    (dates.looksLikeDate(stem) ? fixed(FILE_NAME, stem) : undefined) ??
    finder.only(
      "date",
      columns.filter(({ name, kind }) => isUnnamed(name) && kind === "text"),
    ) ??
    finder.refuse("has no column of dates under a header", "Dates go down a column, which --date-column can name")
  );
}

/** The columns that make up a date, in order: one, or a year and its parts; and after them any time of day. */
export function findDateParts(
  finder: ColumnFinder,
  path: string,
  dateColumn: string | undefined,
  dates: DateReader,
): Origin[] {
  const { columns } = finder;
  const part = (...names: string[]): Origin | undefined =>
    columns.find(({ plain, kind }) => names.includes(plain) && kind !== "other" && kind !== "time");
  const year = columns.find(
    ({ plain, name }) => ["year", "yr", "yyyy"].includes(plain) && (dateColumn ?? name) === name,
  );
  const isWhole = columns.some((column) => column !== year && (column.kind === "time" || column.plain === "date"));
  const [month, day] = [part("month", "mon", "mm"), part("day", "dd")];
  const within = month ? [month, day] : [part("quarter", "qtr")];
  const parts = year && within[0] && !isWhole ? [year, ...within] : [findDate(finder, path, dateColumn, dates)];
  // A column of numbers called Time may be an asset's, or a duration.
  const time = columns.find(({ plain, kind }) => plain === "time" && (kind === "text" || kind === "integer"));
  const hasClock = time && !parts.includes(time) && parts[0]?.index !== undefined;
  return [...parts, hasClock ? time : undefined].filter((column) => column !== undefined);
}

/** One label from those of the parts of a date. It is empty if the first is. */
export function joinDateParts(parts: Origin[], labels: (string | number)[]): string {
  const texts = labels.map((label, at) => {
    const text =
      typeof label === "number" ? new Date(label).toISOString().slice(0, 10) : label.trim().replace(/\.0$/, "");
    const { plain } = parts[at];
    if (at === 0 || text === "") return text;
    if (plain === "time")
      return ` ${/^\d{1,6}$/.test(text) ? text.padStart(text.length > 4 ? 6 : 4, "0").replace(/..(?=.)/g, "$&:") : text}`;
    return plain.startsWith("q") ? `Q${text.replace(/^Q/i, "")}` : `-${text}`;
  });
  return texts[0] && texts.join("");
}

/** If dates and numbers take turns across the file: for each column of numbers, the dates to its left. */
export function ownDates({ columns }: ColumnFinder): Map<Origin, Origin> | undefined {
  const owners = new Map<Origin, Origin>();
  let dates: Origin | undefined;
  for (const column of columns) {
    if (column.kind === "time") dates = column;
    else if (dates && !isUnnamed(column.name) && (isNumeric(column) || column.kind === "text"))
      owners.set(column, dates);
  }
  return new Set(owners.values()).size > 1 ? owners : undefined;
}
