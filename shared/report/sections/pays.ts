import { transpose } from "d3-array";
import { type Columns, rowsOf } from "../../columns.ts";
import { drawdownsOf, growthOf } from "../../evaluate/performance.ts";
import type { RowName } from "../../panel/calendar.ts";
import { counted } from "../../text.ts";
import { timeline } from "../draw/axes.ts";
import { decimals, percents } from "../draw/format.ts";
import { type Field, grid, heatmap, label, Track } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { folded, note, panels, type Section, wideFigure } from "../draw/page.ts";
import { legend, lineChart } from "../draw/plot.ts";
import { backtestFinding, pValue } from "../findings.ts";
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

/** The strongest strategy's growth comes first. */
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
  const growth = charted.map(({ name, gross, net }, rank): [string, Content] => {
    const lines = [net, gross].map((returns, at) => ({ ...keys[at], values: growthOf(returns) }));
    return [name, lineChart({ x, unit: "value of 1", lines, holds: [1], small: rank > 0 })];
  });
  const drawdowns = charted.map(({ name, net }): [string, Content] => {
    const lines = [{ name, values: drawdownsOf(net).map((lost) => -lost) }];
    return [name, lineChart({ x, unit: "% from the peak", times: 100, lines, small: true })];
  });
  const yearly = charted.map(({ net }) => yearlyReturns(x.times, net));
  const values = yearly.map((years) => [...years.values()]);
  const [low, high] = extremes(values);
  const [[name, strongest], ...others] = growth;
  return [
    wideFigure(
      `Growth before and after costs: ${name}`,
      "The strongest strategy. It was picked in hindsight, which flatters it.",
      strongest,
      "backtest",
    ),
    wideFigure("The next strongest", "Each at its best horizon.", panels(others, legend(keys)), "backtest"),
    wideFigure("Drawdowns", "How far each stood below its highest value, after costs.", panels(drawdowns), "backtest"),
    wideFigure(
      "Returns by year",
      "In percent, compounded and after costs. The first and last years may be partial.",
      heatmap({
        rows: Array.from(yearly[0].keys(), String),
        columns: charted.map(({ name }) => name),
        values: transpose(values),
        limit: Math.max(-low, high),
        format: decimals(1, 100),
      }),
      "backtest",
    ),
  ];
}

/** The backtest of a run or of a user's predictions. `whyNot` is said if there is none. */
export function pays(
  backtest: BacktestSummary | null,
  table: Columns | undefined,
  history: History | undefined,
  rowName: RowName,
  whyNot: string,
): Section {
  const heading = { title: "Do they pay after costs?", topic: "paying" as const };
  if (!backtest?.strategies.length || !history)
    return { ...heading, findings: [backtest ? backtestFinding(backtest, rowName) : whyNot] };
  const { costBps, tradeLag, strategies } = backtest;
  const terms =
    `Each strategy has a gross exposure of 1, and trades once a horizon, ${counted(tradeLag, rowName)} after its ` +
    `signal, at ${costBps} bp of the amount traded. Figures are annual, and after costs unless gross. The adjusted p is ` +
    "for a gain, and allows for the number of strategies. At the break-even cost the mean return is zero.";
  const [growth, ...more] = throughTime(strategies, history, rowName);
  const summary = wideFigure("Backtest summary", terms, summaryGrid(strategies, table), "backtest_summary");
  return {
    ...heading,
    findings: [backtestFinding(backtest, rowName)],
    lead: [growth, note(NOT_MODELLED)],
    details: { label: "Every strategy, drawdowns, and returns by year", figures: [summary, ...more] },
  };
}
