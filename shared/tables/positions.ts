import { columnsOf } from "../columns.ts";
import { ledgerOf } from "../recording/ledger.ts";
import { partOf } from "../recording/recording.ts";
import { firstTrades } from "../recording/stored-books.ts";
import { needsReturns, type Table } from "../recording/table.ts";
import { tradesRecorder } from "../recording/trades.ts";

export const positions: Table = {
  name: "positions",
  about: "Each strategy's latest target weights, and the date of the signals behind them.",
  columns: () => columnsOf({ date: "time", strategy: "text", horizon: "int", asset: "text", weight: "float" }),
  key: ["strategy", "horizon", "asset"],
  knownAt: "end",
  unavailable: needsReturns,
  recorders: [tradesRecorder],
  seams: [firstTrades],
  needsLastDetails: true,
  assemble(rows, run) {
    const ledger = ledgerOf(run);
    return {
      task: (task) => ledger.add(task),
      finish() {
        for (const cadence of ledger.cadences.toSorted((a, b) => ledger.lastDate(a) - ledger.lastDate(b))) {
          const [{ horizon, last }, date] = [cadence, ledger.lastDate(cadence)];
          if (!last) continue;
          ledger.strategies.forEach((name, strategy, { length }) => {
            const code = run.labels.codeOf(name);
            partOf(last.targets, strategy, length).forEach((weight, column) => {
              if (weight !== 0) rows.add(date, code, horizon, last.assets[column], weight);
            });
          });
        }
      },
    };
  },
};
