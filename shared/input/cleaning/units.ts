import expm1 from "@stdlib/math-base-special-expm1";
import { meanOf } from "../../columns.ts";
import { scoped, vectorOf } from "../../linalg/arena.ts";
import { countOutside } from "../../linalg/elements.ts";
import { isMonthly, spacingOf } from "../../panel/calendar.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import type { InputOptions } from "../../panel/input-options.ts";
import { formatTime, type Panel } from "../../panel/panel.ts";

/** `"AAA" on 2021-03-01 (0.5)`. */
export function describeCell({ assets, series, times, intraday }: Panel, asset: number, at: number): string {
  const { first, values } = series[asset];
  return `${quoted(assets[asset])} on ${formatTime(times[first + at], intraday)} (${Number(values[at].toPrecision(6))})`;
}

export function checkPrices(panel: Panel, log: InputLog): void {
  refuseGrossReturns(panel, log);
  panel.series.forEach(({ values }, asset) => {
    for (let at = 0; at < values.length; at++) {
      if (!(values[at] <= 0)) continue;
      log.refuse(
        `has a price that is not positive: ${describeCell(panel, asset, at)}. ` +
          "If it holds returns, set --values to returns, percent or log; if yields or spreads, to levels. If that price is missing, leave its cell empty.",
      );
    }
  });
}

/** What the bulk of the values shows them to be, where that is not simple returns. No few outliers decide it. */
export function apparentUnit({ series, times }: Panel): "prices" | "percent" | undefined {
  let [moves, losses, ruins, large] = [0, 0, 0, 0];
  for (const { values } of series) {
    scoped(() => {
      const x = vectorOf(values);
      moves += countOutside(x, 0, 0);
      losses += countOutside(x, 0, Infinity);
      ruins += countOutside(x, -1, Infinity);
      large += countOutside(x, -0.2, 0.2);
    });
  }
  if (moves < 10) return undefined;
  if (large > moves / 2 && losses <= moves / 100) return "prices";
  return ruins > 2 + moves / 50 || (large > moves / 2 && !isMonthly(spacingOf(times))) ? "percent" : undefined;
}

/** Of a sample of series: each one's mean, and the mean squares of its moves from row to row and about that mean. */
function sampleMoves({ series }: Panel): { mean: number; steps: number; spread: number }[] {
  const stride = Math.ceil(series.length / 20);
  const sample = series
    .filter((_, at) => at % stride === 0)
    .map(({ values }) => values.slice(0, 500).filter(Number.isFinite));
  return sample.map((values) => {
    const mean = values.length >= 30 ? meanOf(values) : NaN;
    const steps = meanOf(values.subarray(1).map((value, at) => (value - values[at]) ** 2));
    return { mean, steps, spread: meanOf(values.map((value) => (value - mean) ** 2)) };
  });
}

/** Whether most series move from row to row by far less than they vary, as no returns do. */
function isPersistent(panel: Panel): boolean {
  const moves = sampleMoves(panel);
  return moves.filter(({ steps, spread }) => steps > 0 && steps < 0.2 * spread).length > moves.length / 2;
}

/** Values that scatter around 1 are neither returns nor prices, which wander. */
function refuseGrossReturns(panel: Panel, log: InputLog): void {
  const moves = sampleMoves(panel);
  const isGross = ({ mean, steps, spread }: (typeof moves)[number]): boolean =>
    Math.abs(mean - 1) < Math.min(0.2, Math.sqrt(spread)) && spread < 0.1 && steps > spread;
  if (moves.filter(isGross).length > moves.length / 2)
    log.refuse(
      "seems to hold gross returns: its values scatter around 1. Add --values gross, which takes 1 from each.",
    );
}

/**
 * What vendors write for a missing return: CRSP, Kenneth French's library and others. In percent, only those that no
 * return could be are codes, and French's -99.99.
 */
const CODES = [-44, -55, -66, -77, -88, -99, -99.99, -999, -999.99, -9999, -99999];

type ReturnUnit = Exclude<InputOptions["values"], "prices" | "levels">;

