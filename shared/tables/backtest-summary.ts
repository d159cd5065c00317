import { columnsOf } from "../columns.ts";
import { rowsPerYear } from "../panel/calendar.ts";
import { ledgerOf } from "../recording/ledger.ts";
import { firstTrades } from "../recording/stored-books.ts";
import { needsReturns, type Table } from "../recording/table.ts";
import { tradesRecorder } from "../recording/trades.ts";

export const backtestSummary = {
  name: "backtest_summary",
  about: "Each strategy's return, risk and turnover after costs, and the cost at which it breaks even.",
  columns: () =>
    columnsOf({
      strategy: "text",
      horizon: "int",
      n_periods: "int",
      annual_return: "float",
      annual_volatility: "float",
      sharpe_gross: "float",
      sharpe_net: "float",
      t: "float",
      p: "float",
      annual_turnover: "float",
      break_even_bps: "float",
      max_drawdown: "float",
    }),
  key: ["strategy", "horizon"],
  knownAt: "end",
  reported: "all",
  unavailable: needsReturns,
  recorders: [tradesRecorder],
  seams: [firstTrades],
  assemble(rows, run) {
    const ledger = ledgerOf(run);
    return {
      task: (task) => ledger.add(task),
      async finish() {
        const { performanceOf } = await import("../evaluate/performance.ts");
        const [start, end] = ledger.span(true);
        const times = ledger.times.values().subarray(start, end);
        for (const [strategy, name] of times.length > 0 ? ledger.strategies.entries() : []) {
          for (const cadence of ledger.cadences) {
            const gross = times.map((_, at) => ledger.returnOn(start + at, cadence, strategy));
            const turnover = times.map((_, at) => ledger.turnoverOn(start + at, cadence, strategy));
            const net = gross.map((value, at) => ledger.afterCosts(value, turnover[at]));
            const own = performanceOf({ gross, turnover, net }, rowsPerYear(times));
            rows.add(
              ...[run.labels.codeOf(name), cadence.horizon, times.length, own.annualReturn, own.annualVolatility],
              ...[own.sharpeGross, own.sharpeNet, own.t, own.p, own.annualTurnover, own.breakEvenBps, own.maxDrawdown],
            );
          }
        }
      },
    };
  },
} satisfies Table;
