import { type Columns, type RowOf, rowsOf } from "../../columns.ts";
import type { RowName } from "../../panel/calendar.ts";
import type { quantiles } from "../../tables/quantiles.ts";
import { counted } from "../../text.ts";
import { categories, timeline } from "../draw/axes.ts";
import { basisPoints, decimals, percents, whole } from "../draw/format.ts";
import { type Field, grid, heatmap, label, Track } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { figure, folded, note, panels, wideFigure } from "../draw/page.ts";
import { lineChart } from "../draw/plot.ts";
import { featuredSignals, type IcEstimate } from "../estimates.ts";
import { pValue } from "../findings.ts";
import type { History } from "../history.ts";
import { cumulative, extremes, monthlyMeans, rollingMean, rollingWindow } from "../series.ts";

/** As many lines as can be told apart. */
const MOST_SIGNALS = 6;

type QuantileRow = RowOf<typeof quantiles>;

/** The mean IC, its interval on a scale that `all` share, and its test. */
export function estimateFields<Row>(all: IcEstimate[], of: (row: Row) => IcEstimate | undefined): Field<Row>[] {
  const track = new Track(all.flatMap(({ low, high }) => [low, high]));
  const stressed = ({ isSignificant }: IcEstimate, text: string): Content =>
    isSignificant ? html`<b>${text}</b>` : text;
  const fields: Field<IcEstimate>[] = [
    ["Mean IC", (one) => stressed(one, decimals(4)(one.mean))],
    [html`<div>95% interval</div>`, (one) => track.whisker(one.low, one.mean, one.high, one.isSignificant)],
    ["t", ({ t }) => decimals(2)(t)],
    ["Adjusted p", (one) => (one.adjustedP >= 0 ? stressed(one, pValue(one.adjustedP)) : "–")],
  ];
  return fields.map(([heading, cell]) => [heading, (row) => [of(row)].map((one) => (one ? cell(one) : "–"))]);
}

function summaryGrid(estimates: IcEstimate[], featured: string[]): Content {
  const fields: Field<IcEstimate>[] = [
    ["Signal", ({ signal }) => label(signal)],
    ["Horizon", ({ horizon }) => horizon],
    ...estimateFields<IcEstimate>(estimates, (one) => one),
    ["95% low", ({ low }) => decimals(4)(low)],
    ["95% high", ({ high }) => decimals(4)(high)],
    ["IR", ({ ir }) => decimals(2)(ir)],
    ["Hit rate", ({ hit_rate }) => percents(0)(hit_rate)],
    ["Periods", ({ n_periods }) => whole(n_periods)],
  ];
  const [main, rest] = [true, false].map((is) => estimates.filter(({ signal }) => featured.includes(signal) === is));
  return [grid(main, fields), rest.length > 0 && folded(`${counted(rest.length, "more test")}`, grid(rest, fields))];
}

function throughTime(ic: History, featured: string[], horizon: number, over: string): Content[] {
  const x = timeline(ic.times);
  const bySignal = ic.series<string>("ic", x.times, horizon);
  const series = featured.map((name) => ({ name, values: bySignal.get(name) ?? new Float64Array(0) }));
  const chart = (unit: string, derive: (values: Float64Array) => Float64Array): Content =>
    lineChart({ x, unit, lines: series.map(({ name, values }) => ({ name, values: derive(values) })) });
  const window = rollingWindow(x.times);
  const months = series.map(({ values }) => monthlyMeans(x.times, values));
  const [low, high] = extremes(months.flatMap((years) => [...years.values()]));
  const calendar = (years: Map<number, number[]>): Content =>
    heatmap({
      rows: [...years.keys()].map(String),
      columns: [..."JFMAMJJASOND"],
      values: [...years.values()],
      limit: Math.max(-low, high),
      format: decimals(0, 100),
    });
  return [
    wideFigure(
      "Cumulative IC",
      `The running sum of each date's IC ${over}. A steady slope is skill that lasts; a step is one episode.`,
      chart("sum of ICs", cumulative),
      "ic",
    ),
    wideFigure(
      "Rolling IC",
      `The mean IC ${over}, for the last ${window} dates that have one. Look for spells on the wrong side of zero.`,
      chart("mean IC", (values) => rollingMean(values, window)),
      "ic",
    ),
    wideFigure(
      "IC by month",
      `Each month's mean IC ${over}, times 100. Blue is positive and orange negative, on one scale.`,
      panels(months.map((years, i) => [featured[i], calendar(years)])),
      "ic",
    ),
  ];
}