/** Calls `visit` for each value under the bound. */
function eachUnder({ series }: Panel, bound: number, visit: (asset: number, at: number) => void): void {
  series.forEach(({ values }, asset) => {
    if (scoped(() => countOutside(vectorOf(values), bound, Infinity)) === 0) return;
    for (let at = 0; at < values.length; at++) if (values[at] < bound) visit(asset, at);
  });
}

/** In place. Codes are also known as they come out of a float32 column. */
export function blankCodes(panel: Panel, unit: ReturnUnit, log: InputLog): void {
  eachUnder(panel, unit === "percent" ? -99.98 : -43, (asset, at) => {
    const { values } = panel.series[asset];
    const code = CODES.find((code) => Math.fround(code) === Math.fround(values[at]));
    if (code === undefined) return;
    log.omit("missing_codes", `${code}`);
    values[at] = NaN;
  });
}

/** Turns returns in a unit into simple decimal ones, in place, and refuses any that is impossible. */
export function convertReturns(panel: Panel, unit: ReturnUnit, log: InputLog): void {
  if (unit !== "log") {
    eachUnder(panel, unit === "percent" ? -100 : -1, (asset, at) =>
      log.refuse(
        `has a return under -100%, which is impossible: ${describeCell(panel, asset, at)}. ` +
          "If it stands for a missing value, leave its cell empty. If the file holds log returns, add --values log.",
      ),
    );
  }
  if (unit === "returns" || unit === "gross") return;
  // Chunks are named by these bits. `Math.expm1` may round differently on another processor, and plain arithmetic does not.
  for (const { values } of panel.series) values.set(values.map(unit === "log" ? expm1 : (value) => value / 100));
}

/** Refuses a panel whose values are not in the unit that the job gives, and makes them simple decimal returns. */
export function toDecimals(panel: Panel, unit: ReturnUnit, log: InputLog): void {
  blankCodes(panel, unit, log);
  if (unit === "gross") for (const { values } of panel.series) values.set(values.map((value) => value - 1));
  refuseGrossReturns(panel, log);
  const apparent = apparentUnit(panel);
  if (apparent === "prices" || isPersistent(panel)) {
    log.refuse(
      `seems to hold prices or levels: its values are ${apparent === "prices" ? "large and hardly ever negative" : "each near the one before"}. ` +
        "Add --values prices for prices, or --values levels for yields, spreads and implied volatilities.",
    );
  }
  if (apparent && apparent !== unit) {
    log.refuse(
      `seems to hold ${apparent}: its values are too large for decimal returns. Add --values ${apparent}, or convert them to returns such as 0.01 for 1%.`,
    );
  }
  convertReturns(panel, unit, log);
}

/** Points out returns that are more often errors, such as an unadjusted split, than real; and assets that never move. */
export function reviewReturns(panel: Panel, log: InputLog): void {
  const [low, high] = isMonthly(spacingOf(panel.times)) ? [-0.95, 5] : [-0.75, 2];
  const worst: { asset: number; at: number; size: number }[] = [];
  let count = 0;
  panel.series.forEach(({ values }, asset) => {
    const hasAny = scoped(() => countOutside(vectorOf(values), low, high) > 0);
    for (let at = 0; hasAny && at < values.length; at++) {
      const value = values[at];
      if (!(value < low || value > high)) continue;
      if (value === Infinity) log.refuse(`gives an infinite return: ${describeCell(panel, asset, at)}. Correct it.`);
      count++;
      worst.push({ asset, at, size: value > -1 ? Math.abs(Math.log1p(value)) : Number.MAX_VALUE });
      worst.sort((a, b) => b.size - a.size).splice(5);
    }
    if (values.length > 1 && values.every((value) => value === values[0] || Number.isNaN(value))) {
      log.omit("constant_assets", panel.assets[asset]);
    }
  });
  if (count === 0) return;
  const examples = worst.map(({ asset, at }) => describeCell(panel, asset, at)).join(", ");
  log.warnings.push(
    `${log.location} has ${count === 1 ? "1 implausible return" : `${count} implausible returns`}, under ${low * 100}% or ` +
      `over ${high * 100}% in one row: ${examples}${count > worst.length ? " and more" : ""}. ` +
      "Nothing was changed; look for unadjusted splits and codes for missing values.",
  );
}
