import { group } from "d3-array";
import { COMPARED_OPTIONS, type Job } from "../job/schema.ts";
import type { Account } from "../panel/account.ts";
import { categories, timeline } from "../report/draw/axes.ts";
import { basisPoints, decimals, type NumberFormat, percents } from "../report/draw/format.ts";
import { type Field, grid, Track } from "../report/draw/grid.ts";
import type { Content } from "../report/draw/markup.ts";
import { fileName, panels, renderPage, type Section, wideFigure } from "../report/draw/page.ts";
import { legend, lineChart } from "../report/draw/plot.ts";
import { GREY, PALETTE } from "../report/draw/style.ts";
import { pValue } from "../report/findings.ts";
import { accountFigures } from "../report/sections/inputs.ts";
import { modelTerms, termsFigure } from "../report/sections/terms.ts";
import { cumulative } from "../report/series.ts";
import { SIGNIFICANCE } from "../report/summary.ts";
import { counted } from "../text.ts";
import { type Comparison, type ComparisonRow, namer, type Score } from "./comparison.ts";
import { describeMeasure, measureOf } from "./measure.ts";
import type { Candidate } from "./selection.ts";

interface Figure {
  key: Exclude<keyof ComparisonRow, "method" | "scale" | "factorSet" | "proximate" | "sample">;
  name: string;
  format: NumberFormat;
  /** For those that are charted. `times` turns the figure into `unit`. */
  axis?: { unit: string; times: number };
}

const PERCENT = { unit: "%", times: 100 };

const FIGURES: Figure[] = [
  { key: "leftOutRSquared", name: "Left-out R²", format: percents(1), axis: PERCENT },
  { key: "annualSharpe", name: "Sharpe ratio", format: decimals(2), axis: { unit: "a year", times: 1 } },
  { key: "sharpe", name: "one period", format: decimals(3) },
  { key: "annualRmsAlpha", name: "RMS alpha", format: percents(1), axis: { unit: "% a year", times: 100 } },
  { key: "rmsAlpha", name: "one period, bp", format: basisPoints },
  {
    key: "annualIdioVolatility",
    name: "Residual volatility",
    format: percents(1),
    axis: { unit: "% a year", times: 100 },
  },
  { key: "idioVariance", name: "one period", format: (variance) => percents(2)(Math.sqrt(variance ?? NaN)) },
  { key: "totalRSquared", name: "Total R²", format: percents(1), axis: PERCENT },
  { key: "predictiveRSquared", name: "Predictive R²", format: percents(2), axis: PERCENT },
  {
    key: "correlation",
    name: "Correlation (cosine)",
    format: decimals(3),
    axis: { unit: "with the factors", times: 1 },
  },
  { key: "squared", name: "Squared", format: decimals(3) },
  { key: "kept", name: "Kept", format: decimals(1) },
];

/** Each figure against the number of factors. The reference set has its own number, and is drawn as a level. */
function charts(rows: ComparisonRow[]): Content {
  const nameOf = namer(rows);
  const names = [...new Set(rows.map(nameOf))];
  const counts = [...new Set(rows.flatMap(({ method, factors }) => (method ? factors : [])))].sort((a, b) => a - b);
  const sets = [...group(rows, nameOf)].map(([name, own]) => {
    const [index, hues] = [names.indexOf(name), PALETTE.indexOf(GREY)];
    const style = own[0].method
      ? { colour: PALETTE[index % hues], dashed: index >= hues }
      : { colour: GREY, dashed: true };
    return { name, ...style, byCount: counts.map((count) => own.find((row) => !row.method || row.factors === count)) };
  });
  const x = categories(counts, "factors");
  const titled = FIGURES.map(({ key, name, axis }): [string, Content] => {
    const lines = sets.map((set) => ({ ...set, values: set.byCount.map((row) => row?.[key] ?? NaN) }));
    return [name, axis && lineChart({ x, ...axis, lines, holds: [], small: true })];
  });
  return counts.length > 1 && panels(titled, legend(sets));
}

function table(rows: ComparisonRow[]): Content {
  const shown = FIGURES.filter(({ key }) => rows.some((row) => row[key] !== null));
  const [first, ...rest] = shown.map(
    ({ key, name, format }): Field<ComparisonRow> => [name, (row) => format(row[key])],
  );
  const lead = (row: ComparisonRow): number => row[shown[0].key] ?? NaN;
  if (!first) return false;
  const track = new Track(rows.map(lead));
  return grid(rows, [
    ["Factor set", namer(rows)],
    ["K", (row) => row.factors],
    first,
    ["", (row) => track.bar(lead(row))],
    ...rest,
  ]);
}

/** How a value of the measure is written. */
export const formatOf = (by: string): NumberFormat => (by === "left-out" ? percents(1) : decimals(2));

