import { columnsOf } from "../columns.ts";
import { CHECKED_PORTFOLIOS, riskChecksRecorder } from "../recording/risk-recorders.ts";
import type { Table } from "../recording/table.ts";

export const riskChecks: Table = {
  name: "risk_checks",
  about: "For each date, the risk model's forecast for some portfolios beside the size of what they then earned.",
  columns: () =>
    columnsOf({
      date: "time",
      portfolio: "text",
      forecast_volatility: "float",
      realized_volatility: "float",
      bias: "float",
    }),
  key: ["date", "portfolio"],
  knownAt: { column: "date" },
  onRequest: true,
  comesWith: "risk",
  charted: { by: "portfolio", values: ["forecast_volatility", "realized_volatility", "bias"] },
  recorders: [riskChecksRecorder],
  assemble: (rows, { labels }) => ({
    fold(fold) {
      const { forecast, realized, ratio } = fold.read(riskChecksRecorder);
      for (let at = 0, { length } = CHECKED_PORTFOLIOS; at < forecast.length; at++) {
        const figures = [forecast[at], realized[at], ratio[at]].map(Math.sqrt);
        rows.add(fold.timeAt(1 + Math.floor(at / length)), labels.codeOf(CHECKED_PORTFOLIOS[at % length]), ...figures);
      }
    },
  }),
};
