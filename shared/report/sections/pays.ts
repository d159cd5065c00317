import { type Columns, rowsOf } from "../../columns.ts";
import { drawdownsOf, growthOf } from "../../evaluate/performance.ts";
import type { RowName } from "../../panel/calendar.ts";
import { counted } from "../../text.ts";
import { timeline } from "../draw/axes.ts";
import { decimals, percents } from "../draw/format.ts";
import { type Field, grid, heatmap, label, Track } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { figure, folded, note, panels, type Section } from "../draw/page.ts";
import { legend, lineChart } from "../draw/plot.ts";
import { pValue } from "../findings.ts";
import type { History } from "../history.ts";
import { extremes, yearlyReturns } from "../series.ts";
import { type BacktestSummary, SIGNIFICANCE, type StrategyRow, type StrategyTest } from "../summary.ts";

const ROWS_SHOWN = 12;
const CHARTED = 6;

const NOT_MODELLED =
  "Not modelled: the cost of borrowing stock to sell short, market impact, and capacity. A signal's strategy has no " +
  "net exposure. A tangency portfolio may have one, and pays nothing to finance it unless --risk-free is given.";

function summaryGrid(tests: StrategyTest[], table: Columns | undefined): Content {
  const byKey = new Map(rowsOf<StrategyRow>(table).map((row) => [`${row.horizon} ${row.strategy}`, row]));
  const rows = tests.map((test) => ({ ...(byKey.get(`${test.horizon} ${test.strategy}`) as StrategyRow), ...test }));
  const track = new Track(tests.map(({ sharpeNet }) => sharpeNet));
  const fields: Field<StrategyRow & StrategyTest>[] = [
    ["Strategy", ({ strategy }) => label(strategy)],
    ["Horizon", ({ horizon }) => horizon],
    ["Gross Sharpe", ({ sharpeGross }) => decimals(2)(sharpeGross)],
    ["Net Sharpe", ({ sharpeNet }) => decimals(2)(sharpeNet)],
    ["", ({ sharpeNet }) => track.bar(sharpeNet)],
    ["Adjusted p", ({ adjustedP: p }) => (p < SIGNIFICANCE ? html`<b>${pValue(p)}</b>` : pValue(p))],
    ["Break-even, bp", ({ breakEvenBps }) => decimals(1)(breakEvenBps)],
    ["Return", (row) => percents(1)(row.annual_return)],
    ["Volatility", (row) => percents(1)(row.annual_volatility)],
    ["Turnover", (row) => decimals(1)(row.annual_turnover)],
    ["Worst drawdown", (row) => percents(0)(row.max_drawdown)],
  ];
  const rest = rows.slice(ROWS_SHOWN);
  return [
    grid(rows.slice(0, ROWS_SHOWN), fields),
    rest.length > 0 && folded(`${rest.length} more`, grid(rest, fields)),
  ];
}

function throughTime(tests: StrategyTest[], history: History, rowName: RowName): Content[] {
  const x = timeline(history.times);
  const best = Array.from(Map.groupBy(tests, ({ strategy }) => strategy).values(), ([first]) => first);
  const charted = best.slice(0, CHARTED).map(({ strategy, horizon }) => {
    const [gross, net] = ["gross_return", "net_return"].map(
      (column) => history.series<string>(column, x.times, horizon).get(strategy) as Float64Array,
    );
    return { name: `${strategy}, ${counted(horizon, rowName)}`, gross, net };
  });
  const keys = [{ name: "after costs" }, { name: "before costs", dashed: true }];
  const growth = charted.map(({ name, gross, net }): [string, Content] => {
    const lines = [net, gross].map((returns, at) => ({ ...keys[at], values: growthOf(returns) }));
    return [name, lineChart({ x, unit: "value of 1", lines, holds: [1], small: true })];
  });
  const drawdowns = charted.map(({ name, net }): [string, Content] => {
    const lines = [{ name, values: drawdownsOf(net).map((lost) => -lost) }];
    return [name, lineChart({ x, unit: "% from the peak", times: 100, lines, small: true })];
  });
  const yearly = charted.map(({ net }) => yearlyReturns(x.times, net));
  const values = yearly.map((years) => [...years.values()]);
  const [low, high] = extremes(values);
  return [
    figure(
      "Growth before and after costs",
      "The strongest strategies, each at its best horizon. They were picked in hindsight, which flatters them.",
      panels(growth, legend(keys)),
      "wide",
    ),
    figure("Drawdowns", "How far each stood below its highest value, after costs.", panels(drawdowns), "wide"),
    figure(
      "Returns by year",
      "In percent, compounded and after costs. The first and last years may be partial.",
      heatmap({
        rows: charted.map(({ name }) => name),
        columns: Array.from(yearly[0].keys(), String),
        values,
        limit: Math.max(-low, high),
        format: decimals(1, 100),
      }),
      "wide",
    ),
  ];
}

/** The backtest of a run or of a user's predictions. */
export function pays(
  backtest: BacktestSummary | null,
  table: Columns | undefined,
  history: History | undefined,
  rowName: RowName,
): Section {
  const title = "Do they pay after costs?";
  if (!backtest?.strategies.length || !history) return { title, figures: [] };
  const { costBps, tradeLag, strategies } = backtest;
  const terms =
    `Each strategy has a gross exposure of 1, and trades once a horizon, ${counted(tradeLag, rowName)} after its ` +
    `signal, at ${costBps} bp of the amount traded. Figures are annual, and after costs unless gross. The adjusted p is ` +
    "for a gain, and allows for the number of strategies. At the break-even cost the mean return is zero.";
  return {
    title,
    figures: [
      figure("Backtest summary", terms, summaryGrid(strategies, table), "wide"),
      note(NOT_MODELLED),
      ...throughTime(strategies, history, rowName),
    ],
  };
}
