import { dayOf, describeSpacing, isDaily, isMonthly, monthOf, periodOf, spacingOf } from "../../panel/calendar.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import { DAY, formatTime, type Panel, padded, type Series, trimmed, valueAt } from "../../panel/panel.ts";
import { countValues, keepRows } from "../../panel/rows.ts";
import { compounded, isAsSlowAs } from "../cleaning/frequency.ts";
import type { Returns } from "../cleaning/returns.ts";
import { plainName } from "../formats/names.ts";
import type { Caps, Reference } from "./lined-up.ts";

type Outline = Omit<Panel, "series">;

function spanOf({ times, intraday }: Outline): string {
  if (times.length === 0) return "nothing up to --to";
  return `${formatTime(times[0], intraday)} to ${formatTime(times[times.length - 1], intraday)}`;
}

function refuseDates(file: Outline, panel: Panel, log: InputLog): never {
  return log.refuse(`has no date that the panel can use: it covers ${spanOf(file)}, and the panel ${spanOf(panel)}.`);
}

/** The position in `names` of each asset of the panel, or -1. `expectsAll` counts the assets that have none. */
export function matchAssets(assets: string[], names: string[], log: InputLog, expectsAll = true): number[] {
  const unmatched = new Map(names.map((name, position) => [name, position]));
  const positions = assets.map((asset) => {
    const position = unmatched.get(asset) ?? -1;
    if (!unmatched.delete(asset) && expectsAll) log.omit("uncovered_assets", asset);
    return position;
  });
  if (unmatched.size === names.length) {
    log.refuse(
      `shares no asset with the panel: it has ${quoted(...names.slice(0, 3)) || "none"}, and the panel ` +
        `${quoted(...assets.slice(0, 3))}. Use the same ids in both.`,
    );
  }
  for (const name of unmatched.keys()) log.omit("unknown_assets", name);
  return positions;
}

/** When each snapshot was known. A month's value dated by its first day, or first trading day, is its last day's. */
function knownTimes({ times }: Outline): Float64Array {
  const latestStart = times.length > 1 ? 4 : 1;
  let isStartDated = true;
  return times.map((time, row) => {
    isStartDated &&= new Date(time).getUTCDate() <= latestStart && monthOf(time) !== monthOf(times[row + 1]);
    return isStartDated ? monthOf(time) : time;
  });
}

function forwardFilled({ first, values }: Series): Series {
  if (!values.includes(NaN)) return { first, values };
  for (let at = 1; at < values.length; at++) if (Number.isNaN(values[at])) values[at] = values[at - 1];
  return { first, values };
}

/** For each row of the panel, the last row of the file that is known at its close; or -1. */
export function snapshotsOfRows(file: Outline, panel: Panel, lagDays: number): Int32Array {
  const spacing = spacingOf(panel.times);
  const byMonth = isMonthly(spacing) && isMonthly(spacingOf(file.times));
  // A date without a time is that day's close, which no bar of the same day knows; a daily row knows its whole day.
  const isDate = (time: number) => time % DAY === 0;
  const known = knownTimes(file).map((time) => time + lagDays * DAY + (isDate(time) ? DAY - 1 : 0));
  let last = -1;
  return Int32Array.from(panel.times, (time) => {
    const wholeDay = isDaily(spacing) && (isDate(time) || !file.intraday);
    const close = byMonth ? monthOf(time) + DAY - 1 : wholeDay ? dayOf(time) + DAY - 1 : time;
    while (last + 1 < known.length && known[last + 1] <= close) last++;
    return last;
  });
}

/** For each asset of the panel its position in a file, and for each row the last of the file's that it knows; or -1. */
export function lineUp(
  file: Outline,
  panel: Panel,
  lagDays: number,
  log: InputLog,
): { positions: number[]; ofRow: Int32Array } {
  if (file.times.length === 0) refuseDates(file, panel, log);
  const positions = matchAssets(panel.assets, file.assets, log);
  const ofRow = snapshotsOfRows(file, panel, lagDays);
  const last = ofRow[ofRow.length - 1];
  if (last < 0) refuseDates(file, panel, log);
  log.omit("uncovered_rows", formatTime(panel.times[0], panel.intraday), ofRow.lastIndexOf(-1) + 1);
  const age = Math.floor((panel.times[panel.times.length - 1] - file.times[last]) / DAY) - lagDays;
  if (age > 550)
    log.warnings.push(`${log.location} ends ${age} days before the panel. Its last values stand for the rest.`);
  return { positions, ofRow };
}

export function toCaps(file: Panel, panel: Panel, log: InputLog): Caps {
  const { positions, ofRow } = lineUp(file, panel, 0, log);
  const none = trimmed(new Float64Array(0));
  return { ofRow, series: positions.map((at) => (at < 0 ? none : forwardFilled(file.series[at]))) };
}

