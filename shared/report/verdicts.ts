// The answer to each of a run's questions, in a few words. The findings give the same in full sentences.

import { counted } from "../text.ts";
import { isStable, keepsAny, miscalibrated, noveltyOf, PORTFOLIO_NAMES } from "./findings.ts";
import { type BacktestSummary, type RiskCheck, SIGNIFICANCE, type SignalTest, type Summary } from "./summary.ts";

export interface Verdict {
  topic: "real" | "stable" | "predictive" | "new" | "paying" | "calibrated";
  answer: "Yes" | "Partly" | "No" | "Not shown" | "Not measured";
  /** A phrase that fits on two lines of a phone. */
  because: string;
}

type Answer = [Verdict["answer"], string];

const verdict = (topic: Verdict["topic"], [answer, because]: Answer): Verdict => ({ topic, answer, because });

function real({ passing: { robustBound: count }, components }: Summary): Answer {
  if (count === null) return ["Not measured", "This run has no robust noise bound"];
  if (count === 0) return ["Not shown", "No component stands out from noise"];
  const isOpen = (components[components.length - 1].overRobustBound ?? 0) > 0.5;
  return [
    "Yes",
    `${isOpen ? "At least " : ""}${counted(count, "factor")} ${count > 1 ? "stand" : "stands"} out from noise`,
  ];
}

function stable(summary: Summary): Answer {
  const { stability, panel } = summary;
  if (!stability) return ["Not measured", "No two sets of loadings to compare"];
  const { lag, steady, directions, changing } = stability;
  const over = `over ${counted(lag, panel.rowName)}`;
  if (!isStable(stability))
    return steady > 0 ? ["Partly", `${steady} of ${directions} hold ${over}`] : ["No", `None holds ${over}`];
  return changing.length > 0 ? ["Partly", `They hold together ${over}, but trade places`] : ["Yes", `All hold ${over}`];
}

const isSignificant = ({ adjustedP }: { adjustedP: number }): boolean => adjustedP < SIGNIFICANCE;

export function predictive(tests: SignalTest[] | null): Verdict {
  if (!tests?.length) return verdict("predictive", ["Not measured", "No signal was tested"]);
  const [{ signal, mean }] = tests;
  const count = tests.filter(isSignificant).length;
  return verdict(
    "predictive",
    count > 0
      ? ["Yes", `${count} of ${counted(tests.length, "test")}; ${signal} has an IC of ${mean.toFixed(3)}`]
      : ["Not shown", `No signal beats chance, in ${counted(tests.length, "test")}`],
  );
}

function fresh(signals: string[], tests: SignalTest[]): Answer {
  const count = signals.filter((signal) => noveltyOf(signal, tests) === "new").length;
  const answer = count === 0 ? "Not shown" : count < signals.length ? "Partly" : "Yes";
  return [answer, `${count || "None"} of ${signals.length} ${count > 1 ? "predict" : "predicts"} net of the factors`];
}

export function paying(backtest: BacktestSummary | null | undefined): Verdict {
  if (!backtest?.strategies.length) return verdict("paying", ["Not measured", "No strategy was tested"]);
  const [best] = backtest.strategies;
  const figure = `a Sharpe ratio of ${best.sharpeNet.toFixed(2)} after ${backtest.costBps} bp`;
  return verdict(
    "paying",
    isSignificant(best) ? ["Yes", `${best.strategy} has ${figure}`] : ["Not shown", `The closest has ${figure}`],
  );
}

function calibrated(checks: RiskCheck[]): Answer {
  const worst = miscalibrated(checks);
  if (!worst) return ["Yes", "Realized risk is close to its forecast"];
  return [
    "No",
    `Risk of ${PORTFOLIO_NAMES[worst.portfolio]} portfolios was ${worst.bias.toFixed(2)} times its forecast`,
  ];
}

/** Also of a summary from an earlier release, which lacks some parts. */
export function verdictsOf(summary: Summary): Verdict[] {
  const { tests, backtest, risk, signals = [] } = summary;
  const hasSignals = keepsAny(summary) || signals.length > 0;
  return [
    verdict("real", real(summary)),
    verdict("stable", stable(summary)),
    predictive(hasSignals ? tests : null),
    ...(signals.length > 0 && tests?.length ? [verdict("new", fresh(signals, tests))] : []),
    paying(hasSignals ? backtest : null),
    ...(risk?.length ? [verdict("calibrated", calibrated(risk))] : []),
  ];
}
