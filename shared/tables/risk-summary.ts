import { columnsOf, Mean } from "../columns.ts";
import { CHECKED_PORTFOLIOS, riskChecksRecorder } from "../recording/risk-recorders.ts";
import type { Table } from "../recording/table.ts";

export const riskSummary = {
  name: "risk_summary",
  about: "How the risk model's forecasts held out of sample. A bias over 1 means that it understated risk.",
  columns: () =>
    columnsOf({
      portfolio: "text",
      n_periods: "int",
      forecast_volatility: "float",
      realized_volatility: "float",
      bias: "float",
      annual_forecast_volatility: "float",
      annual_realized_volatility: "float",
    }),
  key: ["portfolio"],
  knownAt: "end",
  onRequest: true,
  comesWith: "risk",
  reported: "all",
  recorders: [riskChecksRecorder],
  assemble(rows, { labels, panel }) {
    const means = CHECKED_PORTFOLIOS.map(() => riskChecksRecorder.fields.map(() => new Mean()));
    let periods = 0;
    return {
      fold(fold) {
        const recorded = fold.read(riskChecksRecorder);
        periods += recorded.ratio.length / means.length;
        for (const [at, field] of riskChecksRecorder.fields.entries())
          for (const [place, value] of recorded[field].entries()) means[place % means.length][at].add(value);
      },
      finish() {
        for (const [at, name] of periods > 0 ? CHECKED_PORTFOLIOS.entries() : []) {
          const [forecast, realized, bias] = means[at].map(({ value }) => Math.sqrt(value));
          const root = Math.sqrt(panel.rowsPerYear);
          rows.add(labels.codeOf(name), periods, forecast, realized, bias, forecast * root, realized * root);
        }
      },
    };
  },
} satisfies Table;
