import { quoted } from "../../panel/input-log.ts";
import type { InputOptions } from "../../panel/input-options.ts";
import type { DateReader } from "../formats/dates.ts";
import { stemOf } from "../formats/files.ts";
import type { FileColumn } from "../formats/frame.ts";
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
import { BAR_ORDER, delistingColumns, QUOTED_PRICES } from "../formats/vendors.ts";
import { ColumnFinder, FILE_NAME, fixed, isNumeric, type Origin } from "./column-finder.ts";
import { findDateParts, ownDates, partitionsOf } from "./date-columns.ts";
import { type Pair, pairsOf } from "./paired-names.ts";

export interface Layout {
  /** The parts of the date. If each asset has its own dates, there are none. */
  date: Origin[];
  /** Absent in a wide file, where each value column is an asset. */
  asset?: Origin;
  /** A column with a `role` stands beside the values, and is evidence about them. */
  values: {
    index: number;
    field: string;
    asset?: string;
    role?: string;
    /** The column of its own dates. */
    dates?: number;
    /** Whether a negative price is a quote. */
    isQuoted?: boolean;
  }[];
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

/** With more columns, Open, High, Low and Close may be tickers. */
const MOST_FIELDS = 40;

function findValue(finder: ColumnFinder, among: Origin[], { holds, valueColumn }: Wanted): Origin {
  const found =
    finder.named("value", valueColumn, among) ??
    finder.usual("value", holds === "fields" ? [] : VALUE_NAMES[holds], among);
  if (found) return found;
  if (/returns|percent|log|gross/.test(holds) && among.some(({ plain }) => VALUE_NAMES.prices.flat().includes(plain))) {
    finder.refuse(
      "has prices but no column of returns",
      "Add --values prices, or name the returns with --value-column",
    );
  }
  return (
    finder.only(
      "value",
      among.filter((column) => isNumeric(column) && !/^(px|adj)?(volume|high|low)$/.test(column.plain)),
    ) ?? finder.refuse("has no column of numbers", finder.fixFor("value"))
  );
}

/** The columns beside the values that bear on them: returns on delisting, and the splits of a price not called adjusted. */
function evidenceFor(value: Origin, among: Origin[], { holds, valueColumn }: Wanted): Layout["values"] {
  const isAdjusted = VALUE_NAMES.prices[0].includes(value.plain);
  const roles = {
    ...(holds === "prices" && !valueColumn && !isAdjusted && SPLIT_NAMES),
    ...(/^(returns|percent|prices)$/.test(holds) && { delisting: [delistingColumns(value.plain)] }),
  };
  return Object.entries(roles).flatMap(([role, names]) => {
    const others = among.filter((column) => column !== value && (isNumeric(column) || role === "delisting"));
    const [found] = names.flatMap((tier) => others.filter(({ plain }) => tier.includes(plain)));
    return found ? [{ index: found.index as number, field: found.name, role }] : [];
  });
}

const asValue = ({ index, name, plain }: Origin, { holds }: Wanted): Layout["values"][number] => ({
  index: index as number,
  field: name,
  isQuoted: holds === "prices" && QUOTED_PRICES.has(plain),
});

/** The chosen column, and those that bear on it. */
function valuesAmong(finder: ColumnFinder, among: Origin[], wanted: Wanted): Layout["values"] {
  if (wanted.holds === "fields") return among.filter(isNumeric).map((column) => asValue(column, wanted));
  const chosen = findValue(finder, among, wanted);
  return [asValue(chosen, wanted), ...evidenceFor(chosen, among, wanted)];
}

/** Each asset's columns are chosen among as those of a file of its own would be. */
function pairedValues(
  finder: ColumnFinder,
  data: Origin[],
  pairs: (Pair | undefined)[],
  wanted: Wanted,
): Layout["values"] {
  const columns = pairs.flatMap((pair, at) =>
    pair ? { ...data[at], kind: "number" as const, name: pair[0], plain: plainName(pair[0]), asset: pair[1] } : [],
  );
  return Array.from(Map.groupBy(columns, ({ asset }) => asset)).flatMap(([asset, own]) =>
    valuesAmong(finder, own, wanted).map((value) => ({ ...value, asset })),
  );
}

/** The file's own or, if that is a period's, as in `AAPL/2020.csv`, its folder's. */
function nameInPath({ path }: Place, dates: DateReader): string {
  const [stem, folder] = [stemOf(path), path.split("/").at(-2)];
  return folder &&
    /^(19|20)\d\d\b/.test(stem) &&
    dates.looksLikeDate(stem) &&
    !dates.looksLikeDate(folder) &&
    !folder.includes("=")
    ? folder
    : stem;
}

/** Undefined for a wide file. `data` are the columns that could hold values. */
function findAsset(
  finder: ColumnFinder,
  others: Origin[],
  data: Origin[],
  file: Place,
  { wanted, dates, isPaired }: { wanted: Wanted; dates: DateReader; isPaired: boolean },
): Origin | undefined {
  const partitions = partitionsOf(file.path);
  const numeric = data.filter(isNumeric);
  const hasValue = wanted.valueColumn !== undefined || numeric.some(({ plain }) => plain === "value");
  const bars = data.filter(({ plain }) => BAR_NAMES.has(plain)).length;
  /** Whether the columns are facts about one asset, as in `open, high, low, close`, rather than assets. */
  const isBar =
    wanted.valueColumn !== undefined ||
    (bars >= (file.isPart ? 1 : 2) && 2 * bars >= numeric.length) ||
    (numeric.length < MOST_FIELDS && BAR_ORDER.slice(1).every((name) => numeric.some(({ plain }) => plain === name))) ||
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
    (isBar && !isPaired ? fixed(FILE_NAME, nameInPath(file, dates)) : undefined)
  );
}

