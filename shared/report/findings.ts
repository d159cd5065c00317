import type { JobInput } from "../job/schema.ts";
import { neutralName } from "../models/strategies.ts";
import type { RowName } from "../panel/calendar.ts";
import { quoted } from "../panel/input-log.ts";
import { counted, grouped, percent } from "../text.ts";
import { EXCEPTIONS } from "./stability-tally.ts";
import {
  type BacktestSummary,
  HOLDS,
  type RiskCheck,
  SIGNIFICANCE,
  type SignalTest,
  type Stability,
  type Summary,
} from "./summary.ts";

export const pValue = (p: number): string => (p < 0.001 ? "<0.001" : p.toFixed(3));

export function describeWalk({ window, expanding, step = 1 }: JobInput, rowName: RowName): string {
  const pace = typeof step === "number" ? (step === 1 ? rowName : counted(step, rowName)) : step;
  return `refitted every ${pace} on ${expanding ? "all the past, at least" : "the last"} ${counted(Number(window), rowName)}`;
}

export function boundsFinding({ passing, components }: Summary): string | undefined {
  const { bound, robustBound } = passing;
  if (bound === null) return undefined;
  const all = components.length;
  const plain = `${bound === all ? "at least " : ""}${bound}`;
  if (robustBound === null) {
    return `In the median fold, ${plain} component${bound === 1 ? " clears" : "s clear"} the Marchenko-Pastur bound. The robust bound, which tells what is real, comes with the components table.`;
  }
  // With a hole in the mask, the last component can pass though not all do.
  const isOpen = (components[all - 1].overRobustBound ?? 0) > 0.5;
  const verdict = isOpen
    ? `at least ${counted(robustBound, "component")} ${robustBound === 1 ? "is" : "are"} real; raise --factors to look for more`
    : robustBound === 0
      ? "no component is shown to be real"
      : `${counted(robustBound, "component")} ${robustBound === 1 ? "is" : "are"} real, and the rest are not shown to be real`;
  return `In the median fold, ${verdict}. That is by the robust bound, which allows for calm and wild days and for strong factors. The plain Marchenko-Pastur bound counts ${plain}.`;
}

export const isStable = ({ held }: Stability): boolean => held >= 1 - EXCEPTIONS;

export function stabilityFinding(stability: Stability, rowName: RowName): string {
  const { lag, held, directions, steady, changing } = stability;
  const test = `a correlation of ${HOLDS} or more with the loadings ${counted(lag, rowName)} earlier`;
  const space = isStable(stability)
    ? `The factors hold together: in ${percent(held)} of the folds, every direction has ${test}.`
    : `Of ${counted(directions, "direction")}, ${steady || "none"} ${steady > 1 ? "keep" : "keeps"} ${test} in nine folds of ten. All do in ${percent(held)} of the folds.`;
  // `Intl.ListFormat` would take 20 ms to load its locale.
  const names = changing.join(", ").replace(/, (?=\d+$)/, changing.length > 2 ? ", and " : " and ");
  const subject = changing.length > 1 ? `Components ${names} often turn` : `Component ${names} often turns`;
  return changing.length > 0 ? `${space} ${subject} into something else over that time.` : space;
}

/** Whether anything predicts, allowing for how many things were tried. */
export function predictionFinding(tests: SignalTest[], rowName: RowName, noun = "return"): string {
  if (tests.length === 0)
    return "No signal could be tested: that takes an IC on three dates or more, each from at least ten assets, and not the same on all.";
  const describe = ({ signal, horizon, mean, adjustedP }: SignalTest): string =>
    `${signal} over ${counted(horizon, rowName)} (mean IC ${mean.toFixed(3)}, adjusted p ${pValue(adjustedP)})`;
  const significant = tests.filter(({ adjustedP }) => adjustedP < SIGNIFICANCE).length;
  const level = `at the ${percent(SIGNIFICANCE)} level`;
  const tried = `${counted(tests.length, "test")} of a signal and a horizon`;
  if (significant === 0)
    return `No signal is shown to predict ${noun}s ${level}, allowing for ${tried}. The closest is ${describe(tests[0])}.`;
  const direction = tests[0].mean < 0 ? ", which predicts with the opposite sign" : "";
  return `Of ${tried}, ${significant} ${significant === 1 ? "is" : "are"} significant ${level}, allowing for their number. The strongest is ${describe(tests[0])}${direction}.`;
}

/** Whether anything pays after costs, allowing for how many things were tried. */
export function backtestFinding({ costBps, strategies }: BacktestSummary, rowName: RowName): string {
  if (strategies.length === 0)
    return "No strategy could be tested: that takes three dates after a trade in at least ten assets.";
  const [{ strategy, horizon, sharpeNet, adjustedP, breakEvenBps }] = strategies;
  const paying = strategies.filter((one) => one.adjustedP < SIGNIFICANCE).length;
  const tried = strategies.length === 1 ? "1 strategy" : `${grouped(strategies.length)} strategies`;
  const verdict =
    paying > 0 ? `${paying} of ${tried} ${paying === 1 ? "pays" : "pay"}` : `none of ${tried} is shown to pay`;
  const pace = horizon === 1 ? rowName : counted(horizon, rowName);
  const margin = breakEvenBps > 0 ? `breaks even at ${breakEvenBps.toFixed(1)} bp` : "loses even before costs";
  return (
    `After costs of ${costBps} bp, ${verdict} at the ${percent(SIGNIFICANCE)} level, allowing for their number; ` +
    `the ${paying > 0 ? "strongest" : "closest"}, ${strategy} traded every ${pace}, has a net Sharpe ratio of ` +
    `${sharpeNet.toFixed(2)} (adjusted p ${pValue(adjustedP)}) and ${margin}.`
  );
}

