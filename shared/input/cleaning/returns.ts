import type { InputLog } from "../../panel/input-log.ts";
import type { InputOptions } from "../../panel/input-options.ts";
import { formatTime, type Panel, type Series, valueAt } from "../../panel/panel.ts";
import { countValues, keepRows } from "../../panel/rows.ts";
import { blankFilledValues } from "./filled-values.ts";
import { compounded, type Periods, periodsOf } from "./frequency.ts";
import { fatesOfRows, type RowFate } from "./kept-rows.ts";
import { blankCodes, toDecimals } from "./units.ts";

/** A price gives a return against the last one at most this many rows back. */
const MAX_PRICE_GAP = 5;

/** Compounds the returns of the rows that are not kept into the next one that is, in place. */
function carryStrays({ first, values }: Series, fates: RowFate[]): void {
  let growth = NaN;
  for (let at = 0; at < values.length; at++) {
    if (fates[first + at] === "kept") {
      if (!Number.isNaN(growth)) values[at] = (1 + values[at]) * growth - 1;
      growth = NaN;
    } else if (!Number.isNaN(values[at])) growth = (Number.isNaN(growth) ? 1 : growth) * (1 + values[at]);
  }
}

/** In place: returns or, of levels, changes. Gives the number of prices that came after too long a gap. */
export function differencePrices({ values }: Series, areLevels = false): number {
  let [last, lastAt, lost] = [NaN, 0, 0];
  for (let at = 0; at < values.length; at++) {
    const price = values[at];
    if (Number.isNaN(price)) continue;
    if (at - lastAt > MAX_PRICE_GAP) lost++;
    values[at] = at - lastAt > MAX_PRICE_GAP ? NaN : areLevels ? price - last : price / last - 1;
    last = price;
    lastAt = at;
  }
  return lost;
}

/** Whether the last row lacks over a tenth, and over one, of the assets of the row before: it may still be arriving. */
function endsUnfinished({ times, series }: Panel): boolean {
  const before = series.filter((one) => !Number.isNaN(valueAt(one, times.length - 2)));
  const lacking = before.filter((one) => Number.isNaN(valueAt(one, times.length - 1)));
  return lacking.length > Math.max(1, before.length / 10);
}

export interface Returns {
  panel: Panel;
  /** The times of the rows that were dropped, and whose returns went into a later row of the panel. */
  strays: number[];
  /** The assets of the file that have no return, and so are not in the panel. */
  emptyAssets: string[];
  /** If the panel was compounded: its rows before that, without their values. */
  finer?: Pick<Returns, "panel" | "strays"> & { periods: Periods; frequency: NonNullable<InputOptions["frequency"]> };
}

/** The same returns with a row for each whole week or month. */
export function atFrequency(
  returns: Returns,
  { frequency, values }: Pick<InputOptions, "frequency" | "values">,
  log: InputLog,
): Returns {
  if (!frequency) return returns;
  const { panel, strays } = returns;
  const periods = periodsOf(panel, frequency, log);
  const series = panel.series.map((one) => compounded(one, periods, values === "levels"));
  const slower = withoutEmptyAssets({ times: periods.times, intraday: false, assets: panel.assets, series }, log);
  const finer = { panel: { ...panel, series: [] }, strays, periods, frequency };
  return { panel: slower.panel, strays: [], emptyAssets: [...returns.emptyAssets, ...slower.emptyAssets], finer };
}

function withoutEmptyAssets(panel: Panel, log: InputLog): Pick<Returns, "panel" | "emptyAssets"> {
  const isEmpty = panel.series.map(({ values }) => values.length === 0);
  const emptyAssets = panel.assets.filter((_, at) => isEmpty[at]);
  for (const asset of emptyAssets) log.omit("empty_assets", asset);
  const [assets, series] = [panel.assets.filter((_, at) => !isEmpty[at]), panel.series.filter((_, at) => !isEmpty[at])];
  return { panel: { ...panel, assets, series }, emptyAssets };
}

const OMISSIONS = { empty: "empty_rows", stray: "stray_rows", unshared: "unshared_rows" } as const;

/**
 * Simple returns, or the changes of levels, from `from` on, cleaned. Each row depends only on the rows up to it, but for the last, which is held
 * back if it is unfinished.
 */
export function toReturns(
  raw: Panel,
  { values: unit, minRowCoverage }: Pick<InputOptions, "values" | "minRowCoverage">,
  from: number,
  log: InputLog,
): Returns {
  const written = countValues(raw);
  const isDifferenced = unit === "prices" || unit === "levels";
  if (!isDifferenced) toDecimals(raw, unit, log);
  if (unit === "levels") blankCodes(raw, "percent", log);
  const fates = fatesOfRows(raw, written, log.has("missing_codes") ? countValues(raw) : written, minRowCoverage);
  const dateOf = (time: number): string => formatTime(time, raw.intraday);

  const strays: number[] = [];
  raw.times.forEach((time, row) => {
    const fate = fates[row];
    if (time < from) log.omit("rows_before_from");
    else if (fate !== "kept") log.omit(OMISSIONS[fate], dateOf(time));
    if (fate === "stray" || fate === "unshared") strays.push(time);
    else if (fate === "kept" && time < from) strays.length = 0;
  });

  if (!isDifferenced && strays.length > 0) for (const series of raw.series) carryStrays(series, fates);
  const all = keepRows(raw, (row) => fates[row] === "kept");
  if (isDifferenced) {
    all.series.forEach((series, asset) => {
      log.omit("prices_after_gaps", all.assets[asset], differencePrices(series, unit === "levels"));
    });
  }
  const counts = isDifferenced ? countValues(all) : undefined;
  const isFilledRow = unit === "levels" ? () => false : blankFilledValues(all, from, log);
  for (const time of all.times.filter((time, row) => time >= from && isFilledRow(row))) {
    log.omit("filled_rows", dateOf(time));
    strays.push(time);
  }
  let panel = keepRows(all, (row) => counts?.[row] !== 0 && all.times[row] >= from && !isFilledRow(row));
  if (endsUnfinished(panel)) {
    const last = panel.times.length - 1;
    log.omit("unfinished_rows", dateOf(panel.times[last]));
    panel = keepRows(panel, (row) => row < last);
  }

  return { ...withoutEmptyAssets(panel, log), strays: strays.sort((a, b) => a - b) };
}
