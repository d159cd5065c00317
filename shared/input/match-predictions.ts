import { InputError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { allocate } from "../linalg/arena.ts";
import type { Account } from "../panel/account.ts";
import { isDaily, isMonthly, monthOf, rowNameOf, spacingOf } from "../panel/calendar.ts";
import { InputLog, quoted } from "../panel/input-log.ts";
import { DAY, formatTime, type Panel, type Series, valueAt } from "../panel/panel.ts";
import { type PanelSummary, summarizePanel } from "../panel/panel-summary.ts";
import { counted, percent } from "../text.ts";
import { toDecimals } from "./cleaning/units.ts";
import type { Inputs } from "./inputs.ts";
import { loadInputs, readFields } from "./load-inputs.ts";
import {
  describeSpan,
  findLaterReturns,
  SAMPLE_ASSETS,
  SAMPLE_DATES,
  spreadSample,
} from "./side-files/later-returns.ts";
import type { Signals } from "./side-files/lined-up.ts";

const FORWARD = /^forward[_ ]?return$/i;

/** Losing more than this share of the predictions is more than holidays and delistings explain. */
const USUAL_LOSS = 0.2;

/** A user's predictions, and the returns to set them against. */
interface Pair {
  /** By name. They share their rows and assets. */
  signals: Map<string, Panel>;
  returns: Panel;
  /** Whether `returns` holds forward returns already. */
  aligned: boolean;
  account: Account;
}

interface Matched extends Pair {
  /** Each row of the signals that has a prediction, with its row of the returns. */
  dates: [own: number, row: number][];
  /** The returns of each asset of the signals; empty if there are none. */
  series: Series[];
  scope: PanelSummary;
}

const forwardIn = (fields: Map<string, Panel>): string | undefined =>
  [...fields.keys()].find((name) => FORWARD.test(name));

function givenForward(returns: Panel, location: string, { values }: Job): Pick<Pair, "returns" | "aligned"> {
  const log = new InputLog("panel", location);
  if (values === "prices")
    return log.refuse(
      "has a forward_return column, which cannot hold prices. Leave out --values prices, or remove the column.",
    );
  if (values !== "levels") toDecimals(returns, values, log);
  return { returns, aligned: true };
}

/** `job.panel` names the returns if `hasReturns`. A forward_return column may be in either file. */
async function readPair(predictions: string, job: Job, hasReturns: boolean): Promise<Pair> {
  const { fields: signals, source, omissions, warnings } = await readFields(predictions, job);
  const column = forwardIn(signals);
  const own = column && signals.get(column);
  if (own) {
    signals.delete(column);
    if (signals.size === 0)
      throw new InputError(`${predictions} has forward returns but no predictions. Add a column of them.`);
    if (job.panel !== predictions)
      warnings.push(`${job.panel} was not read, since ${predictions} has a ${column} column.`);
    return { signals, ...givenForward(own, predictions, job), account: { sources: [source], omissions, warnings } };
  }
  if (!hasReturns)
    throw new InputError(`${predictions} has no forward_return column. Name a panel of returns after it.`);
  const joined = (other: Account): Account => ({
    sources: [source, ...other.sources],
    omissions: [...omissions, ...other.omissions],
    warnings: [...warnings, ...other.warnings],
  });
  const { panel, account } = await loadInputs(job);
  const valueColumn = /values in "([^"]*)"/.exec(account.sources[0].reading)?.[1] ?? "";
  if (!FORWARD.test(valueColumn)) return { signals, returns: panel, aligned: false, account: joined(account) };
  // Cleaning a panel compounds thin rows into later ones, which must not happen to forward returns.
  const raw = await readFields(job.panel, { ...job, option: "panel" });
  const returns = raw.fields.get(valueColumn) as Panel;
  return { signals, ...givenForward(returns, job.panel, job), account: joined({ ...raw, sources: [raw.source] }) };
}

/** A weekend with a holiday on each side. */
const CLOSED_DAYS = 4;

/**
 * The row of the returns that each date counts from, or -1. A weekly or monthly prediction dated on a day off counts
 * from the last row before it, which has the same later returns. Monthly files line up by month.
 */
function rowsOfDates(dates: Float64Array, times: Float64Array, aligned: boolean): number[] {
  const [own, spacing] = [spacingOf(dates), spacingOf(times)];
  const isSlower = !aligned && isDaily(spacing) && own > CLOSED_DAYS * DAY && own < Infinity;
  let row = -1;
  return Array.from(dates, (date) => {
    const close = isSlower && isMonthly(spacing) ? monthOf(date) : date;
    while (times[row + 1] <= close) row++;
    const isNear = isMonthly(spacing) ? monthOf(times[row]) === close : close - times[row] <= CLOSED_DAYS * DAY;
    return times[row] === date || (isSlower && isNear) ? row : -1;
  });
}