/** A file's returns on the rows of the panel. Those on the panel's stray rows compound as the panel's own do. */
function alignReturns(
  file: Panel,
  { panel, strays }: Pick<Returns, "panel" | "strays">,
  log: InputLog,
): Float64Array[] {
  const [spacing, own] = [spacingOf(panel.times), spacingOf(file.times)];
  const ratio = Math.max(spacing / own, own / spacing);
  if (ratio > (isDaily(spacing) ? 2.5 : 1.5) && ratio < Infinity) {
    log.refuse(`has ${describeSpacing(own)}, but the panel ${describeSpacing(spacing)}. Give both the same frequency.`);
  }
  const isWeekly = spacing > 6 * DAY && spacing < 8 * DAY;
  const weekOf = (time: number): number => periodOf(time, "week");
  const byPeriod = isMonthly(spacing) ? monthOf : isWeekly ? weekOf : isDaily(spacing) ? dayOf : Number;
  const rows = new Map(Array.from(file.times, (time, row) => [byPeriod(time), row]));
  const periods = panel.times.map(byPeriod);
  const twice = (times: Float64Array) =>
    times.findIndex((time, row) => row > 0 && byPeriod(time) === byPeriod(times[row - 1]));
  for (const [{ times, intraday }, whose] of [
    [file, "it"],
    [panel, "the panel"],
  ] as const) {
    const row = twice(times);
    if (row < 0) continue;
    log.refuse(
      `cannot be lined up, as ${whose} has two rows in the period of ${formatTime(times[row], intraday)}. Keep one.`,
    );
  }
  if (!periods.some((period) => rows.has(period))) refuseDates(file, panel, log);

  const isKept = new Set(periods);
  const carried = [...new Set(strays.map(byPeriod))].filter((period) => !isKept.has(period));
  return file.series.map((series) => {
    const valueIn = (period: number) => valueAt(series, rows.get(period) ?? -1);
    let next = 0;
    return periods.map((period) => {
      let value = valueIn(period);
      for (; carried[next] < period; next++) {
        const stray = valueIn(carried[next]);
        if (!Number.isNaN(stray)) value = (1 + value) * (1 + stray) - 1;
      }
      return value;
    });
  });
}

/** The same, for a panel that may have been compounded. The file may have either frequency. */
function returnsOnRows(all: Panel, returns: Returns, log: InputLog): Float64Array[] {
  const counts = countValues(all);
  const file = keepRows(all, (row) => counts[row] > 0);
  if (!returns.finer || isAsSlowAs(file.times, returns.finer.frequency)) return alignReturns(file, returns, log);
  const { periods } = returns.finer;
  return alignReturns(file, returns.finer, log).map((values) => {
    const whole = padded(compounded({ first: 0, values }, periods), new Float64Array(periods.times.length));
    // A day that the file lacks between two that it has is one on which its market was shut.
    const [first, last] = [values.findIndex(Number.isFinite), values.findLastIndex(Number.isFinite)];
    return whole.fill(NaN, 0, (periods.ofRow[first - 1] ?? -1) + 1).fill(NaN, periods.ofRow[last + 1] ?? Infinity);
  });
}

/** Only the columns that pass; the others are counted. */
export function keepColumns(file: Panel, passes: (name: string) => boolean, log: InputLog): Panel {
  for (const name of file.assets) if (!passes(name)) log.omit("unused_columns", name);
  return {
    ...file,
    assets: file.assets.filter(passes),
    series: file.series.filter((_, at) => passes(file.assets[at])),
  };
}

export const isRiskFree = (name: string): boolean => plainName(name) === "rf";

export function toReference(file: Panel, returns: Returns, log: InputLog): Reference {
  if (file.assets.length === 0)
    log.refuse("has no factor: a column RF is the risk-free rate. Add the factors' returns.");
  const factors = returnsOnRows(file, returns, log);
  returns.panel.times.forEach((time, row) => {
    if (factors.some((factor) => Number.isNaN(factor[row])))
      log.omit("uncovered_rows", formatTime(time, returns.panel.intraday));
  });
  return { names: file.assets, returns: factors };
}

/** Changes the panel in place. */
export function subtractRiskFree(file: Panel, returns: Returns, log: InputLog): void {
  const { panel } = returns;
  const [rates] = returnsOnRows(file, returns, log);
  const gap = rates.findIndex(Number.isNaN);
  if (gap >= 0) {
    log.refuse(
      `has no rate for ${formatTime(panel.times[gap], panel.intraday)}, and the panel covers ${spanOf(panel)}. ` +
        "Add the missing rates, or narrow the panel with --from and --to.",
    );
  }
  for (const { first, values } of panel.series)
    for (let at = 0; at < values.length; at++) values[at] -= rates[first + at];
}
