import { quoted } from "../../panel/input-log.ts";
import type { InputOptions } from "../../panel/input-options.ts";
import type { DateReader } from "../formats/dates.ts";
import { stemOf } from "../formats/files.ts";
import type { Column } from "../formats/frame.ts";
import type { Place } from "../formats/input-file.ts";
import {
  ASSET_NAMES,
  BAR_NAMES,
  DATE_NAMES,
  isUnnamed,
  LOOSE_ASSET_NAMES,
  plainName,
  SPLIT_NAMES,
  VALUE_NAMES,
} from "../formats/names.ts";
import { ColumnFinder, type Origin } from "./column-finder.ts";

export interface Layout {
  date: Origin;
  /** Absent in a wide file, where each value column is an asset. */
  asset?: Origin;
  /** A column with a `role` stands beside the values, and is evidence about them. */
  values: { index: number; field: string; asset?: string; role?: string }[];
  unused: string[];
  shape: "wide" | "long" | "per-asset";
  /** `dates in "date", assets in "ticker", values in "ret"`. */
  phrase: string;
}

export interface Wanted extends Pick<InputOptions, "dateColumn" | "assetColumn" | "valueColumn"> {
  /** Which usual names the one value column has; `fields` takes every numeric column. */
  holds: keyof typeof VALUE_NAMES | "fields";
  /** The column options describe the panel, so another file need not have those columns. */
  isSide: boolean;
}

const isNumeric = ({ kind }: Column): boolean => kind === "number" || kind === "integer";

const FILE_NAME = "the file's name";

const fixed = (name: string, value: string): Origin => ({ name, plain: plainName(name), kind: "text", fixed: value });