export function comparisonFindings({ jobs, best, walkForward, by }: Comparison): string[] {
  if (!jobs || !best || !walkForward)
    return ["Every figure here is in sample, and says nothing of what could have been earned."];
  const [format, measure] = [formatOf(by), describeMeasure(measureOf({ compare: { by } }))];
  const p = (value: number): string => (value >= 0 ? pValue(value) : "not defined");
  const verdict = walkForward.p < SIGNIFICANCE ? "which is" : "which is not";
  return [
    `In hindsight, the best of ${counted(jobs.length, "job")} by ${measure} is ${best.job}, with ${format(best.value)} (p ${p(best.adjustedP)}, allowing for their number).`,
    `Choosing at each refit the job that had done best until then gives ${format(walkForward.value)}, ${verdict} significantly over zero (p ${p(walkForward.p)}). That is the figure to expect.`,
  ];
}

/** Each candidate's gains by row, and those of the walk forward. */
interface Chosen {
  times: Float64Array;
  candidates: Candidate[];
  gains: Float64Array;
}

function choosing({ jobs = [], best, walkForward, by }: Comparison, chosen?: Chosen): Section {
  const title = "Which settings?";
  const hindsight = chosen?.candidates.find(({ name }) => name === best?.job);
  if (!chosen || !hindsight || !walkForward) return { title };
  const rows: (Score & { job: string; adjustedP: number; chosen?: number })[] = [
    { ...walkForward, job: "Chosen at the time", adjustedP: walkForward.p },
    ...jobs.toSorted((a, b) => b.value - a.value),
  ];
  const track = new Track(rows.map(({ value }) => value));
  const lines = [
    { name: "chosen at the time", values: cumulative(chosen.gains) },
    { name: "best in hindsight", values: cumulative(hindsight.gains), dashed: true },
  ];
  const unit = by === "left-out" ? "sum of squares explained" : "sum of returns";
  const scores = grid(rows, [
    ["Job", ({ job }) => job],
    [by === "left-out" ? "Left-out R²" : "Sharpe ratio", ({ value }) => formatOf(by)(value)],
    ["", ({ value }) => track.bar(value)],
    ["t", ({ t }) => decimals(2)(t)],
    ["Adjusted p", ({ adjustedP }) => (adjustedP >= 0 ? pValue(adjustedP) : "–")],
    ["Dates chosen", (row) => percents(0)(row.chosen)],
  ]);
  return {
    title,
    lead: [
      wideFigure(
        "Hindsight against foresight",
        `The choice changed ${counted(walkForward.switches, "time")}.`,
        lineChart({ x: timeline(chosen.times), unit, lines }),
        "choices",
      ),
      wideFigure(
        "Every job",
        "All are scored on the same dates. The adjusted p allows for the number of jobs.",
        scores,
        "selection",
      ),
    ],
  };
}

/** `job` is any one of the comparison's, for the options that they share. */
export function renderComparison(
  comparison: Comparison,
  chosen: Chosen | undefined,
  { job, account, runId }: { job: Job; account: Account; runId: string },
): string {
  const { rows, rowName } = comparison;
  const { asked, compare, tables, report, horizons, driftLag, signalColumns, ...shared } = job;
  const listed = (key: keyof ComparisonRow): string =>
    [...new Set(rows.flatMap((row) => (row.method ? (row[key] ?? []) : [])))].join(", ");
  const options = {
    ...shared,
    ...Object.fromEntries(COMPARED_OPTIONS.map((key) => [key, listed(key) || undefined])),
    method: undefined,
    methods: listed("method"),
    by: comparison.by,
  };
  const section = (sample: ComparisonRow["sample"], title: string, how: string): Section => {
    const own = rows.filter((row) => row.sample === sample);
    const better = "A higher Sharpe ratio and R-squared are better, as are a lower alpha and residual volatility.";
    const key =
      `Figures are for a year, or for one period, which is a ${rowName}. In left-out R² no asset helps to fit itself. ` +
      "Correlations are the mean generalized ones of proximate with full factors. A dash has no meaning for that set.";
    const figures = [
      wideFigure("By number of factors", better, charts(own), "comparison"),
      wideFigure("Every factor set", key, table(own), "comparison"),
    ];
    const details = { label: "Each measure, by number of factors and for every factor set", figures };
    // Without a choice to lead with, these are all that the page has.
    return own.length === 0 ? { title } : { title, findings: [how], ...(chosen ? { details } : { lead: figures }) };
  };
  return renderPage({
    kind: "Comparison",
    title: fileName(job.panel),
    subtitle: `${listed("method")} · K = ${listed("factors")}`,
    findings: comparisonFindings(comparison),
    runId,
    warnings: account.warnings,
    sections: [
      choosing(comparison, chosen),
      section(
        "out",
        "Out of sample",
        `Refitted on each window of ${listed("window")} ${rowName}s, and scored on the ${rowName}s after it.`,
      ),
      section("in", "In sample", "One fit on the whole panel, scored on itself. It has seen the future."),
      {
        title: "What went in?",
        details: {
          label: "The files, the options and the terms",
          figures: [...accountFigures(account, options), termsFigure(modelTerms(job, rowName))],
        },
      },
    ],
  });
}
