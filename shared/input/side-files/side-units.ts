import { rowsPerYear } from "../../panel/calendar.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import type { Panel, Series } from "../../panel/panel.ts";
import { apparentUnit, blankCodes, convertReturns } from "../cleaning/units.ts";
import { isRiskFree, keepColumns } from "./line-up.ts";

// A side file often comes from another source than the panel, so its unit is settled from its own values.

export type SideUnit = "decimal" | "percent";

/** What a job says of a side file's unit: its own option, and the unit of the panel. */
export interface UnitOptions {
  given?: SideUnit;
  ofPanel: SideUnit;
}

/** Read as decimals, no factor has a yearly volatility over the first. Read as percent, none has one under the second. */
const [MOST_VOLATILITY, LEAST_VOLATILITY] = [2.5, 0.005];
/** A risk-free rate over the first in a year is rare, and one over the second is a mistake. */
const [HIGH_RATE, MAX_RATE] = [0.2, 0.6];
/** No one rounds a rate to steps that are worth this much in a year. */
const COARSE_STEP = 0.1;

const sizesOf = ({ values }: Series): Float64Array => values.filter(Boolean).map(Math.abs).sort();

/** What the most volatile of these returns shows, if they are enough and it shows anything. */
function unitOfFactors(series: Series[], times: Float64Array): SideUnit | undefined {
  const medians = series.map(sizesOf).flatMap((sizes) => (sizes.length < 10 ? [] : sizes[sizes.length >> 1]));
  // For normal returns, the standard deviation is 1.48 times the median size.
  const volatility = 1.48 * Math.max(...medians) * Math.sqrt(rowsPerYear(times));
  if (volatility > MOST_VOLATILITY) return "percent";
  return volatility > 0 && volatility / 100 < LEAST_VOLATILITY ? "decimal" : undefined;
}

/** Whether rates would be too high, or too coarsely rounded, as decimals. Undefined if all are 0. */
function looksLikePercent(rates: Series, perYear: number): boolean | undefined {
  const sizes = sizesOf(rates);
  if (sizes.length === 0) return undefined;
  const step = 10 ** Math.ceil(Math.log10(COARSE_STEP / perYear));
  const isCoarse = sizes.every((size) => Math.abs(size / step - Math.round(size / step)) < 1e-6 * (size / step));
  return isCoarse || sizes[sizes.length - 1] * perYear > HIGH_RATE;
}

function convert(file: Panel, unit: SideUnit, log: InputLog): void {
  // A cell with a percent sign was made a decimal as it was read.
  const read = unit === "percent" && !log.hasPercentSigns ? "percent" : "returns";
  blankCodes(file, read, log);
  convertReturns(file, read, log);
  if (log.source) log.source.reading += `; in ${read === "percent" || log.hasPercentSigns ? "percent" : "decimals"}`;
}

/** In place. A wrong unit would change no correlation, so where the values leave it open it is the panel's. */
export function referenceToDecimals(file: Panel, ofPanel: SideUnit, log: InputLog): void {
  if (apparentUnit(file) === "prices") {
    log.refuse("seems to hold prices: its values are large and hardly ever negative. Give the factors' returns.");
  }
  convert(file, unitOfFactors(file.series, file.times) ?? ofPanel, log);
}

/** The one series of risk-free returns in a file, as decimals. Factors beside it tell its unit. */
export function riskFreeOf(all: Panel, { given, ofPanel }: UnitOptions, log: InputLog): Panel {
  const file = all.assets.length === 1 ? all : keepColumns(all, isRiskFree, log);
  if (file.assets.length !== 1) log.refuse(`has the columns ${quoted(...all.assets)}. Call the risk-free rate RF.`);
  const [rates] = file.series;
  blankCodes(file, "returns", log);
  const perYear = rowsPerYear(file.times);
  const hasLosses = ({ values }: Series): boolean => 5 * values.filter((value) => value < 0).length > values.length;
  const ofFactors = unitOfFactors(
    all.series.filter((one) => one !== rates && hasLosses(one)),
    all.times,
  );
  const unit = given ?? ofFactors ?? ofPanel;
  const isPercent = looksLikePercent(rates, perYear);
  const isSettled = given || log.hasPercentSigns || ofFactors === "percent" || isPercent !== (unit === "decimal");
  const yearly = (size: number): string => `${Number((100 * size * perYear).toPrecision(2))}%`;
  if (!isSettled) {
    const size = sizesOf(rates).at(-1) ?? 0;
    log.refuse(
      `does not show its unit: its highest rate, ${size}, would earn ${yearly(size)} a year as a decimal, and ` +
        `${yearly(size / 100)} in percent. If it is a yearly rate, convert it to the return of one row. Otherwise add ` +
        "--risk-free-unit decimal or --risk-free-unit percent.",
    );
  }
  convert(file, unit, log);
  const sizes = sizesOf(rates);
  const usual = sizes[sizes.length >> 1];
  if (usual * perYear > MAX_RATE) {
    log.refuse(
      `would earn ${yearly(usual)} a year. It must hold the return of one row, not a yearly rate. If it does, check --risk-free-unit.`,
    );
  }
  return file;
}
