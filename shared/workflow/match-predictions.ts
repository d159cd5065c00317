import { InputError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import type { Account } from "../panel/inputs.ts";
import { Ledger, quoted } from "../panel/ledger.ts";
import { loadInputs, readFields } from "../panel/load-inputs.ts";
import { formatTime, type Panel, type Series } from "../panel/panel.ts";
import { toDecimals } from "../panel/units.ts";
import { percent } from "../report/findings.ts";
import type { PanelSummary } from "../report/summary.ts";
import { counted } from "../text.ts";

const FORWARD = /^forward[_ ]?return$/i;

/** Losing more than this share of the predictions is more than holidays and delistings explain. */
const USUAL_LOSS = 0.2;

/** A user's predictions, and the returns to set them against. */
export interface Pair {
  /** By name. They share their rows and assets. */
  signals: Map<string, Panel>;
  returns: Panel;
  /** Whether `returns` holds forward returns already. */
  aligned: boolean;
  account: Account;
}

export interface Matched extends Pair {
  /** Each row of the signals that has a prediction, with its row of the returns. */
  dates: [own: number, row: number][];
  /** The returns of each asset of the signals; empty if there are none. */
  series: Series[];
  scope: PanelSummary;
}

const forwardIn = (fields: Map<string, Panel>): string | undefined =>
  [...fields.keys()].find((name) => FORWARD.test(name));

function givenForward(returns: Panel, location: string, { values }: Job): Pick<Pair, "returns" | "aligned"> {
  const ledger = new Ledger("panel", location);
  if (values === "prices")
    return ledger.refuse(
      "has a forward_return column, which cannot hold prices. Leave out --values prices, or remove the column.",
    );
  toDecimals(returns, values, ledger);
  return { returns, aligned: true };
}

/** `job.panel` names the returns if `hasReturns`. A forward_return column may be in either file. */
export async function readPair(predictions: string, job: Job, hasReturns: boolean): Promise<Pair> {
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

/** Joins on date and asset, and adds the predictions that match neither to the account. */
export function match(pair: Pair): Matched {
  const { signals, returns, account } = pair;
  const [{ times, assets, intraday }] = signals.values();
  const rowOf = new Map(Array.from(returns.times, (time, row) => [time, row]));
  const seriesOf = new Map(returns.assets.map((asset, at) => [asset, returns.series[at]]));
  const isKnownDate = Array.from(times, (time) => rowOf.has(time));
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
  const [first, last] = [dated[kept[0]], dated[kept[kept.length - 1]]];
  return {
    ...pair,
    dates: kept.map((own) => [own, rowOf.get(times[own]) as number]),
    series: assets.map((asset) => seriesOf.get(asset) ?? { first: 0, values: new Float64Array(0) }),
    scope: { rows: kept.length, assets: matchedByAsset.filter(Boolean).length, first, last, intraday },
  };
}