function describe({ name, index }: Origin): string {
  if (index === undefined) return name === FILE_NAME ? name : `the path's ${name}`;
  return name ? quoted(name) : `column ${index + 1}`;
}

/** Decides from names and types alone where a file has its dates, assets and values. */
export function findLayout(columns: FileColumn[], file: Place, wanted: Wanted, dates: DateReader): Layout {
  const finder = new ColumnFinder(file.location, columns, wanted.isSide);
  const isCandidate = (column: Origin): boolean =>
    !isUnnamed(column.name) && (isNumeric(column) || column.kind === "text");
  const others = finder.columns.filter(({ plain, kind }) => kind === "number" || !DATE_NAMES.includes(plain));
  const assetAmong = (rest: Origin[]) => {
    const data = rest.filter(isCandidate);
    const pairs = pairsOf(data.map(({ name }) => name));
    return {
      data,
      pairs,
      asset: findAsset(finder, rest, data, file, { wanted, dates, isPaired: pairs !== undefined }),
    };
  };
  const owners = ownDates(finder);
  const hasOwnDates = owners !== undefined && !assetAmong(others).asset;
  const date = hasOwnDates ? [] : findDateParts(finder, file.path, wanted.dateColumn, dates);
  if (date[0] && dates.looksLikeDate(date[0].name))
    finder.refuse("has no header", "Add a first row that names the columns");
  const { data, pairs, asset } = assetAmong(others.filter((column) => !date.includes(column)));

  let values: Layout["values"];
  const chosen = (): string => quoted(...new Set(values.flatMap(({ field, role }) => (role ? [] : field))));
  let phrase: string;
  if (asset) {
    values = valuesAmong(
      finder,
      data.filter((column) => column !== asset),
      wanted,
    );
    phrase = `assets in ${describe(asset)}, values in ${chosen()}`;
  } else {
    values = pairs
      ? pairedValues(finder, data, pairs, wanted)
      : data.map(({ index, name }) => ({ index: index as number, field: "", asset: name }));
    phrase = `one column an asset${pairs ? `, under ${chosen()}` : ""}`;
  }
  if (values.length === 0) finder.refuse("has no column of numbers", "Add the values");
  for (const value of hasOwnDates ? values : [])
    value.dates =
      owners?.get(finder.columns[value.index])?.index ??
      finder.refuse("has values to the left of all its dates", "Put each asset's dates before its values");
  const used = new Set([
    asset?.index,
    ...date.map(({ index }) => index),
    ...values.flatMap((value) => [value.index, value.dates]),
  ]);
  const unused = finder.columns.filter(({ index, name }) => !used.has(index) && name !== "").map(({ name }) => name);
  const shape = !asset ? "wide" : asset.index === undefined ? "per-asset" : "long";
  const dated = hasOwnDates ? "a column before each asset's" : date.map(describe).join(" and ");
  return { date, asset, values, unused, shape, phrase: `dates in ${dated}, ${phrase}` };
}
