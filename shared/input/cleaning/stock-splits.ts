import { scoped, vectorOf } from "../../linalg/arena.ts";
import { countOutside } from "../../linalg/elements.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import { formatTime, type Panel, valueAt } from "../../panel/panel.ts";
import { counted } from "../../text.ts";
import type { RawPanels } from "../layout/read-source.ts";
import { differencePrices } from "./returns.ts";
import { checkPrices } from "./units.ts";

/** The usual numbers of new shares for an old one, or of old shares for a new one. */
const SPLIT_RATIOS = [2, 3, 4, 5, 6, 7, 8, 10, 15, 20];
/** How far, in logs, the asset's own move on the day may take a price ratio from a split's. */
const OWN_MOVE = 0.06;

/** How a stated change may be written. */
const READINGS = [(change: number) => change, (change: number) => change / 100, Math.expm1];

const median = (values: ArrayLike<number>): number => Float64Array.from(values).sort()[values.length >> 1];

/** The returns that a column of changes states, with those of the prices in its gaps; undefined if it is no such column. */
function statedReturns(prices: Panel, changes: Panel): Panel | undefined {
  const series = prices.series.map(({ first, values }) => ({ first, values: values.slice() }));
  const sample: [stated: number, implied: number][] = [];
  series.forEach((implied, asset) => {
    differencePrices(implied);
    const stride = Math.ceil((implied.values.length * series.length) / 20_000);
    for (let at = 1; at < implied.values.length; at += stride) {
      const stated = valueAt(changes.series[asset], implied.first + at);
      if (implied.values[at] && !Number.isNaN(stated)) sample.push([stated, implied.values[at]]);
    }
  });
  const errors = READINGS.map((read) =>
    median(sample.map(([stated, implied]) => Math.abs(read(stated) / implied - 1))),
  );
  const least = Math.min(...errors);
  if (!(least < 0.05)) return undefined;
  const read = READINGS[errors.indexOf(least)];
  series.forEach(({ first, values }, asset) => {
    for (let at = 0; at < values.length; at++) {
      const stated = read(valueAt(changes.series[asset], first + at));
      if (!Number.isNaN(stated)) values[at] = stated;
    }
  });
  return { ...prices, series };
}

/** Multiplies each price by the splits so far, in place. One that the price does not show was adjusted already. */
function undoSplits({ value: prices, ratio, multiplier, divisor }: RawPanels, log: InputLog): void {
  prices.series.forEach(({ first, values }, asset) => {
    const cell = (panel: Panel | undefined, at: number): number =>
      panel ? valueAt(panel.series[asset], first + at) : NaN;
    let [lastPrice, lastFactor, pending, total] = [NaN, NaN, 1, 1];
    for (let at = 0; at < values.length; at++) {
      const factor = cell(multiplier, at) || 1 / (cell(divisor, at) || NaN);
      pending *= factor / lastFactor || cell(ratio, at) || 1;
      lastFactor = factor || lastFactor;
      if (Number.isNaN(values[at])) continue;
      const [move, size] = [Math.log(values[at] / lastPrice), Math.log(pending)];
      // A small factor is a dividend, which a day's move can hide.
      if (Math.abs(size) < 0.2 || Math.abs(move + size) < Math.abs(move)) {
        total *= pending;
        if (Math.abs(size) >= 0.2) log.omit("splits", prices.assets[asset]);
      }
      [lastPrice, pending] = [values[at], 1];
      values[at] *= total;
    }
  });
}

/** Prices without their splits or, if the file states each row's change, those returns. */
export function adjustForSplits(raw: RawPanels, log: InputLog): { panel: Panel; values: "prices" | "returns" } {
  checkPrices(raw.value, log);
  if (raw.ratio || raw.multiplier || raw.divisor) undoSplits(raw, log);
  // Beside split factors, a change may itself be unadjusted.
  const stated = raw.change && !log.has("splits") ? statedReturns(raw.value, raw.change) : undefined;
  if (stated && log.source) log.source.reading += "; returns from the column of changes beside them";
  return stated ? { panel: stated, values: "returns" } : { panel: raw.value, values: "prices" };
}

/** Names the returns that look like a split which the other assets did not share. */
export function pointOutSplits(panel: Panel, log: InputLog): void {
  const { series, assets, times, intraday } = panel;
  const markets = new Map<number, number>();
  const marketOn = (row: number): number =>
    median(series.map((one) => valueAt(one, row)).filter((value) => !Number.isNaN(value)));
  const found: string[] = [];
  series.forEach(({ first, values }, asset) => {
    if (scoped(() => countOutside(vectorOf(values), -0.4, 0.7)) === 0) return;
    values.forEach((value, at) => {
      if (!(value < -0.4 || value > 0.7)) return;
      const market = series.length < 3 ? 0 : markets.getOrInsertComputed(first + at, marketOn);
      const size = Math.abs(Math.log1p(value) - Math.log1p(market));
      const shares = SPLIT_RATIOS.find((ratio) => Math.abs(size - Math.log(ratio)) < OWN_MOVE);
      const kind = value < 0 ? `${shares}:1` : `1:${shares}`;
      if (shares) found.push(`${quoted(assets[asset])} on ${formatTime(times[first + at], intraday)} (${kind})`);
    });
  });
  if (found.length === 0) return;
  log.warnings.push(
    `${log.location} has ${counted(found.length, "price move")} like a split that the other assets did not share: ` +
      `${found.slice(0, 10).join(", ")}${found.length > 10 ? " and more" : ""}. The file cannot tell a split from a ` +
      "crash, so each counts as a return. If they are splits, give adjusted prices, or add a column split_factor.",
  );
}