/** Joins on date and asset, and adds the predictions that match neither to the account. */
function match(pair: Pair): Matched {
  const { signals, returns, account } = pair;
  const [{ times, assets, intraday }] = signals.values();
  const rows = rowsOfDates(times, returns.times, pair.aligned);
  const seriesOf = new Map(returns.assets.map((asset, at) => [asset, returns.series[at]]));
  const isKnownDate = rows.map((row) => row >= 0);
  // Numbers of predictions by date and by asset. A prediction with neither in the returns is lost to its date.
  const [offDate, matchedByDate] = [new Int32Array(times.length), new Int32Array(times.length)];
  const [offAsset, matchedByAsset] = [new Int32Array(assets.length), new Int32Array(assets.length)];
  for (const { series } of signals.values()) {
    series.forEach(({ first, values }, asset) => {
      const isKnown = seriesOf.has(assets[asset]);
      for (let row = first; row < first + values.length; row++) {
        if (Number.isNaN(values[row - first])) continue;
        if (!isKnownDate[row]) offDate[row]++;
        else if (!isKnown) offAsset[asset]++;
        else {
          matchedByDate[row]++;
          matchedByAsset[asset]++;
        }
      }
    });
  }
  const total = (counts: Int32Array): number => counts.reduce((a, b) => a + b, 0);
  const dated = Array.from(times, (time) => formatTime(time, intraday));
  const [ours, theirs] = [account.sources[0].location, account.sources.at(-1)?.location];
  if (total(matchedByDate) === 0) {
    const span = (panel: Pick<Panel, "times" | "intraday">): string =>
      [0, panel.times.length - 1].map((row) => formatTime(panel.times[row], panel.intraday)).join(" to ");
    throw new InputError(
      total(offAsset) > 0
        ? `No asset of ${ours} (${quoted(...assets.slice(0, 3))}) is in ${theirs} (${quoted(...returns.assets.slice(0, 3))}). Use the same ids in both.`
        : `No prediction in ${ours} (${span({ times, intraday })}) is on a date of ${theirs} (${span(returns)}). Date each by the last row that it has seen.`,
    );
  }
  for (const [kind, counts, names, why] of [
    ["unmatched_dates", offDate, dated, "on a date"],
    ["unmatched_assets", offAsset, assets, "for an asset"],
  ] as const) {
    const [count, examples] = [total(counts), names.filter((_, at) => counts[at] > 0).slice(0, 5)];
    const description = `${counted(count, "prediction")} ${why} that the returns lack`;
    if (count > 0) account.omissions.push({ option: "predictions", kind, count, description, examples });
  }
  const lost = total(offDate) + total(offAsset);
  const loss = lost / (lost + total(matchedByDate));
  if (loss > USUAL_LOSS)
    account.warnings.push(
      `${percent(loss)} of the predictions match no date or asset of ${theirs}. Check that the two files date rows and name assets alike.`,
    );
  const kept = [...times.keys()].filter((own) => matchedByDate[own] > 0);
  return {
    ...pair,
    dates: kept.map((own) => [own, rows[own]]),
    series: assets.map((asset) => seriesOf.get(asset) ?? { first: 0, values: new Float64Array(0) }),
    scope: {
      ...summarizePanel(
        Float64Array.from(kept, (own) => times[own]),
        intraday,
        matchedByAsset.filter(Boolean).length,
      ),
      // Horizons count rows of the returns.
      rowName: rowNameOf(returns.times),
    },
  };
}

/** Takes out the signals that are later returns, and adds them to the account. Refuses if none is left. */
function withoutLaterReturns(matched: Matched): Matched {
  const { signals, series, returns, aligned, account } = matched;
  const assets = spreadSample(
    [...series.keys()].filter((asset) => series[asset].values.length > 0),
    SAMPLE_ASSETS,
  );
  // A forward return is the return of the row after its date, so dating it one row earlier lines the two up.
  const shift = Number(aligned);
  const dates = matched.dates.filter(([, row]) => row - shift + 1 < returns.times.length);
  const sample = spreadSample(dates, 2 * SAMPLE_DATES).map(([own, row]) => ({
    row: row - shift,
    knownRow: row - shift,
    fields: [...signals.values()].map((signal) =>
      Float64Array.from(assets, (asset) => valueAt(signal.series[asset], own)),
    ),
  }));
  const spans = findLaterReturns({ ...returns, series: assets.map((asset) => series[asset]) }, sample);
  const names = [...signals.keys()];
  const leaks = spans.flatMap((span, at) => (span ? `${quoted(names[at])} is ${describeSpan(span)}` : []));
  if (leaks.length === 0) return matched;
  if (leaks.length === names.length) {
    throw new InputError(
      `${account.sources[0].location} holds the future, and no prediction: ${leaks.join(", and ")}. ` +
        "Date each prediction by the last row that it has seen.",
    );
  }
  account.omissions.push({
    option: "predictions",
    kind: "later_returns",
    count: leaks.length,
    description: `${counted(leaks.length, "column")} not scored, as ${leaks.join(", and ")}`,
    examples: names.filter((_, at) => spans[at]),
  });
  return { ...matched, signals: new Map([...signals].filter((_, at) => !spans[at])) };
}

/** The prediction that stands on each row, or -1. One stands until the next, but for less than twice the gap before it. */
function standing(dates: Matched["dates"], rows: number): Int32Array {
  const ofRow = new Int32Array(rows).fill(-1);
  dates.forEach(([own, row], at) => {
    const gap = at > 0 ? row - dates[at - 1][1] : Infinity;
    ofRow.fill(own, row, Math.min(dates[at + 1]?.[1] ?? rows, row + Math.max(1, 2 * gap - 1)));
  });
  return ofRow;
}

/** A user's predictions and the returns that follow them, as the inputs of a job. */
export async function loadPredictions(
  predictions: string,
  job: Job,
  hasReturns: boolean,
): Promise<{ inputs: Inputs; isAligned: boolean }> {
  const { signals, returns, series, dates, scope, account, aligned } = withoutLaterReturns(
    match(await readPair(predictions, job, hasReturns)),
  );
  const [{ assets }] = signals.values();
  const panels = [...signals.values()];
  const read: Signals["read"] = (snapshots, wanted) => {
    const values = allocate(snapshots.length * panels.length * wanted.length);
    let at = 0;
    for (const snapshot of snapshots)
      for (const own of panels) for (const asset of wanted) values[at++] = valueAt(own.series[asset], snapshot);
    return values;
  };
  const given = { names: [...signals.keys()], ofRow: standing(dates, returns.times.length), read };
  return { inputs: { panel: { ...returns, assets, series }, signals: given, scope, account }, isAligned: aligned };
}
