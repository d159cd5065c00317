import { counted } from "../../text.ts";
import { timeline } from "../draw/axes.ts";
import { decimals, percents, whole } from "../draw/format.ts";
import { grid } from "../draw/grid.ts";
import type { Content } from "../draw/markup.ts";
import { figure, panels, type Section, wideFigure } from "../draw/page.ts";
import { legend, lineChart } from "../draw/plot.ts";
import { PORTFOLIO_NAMES, riskFinding } from "../findings.ts";
import { rollingMean, rollingWindow } from "../series.ts";
import type { Run } from "./run.ts";

/** How the risk model's forecasts held. */
export function calibration({ summary: { risk, panel }, histories: { risk_checks: history } }: Run): Section {
  const title = "Can the risk model be trusted?";
  if (!risk?.length) return { title };
  const heading = { title, topic: "calibrated" as const, findings: [riskFinding(risk)] };
  if (!history) return heading;
  const x = timeline(history.times);
  const window = rollingWindow(x.times);
  const rolling = (column: string, portfolio: string): Float64Array => {
    const values = history.series<string>(column, x.times).get(portfolio) as Float64Array;
    return rollingMean(
      values.map((value) => value ** 2),
      window,
    ).map((square) => Math.sqrt(Math.max(0, square)));
  };
  const keys = [{ name: "forecast" }, { name: "realized" }];
  const volatilities = risk.map(({ portfolio }): [string, Content] => {
    const annual = (value: number): number => value * Math.sqrt(panel.rowsPerYear);
    const lines = keys.map(({ name }) => ({ name, values: rolling(`${name}_volatility`, portfolio).map(annual) }));
    return [PORTFOLIO_NAMES[portfolio], lineChart({ x, unit: "% a year", lines, times: 100, small: true })];
  });
  const biases = risk.map(({ portfolio }) => ({
    name: PORTFOLIO_NAMES[portfolio],
    values: rolling("bias", portfolio),
  }));
  return {
    ...heading,
    lead: wideFigure(
      "Bias through time",
      `Over the last ${counted(window, panel.rowName)}. It rises when markets turn wild, and falls when they calm down.`,
      lineChart({ x, unit: "realized over forecast", lines: biases, holds: [1] }),
      "risk_checks",
    ),
    details: {
      label: "Forecast and realized volatility",
      figures: [
        figure(
          "Forecast against realized",
          "Annual volatilities, out of sample. The bias is the size of returns over their forecast: above 1, risk was " +
            "understated. The minimum-variance portfolio is the hardest test, as it seeks out the model's errors.",
          grid(risk, [
            ["Portfolio", ({ portfolio }) => PORTFOLIO_NAMES[portfolio]],
            ["Forecast", ({ forecast }) => percents(1)(forecast)],
            ["Realized", ({ realized }) => percents(1)(realized)],
            ["Bias", ({ bias }) => decimals(2)(bias)],
            ["Periods", ({ periods }) => whole(periods)],
          ]),
          "risk_summary",
        ),
        wideFigure(
          "Volatility through time",
          `Over the last ${counted(window, panel.rowName)}.`,
          panels(volatilities, legend(keys)),
          "risk_checks",
        ),
      ],
    },
  };
}