function quintilePanels(rows: QuantileRow[], featured: string[]): Content {
  const shown = rows.filter(({ signal }) => featured.includes(signal)).reverse();
  const track = new Track(shown.map((row) => row.excess_return));
  const fields: Field<QuantileRow>[] = [
    ["Quintile", ({ quantile }) => `${quantile}${{ 1: " (low)", 5: " (high)" }[quantile] ?? ""}`],
    ["Mean, bp", (row) => basisPoints(row.mean_return)],
    ["Excess, bp", (row) => basisPoints(row.excess_return)],
    ["", (row) => track.bar(row.excess_return)],
    ["Turnover", (row) => percents(0)(row.turnover)],
  ];
  const rowsFor = (name: string): QuantileRow[] => shown.filter(({ signal }) => signal === name);
  return panels(featured.map((name) => [name, grid(rowsFor(name), fields)]));
}

function decayChart(estimates: IcEstimate[], featured: string[], horizons: number[], rowName: RowName): Content {
  const lines = featured.map((name) => {
    const found = horizons.map((h) => estimates.find(({ signal, horizon }) => signal === name && horizon === h));
    const intervals = found.map((one): [number, number] => [one?.low || 0, one?.high || 0]);
    return { name, values: found.map((one) => one?.mean ?? NaN), intervals };
  });
  return (
    horizons.length > 1 && lineChart({ x: categories(horizons, `horizon, in ${rowName}s`), unit: "mean IC", lines })
  );
}

/** The IC figures of a run or of a user's predictions. A minor signal is charted only if it is significant. */
export function signalFigures(
  ic: History | undefined,
  quantiles: Columns | undefined,
  estimates: IcEstimate[],
  rowName: RowName,
  isMinor: (signal: string) => boolean = () => false,
): { lead: Content[]; figures: Content[] } {
  if (!ic || estimates.length === 0) return { lead: [], figures: [] };
  const featured = featuredSignals(estimates, isMinor, MOST_SIGNALS);
  const horizons = [...new Set(estimates.map(({ horizon }) => horizon))].sort((a, b) => a - b);
  const over = `over ${counted(horizons[0], rowName)}`;
  const quintiles = rowsOf<QuantileRow>(quantiles).filter(({ horizon }) => horizon === horizons[0]);
  const left = estimates.some(({ signal }) => !featured.includes(signal) && !isMinor(signal));
  const [sums, ...more] = throughTime(ic, featured, horizons[0], over);
  const picked =
    left &&
    note(`The charts show the ${MOST_SIGNALS} strongest signals. They were picked in hindsight, which flatters them.`);
  const figures = [
    wideFigure(
      "IC summary",
      `The IC is the rank correlation of a signal with the returns over the next ${rowName}s (the horizon). Intervals and t allow ` +
        "for overlapping horizons; the adjusted p also allows for the number of tests, and is bold where it is under 5%.",
      summaryGrid(estimates, featured),
      "ic_summary",
    ),
    ...more,
    wideFigure(
      "Forward return by quintile",
      `The mean return ${over} of each fifth of the assets, in basis points and before costs. Excess is over the mean of ` +
        "all assets, and should rise with the signal. Turnover is the share of a quintile that is new on each date.",
      quintilePanels(quintiles, featured),
      "quantiles",
    ),
    figure(
      "Decay by horizon",
      "The mean IC with its 95% interval, as the forward return lengthens.",
      decayChart(estimates, featured, horizons, rowName),
      "ic_summary",
    ),
  ];
  return { lead: [sums, picked], figures };
}