/** Folders named `key=value`. A year, a month and a day together make a date. */
function partitionsOf(path: string): Origin[] {
  const parts = [...path.matchAll(/([^/=]+)=([^/]*)\//g)].map(([, key, value]) =>
    fixed(key, value === "__HIVE_DEFAULT_PARTITION__" ? "" : value.replace(/(%[\dA-F]{2})+/gi, decodeURIComponent)),
  );
  const pieces = ["year", "month", "day"].map((name) => parts.find(({ plain }) => plain === name));
  if (!pieces[0] || !pieces[1]) return parts;
  const date = pieces.flatMap((piece) => piece?.fixed ?? []).join("-");
  return [...parts.filter((part) => !pieces.includes(part)), fixed("year, month and day", date)];
}

function findDate(finder: ColumnFinder, path: string, wanted: Wanted, dates: DateReader): Origin {
  const [columns, partitions, stem] = [finder.columns, partitionsOf(path), stemOf(path)];
  const times = columns.filter(({ kind }) => kind === "time");
  const dated = partitions.filter(({ fixed = "" }) => dates.looksLikeDate(fixed));
  return (
    finder.named("date", wanted.dateColumn, [...columns, ...partitions]) ??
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

function findValue(finder: ColumnFinder, among: Origin[], { holds, valueColumn }: Wanted): Origin {
  const found =
    finder.named("value", valueColumn, among) ??
    finder.usual("value", holds === "fields" ? [] : VALUE_NAMES[holds], among);
  if (found) return found;
  if (/returns|percent|log/.test(holds) && among.some(({ plain }) => VALUE_NAMES.prices.flat().includes(plain))) {
    finder.refuse(
      "has prices but no column of returns",
      "Add --values prices, or name the returns with --value-column",
    );
  }
  return (
    finder.only("value", among.filter(isNumeric)) ?? finder.refuse("has no column of numbers", finder.fixFor("value"))
  );
}

/** The columns that show the splits of a price, unless its name says that it is adjusted. */
function splitEvidence(price: Origin, among: Origin[]): Layout["values"] {
  if (VALUE_NAMES.prices[0].includes(price.plain)) return [];
  const others = among.filter((column) => column !== price && isNumeric(column));
  return Object.entries(SPLIT_NAMES).flatMap(([role, names]) => {
    const [found] = names.flatMap((tier) => others.filter(({ plain }) => tier.includes(plain)));
    return found ? [{ index: found.index as number, field: found.name, role }] : [];
  });
}

/** pandas names the columns of a two-level header like `('Close', 'AAPL')`, with the levels in either order. */
const STACKED = /^\(['"](.*)['"], ['"]?(.*?)['"]?\)$/;

function stackedValues(finder: ColumnFinder, among: Origin[], wanted: Wanted): Layout["values"] | undefined {
  const pairs = among.map(({ name }) => STACKED.exec(name)?.slice(1) ?? []);
  if (among.length === 0 || pairs.some((pair) => pair.length === 0)) return undefined;
  const known = (level: number) => pairs.filter((pair) => BAR_NAMES.has(plainName(pair[level]))).length;
  const level = known(1) > known(0) ? 1 : 0;
  const values = pairs.map((pair, at) => ({
    index: among[at].index as number,
    field: pair[level],
    asset: pair[1 - level],
  }));
  if (wanted.holds === "fields") return values;
  const fields = [...new Set(values.map(({ field }) => field))];
  const { name } = findValue(
    finder,
    fields.map((field) => ({ ...fixed(field, ""), kind: "number" })),
    wanted,
  );
  return values.filter(({ field }) => field === name);
}

/** Undefined for a wide file. `data` are the columns that could hold values. */
function findAsset(
  finder: ColumnFinder,
  others: Origin[],
  data: Origin[],
  file: Place,
  wanted: Wanted,
): Origin | undefined {
  const partitions = partitionsOf(file.path);
  const numeric = data.filter(isNumeric);
  const hasValue = wanted.valueColumn !== undefined || numeric.some(({ plain }) => plain === "value");
  const bars = data.filter(({ plain }) => BAR_NAMES.has(plain)).length;
  /** Whether the columns are facts about one asset, as in `open, high, low, close`, rather than assets. */
  const isBar =
    wanted.valueColumn !== undefined ||
    (bars >= (file.isPart ? 1 : 2) && 2 * bars >= numeric.length) ||
    (file.isPart && hasValue && numeric.length === 1);
  const couldBeLong = isBar || hasValue || bars > 0 || wanted.holds === "fields";
  const texts = others.filter(({ kind, plain }) => kind === "text" && !BAR_NAMES.has(plain));
  const ids = others.filter(
    ({ kind }) => kind === "text" || (couldBeLong && (kind === "integer" || numeric.length === 2)),
  );
  const takesAnyText =
    (isBar && !(file.isPart && bars > 1)) || numeric.length === 1 || (wanted.holds === "fields" && numeric.length > 0);
  return (
    finder.named("asset", wanted.assetColumn, [...others, ...partitions]) ??
    finder.usual("asset", ASSET_NAMES, others) ??
    finder.usual("asset", [...ASSET_NAMES, ...LOOSE_ASSET_NAMES], partitions) ??
    finder.usual("asset", LOOSE_ASSET_NAMES, ids) ??
    (takesAnyText ? finder.only("asset", texts) : undefined) ??
    (isBar && !data.some(({ name }) => STACKED.test(name)) ? fixed(FILE_NAME, stemOf(file.path)) : undefined)
  );
}

function describe({ name, index }: Origin): string {
  if (index === undefined) return name === FILE_NAME ? name : `the path's ${name}`;
  return name ? quoted(name) : `column ${index + 1}`;
}

/** Decides from names and types alone where a file has its dates, assets and values. */
export function findLayout(columns: Column[], file: Place, wanted: Wanted, dates: DateReader): Layout {
  const finder = new ColumnFinder(file.location, columns, wanted.isSide);
  const date = findDate(finder, file.path, wanted, dates);
  if (dates.looksLikeDate(date.name)) finder.refuse("has no header", "Add a first row that names the columns");
  const rest = finder.columns.filter((column) => column !== date);
  const others = rest.filter(({ plain, kind }) => kind === "number" || !DATE_NAMES.includes(plain));
  const data = others.filter((column) => !isUnnamed(column.name) && (isNumeric(column) || column.kind === "text"));
  const asset = findAsset(finder, others, data, file, wanted);

  let values: Layout["values"];
  let phrase: string;
  if (asset) {
    const among = data.filter((column) => column !== asset);
    const chosen = wanted.holds === "fields" ? among.filter(isNumeric) : [findValue(finder, among, wanted)];
    values = chosen.map(({ index, name }) => ({ index: index as number, field: name }));
    phrase = `assets in ${describe(asset)}, values in ${quoted(...chosen.map(({ name }) => name))}`;
    if (wanted.holds === "prices" && !wanted.valueColumn) values.push(...splitEvidence(chosen[0], among));
  } else {
    const stacked = stackedValues(finder, data, wanted);
    values = stacked ?? data.map(({ index, name }) => ({ index: index as number, field: "", asset: name }));
    phrase = `one column an asset${stacked ? `, under ${quoted(...new Set(stacked.map(({ field }) => field)))}` : ""}`;
  }
  if (values.length === 0) finder.refuse("has no column of numbers", "Add the values");
  const used = new Set([asset?.index, ...values.map(({ index }) => index)]);
  const unused = rest.filter(({ index, name }) => !used.has(index) && name !== "").map(({ name }) => name);
  const shape = !asset ? "wide" : asset.index === undefined ? "per-asset" : "long";
  return { date, asset, values, unused, shape, phrase: `dates in ${describe(date)}, ${phrase}` };
}
