import { columnsOf } from "../columns.ts";
import { ledgerOf } from "../recording/ledger.ts";
import { firstTrades } from "../recording/stored-books.ts";
import { needsReturns, type Table } from "../recording/table.ts";
import { tradesRecorder } from "../recording/trades.ts";

export const backtest: Table = {
  name: "backtest",
  about: "What each strategy earned on each date, before and after the cost of its trades.",
  columns: () =>
    columnsOf({
      date: "time",
      strategy: "text",
      horizon: "int",
      gross_return: "float",
      turnover: "float",
      net_return: "float",
    }),
  key: ["date", "strategy", "horizon"],
  knownAt: { column: "date" },
  charted: { within: "horizon", by: "strategy", values: ["gross_return", "net_return"] },
  unavailable: needsReturns,
  recorders: [tradesRecorder],
  seams: [firstTrades],
  assemble(rows, run) {
    const ledger = ledgerOf(run);
    const codes = ledger.strategies.map((name) => run.labels.codeOf(name));
    let [row] = ledger.span(false);
    const addSettled = (isAll: boolean): void => {
      for (const [, end] = ledger.span(isAll); row < end; row++) {
        for (let strategy = 0; strategy < codes.length; strategy++) {
          for (const cadence of ledger.cadences) {
            const gross = ledger.returnOn(row, cadence, strategy);
            const turnover = ledger.turnoverOn(row, cadence, strategy);
            rows.add(
              ledger.times.at(row),
              codes[strategy],
              cadence.horizon,
              gross,
              turnover,
              ledger.afterCosts(gross, turnover),
            );
          }
        }
      }
    };
    return {
      task(task) {
        ledger.add(task);
        addSettled(false);
      },
      finish: () => addSettled(true),
    };
  },
};
