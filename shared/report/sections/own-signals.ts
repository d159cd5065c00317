import { neutralName } from "../../models/strategies.ts";
import { decimals } from "../draw/format.ts";
import { type Field, grid, label } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { type Section, wideFigure } from "../draw/page.ts";
import { noveltyFinding, noveltyOf } from "../findings.ts";
import { SIGNIFICANCE, type Summary } from "../summary.ts";

const READINGS = { new: "New", known: "Not shown to be new", none: "Not shown to predict" };

interface Row {
  signal: string;
  horizon: number;
}

/** Each of the user's signals as it is, beside what is left of it net of the factors. */
export function ownSignals({ signals, tests: all, backtest }: Summary): Section {
  const tests = all ?? [];
  const strengthOf = (signal: string): number =>
    tests.findIndex((test) => test.signal === signal || test.signal === neutralName(signal));
  const rows = signals
    .filter((signal) => strengthOf(signal) >= 0)
    .sort((a, b) => strengthOf(a) - strengthOf(b))
    .map((signal): Row => ({ signal, horizon: tests[strengthOf(signal)].horizon }));
  const testOf = (name: string, horizon: number) => tests.find((one) => one.signal === name && one.horizon === horizon);
  const measures: [string, (name: string, horizon: number) => Content][] = [
    [
      "Mean IC",
      (name, horizon) => {
        const { mean, adjustedP = 1 } = testOf(name, horizon) ?? {};
        return adjustedP < SIGNIFICANCE ? html`<b>${decimals(4)(mean)}</b>` : decimals(4)(mean);
      },
    ],
    ["t", (name, horizon) => decimals(2)(testOf(name, horizon)?.t)],
    [
      "Net Sharpe",
      (name, horizon) =>
        decimals(2)(backtest?.strategies.find((one) => one.strategy === name && one.horizon === horizon)?.sharpeNet),
    ],
  ];
  const fields: Field<Row>[] = [
    ["Signal", ({ signal }) => label(signal)],
    ["Reading", ({ signal }) => READINGS[noveltyOf(signal, tests)]],
    ["Horizon", ({ horizon }) => horizon],
    ...measures.flatMap(([heading, cell]): Field<Row>[] => [
      [`${heading}, raw`, ({ signal, horizon }) => cell(signal, horizon)],
      ["neutral", ({ signal, horizon }) => cell(neutralName(signal), horizon)],
    ]),
  ];
  const caption =
    "Each signal at its strongest horizon, as you gave it and net of the fold's factors. The gap between the two is " +
    "what the factors explain. Bold is significant at 5%, allowing for all the tests of the run.";
  return {
    title: "Are your signals new?",
    topic: "new",
    findings: [rows.length > 0 && noveltyFinding(signals, tests)],
    lead: wideFigure("Raw and neutral", caption, grid(rows, fields), "ic_summary"),
  };
}