/** What the tests say of a user's signal: whether it predicts as it is, and whether it does net of the factors. */
export function noveltyOf(signal: string, tests: SignalTest[]): "new" | "known" | "none" {
  const predicts = (name: string): boolean =>
    tests.some((test) => test.signal === name && test.adjustedP < SIGNIFICANCE);
  return predicts(neutralName(signal)) ? "new" : predicts(signal) ? "known" : "none";
}

export function noveltyFinding(signals: string[], tests: SignalTest[]): string {
  const { new: fresh, known, none } = Object.groupBy(signals, (signal) => noveltyOf(signal, tests));
  const parts = [
    fresh && `${quoted(...fresh)} ${fresh.length > 1 ? "predict" : "predicts"} even net of the factors`,
    known &&
      `${quoted(...known)} ${known.length > 1 ? "predict, but are" : "predicts, but is"} not shown to once the factors are taken out`,
    none && `${none.length > 3 ? none.length : quoted(...none)} ${none.length > 1 ? "are" : "is"} not shown to predict`,
  ];
  return `Of your own signals, ${parts.filter(Boolean).join("; ")}.`;
}

export const PORTFOLIO_NAMES: Record<string, string> = {
  equal_weighted: "equal-weighted",
  random: "random",
  minimum_variance: "minimum-variance",
};

/** The check that is furthest from right, if it is off by more than is usual, and by more than its rows can explain. */
export function miscalibrated(checks: RiskCheck[]): RiskCheck | undefined {
  const excess = ({ bias, periods }: RiskCheck): number => Math.abs(bias - 1) / Math.max(0.15, 2 / Math.sqrt(periods));
  return checks.filter((check) => excess(check) > 1).sort((a, b) => excess(b) - excess(a))[0];
}

export function riskFinding(checks: RiskCheck[]): string {
  const worst = miscalibrated(checks);
  const verdict = worst
    ? `${worst.bias > 1 ? "understates" : "overstates"} the risk of ${PORTFOLIO_NAMES[worst.portfolio]} portfolios`
    : "is calibrated";
  const each = checks.map(({ portfolio, bias }) => `${bias.toFixed(2)} for ${PORTFOLIO_NAMES[portfolio]}`);
  return `The risk model ${verdict}. Out of sample, realized over forecast volatility is ${each.join(", ")} portfolios; 1 is right.`;
}

export const keepsAny = ({ components }: Summary): boolean => components.some(({ kept }) => kept > 0);
export const nounOf = ({ isLevels }: Summary): string => (isLevels ? "change" : "return");

export const NO_BACKTEST_OF_LEVELS =
  "There is no backtest or pricing: they need returns, and the changes of levels are none.";

export function varianceFinding(summary: Summary): string {
  const { keptVarianceShare, rSquared } = summary;
  const [keptAny, noun] = [keepsAny(summary), nounOf(summary)];
  const variance = [
    !keptAny && "No fold kept a component, so there are no factors, portfolios or signals from them.",
    keptAny &&
      keptVarianceShare !== null &&
      `The kept components hold ${percent(keptVarianceShare)} of the variance in their training windows.`,
    keptAny &&
      rSquared &&
      `Out of sample they explain ${percent(rSquared.totalLeftOut, 1)} of each ${noun} from the other assets' ${noun}s (left-out R-squared; ${percent(rSquared.total, 1)} if each asset helps to fit itself), and their premia predict ${percent(rSquared.predictive, 2)}.`,
  ];
  return variance.filter(Boolean).join(" ");
}

export const proximateFinding = ({ proximate }: Summary): string | null =>
  proximate &&
  `The proximate portfolios follow the factors with a mean generalized correlation of ${proximate.correlation.toFixed(2)} (${proximate.squared.toFixed(2)} squared).`;

export const convergenceFinding = ({ folds }: Summary): string | false =>
  folds.unconverged > 0 &&
  `The fit did not converge in ${counted(folds.unconverged, "fold")}; the folds table says which.`;

/** What the run found, in plain sentences: a paragraph for each question that it can answer. */
export function findings(summary: Summary): string[] {
  const { tests, backtest, signals = [], stability } = summary;
  const [hasSignals, noun] = [keepsAny(summary) || signals.length > 0, nounOf(summary)];
  const paragraphs = [
    boundsFinding(summary),
    varianceFinding(summary),
    stability && stabilityFinding(stability, summary.panel.rowName),
    hasSignals && tests && predictionFinding(tests, summary.panel.rowName, noun),
    signals.length > 0 && tests?.length && noveltyFinding(signals, tests),
    hasSignals && backtest && backtestFinding(backtest, summary.panel.rowName),
    summary.isLevels && NO_BACKTEST_OF_LEVELS,
    summary.risk?.length && riskFinding(summary.risk),
    proximateFinding(summary),
    convergenceFinding(summary),
  ];
  return paragraphs.filter((paragraph): paragraph is string => Boolean(paragraph));
}
