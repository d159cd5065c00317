import { type RowOf, rowsOf } from "../../columns.ts";
import type { RowName } from "../../panel/calendar.ts";
import type { pricing } from "../../tables/pricing.ts";
import { counted } from "../../text.ts";
import { timeline } from "../draw/axes.ts";
import { basisPoints, decimals, percents, whole } from "../draw/format.ts";
import { type Field, grid, Track } from "../draw/grid.ts";
import type { Content } from "../draw/markup.ts";
import { MOST_CHARTS, note, panels, type Section, wideFigure } from "../draw/page.ts";
import { legend, lineChart } from "../draw/plot.ts";
import { keepsAny, nounOf, predictionFinding } from "../findings.ts";
import { cumulative } from "../series.ts";
import type { ComponentSummary } from "../summary.ts";
import type { Run } from "./run.ts";
import { seedFigure } from "./seeds.ts";
import { estimateFields, signalFigures } from "./signals.ts";

type PricingRow = RowOf<typeof pricing>;

const pricingFields = (rowName: RowName): Field<PricingRow>[] => [
  ["Factor set", (row) => row.factor_set],
  ["Sample", (row) => row.sample],
  ["Sharpe, a year", (row) => decimals(2)(row.annual_sharpe)],
  [`a ${rowName}`, (row) => decimals(3)(row.sharpe)],
  ["RMS alpha, a year", (row) => percents(1)(row.annual_rms_alpha)],
  [`a ${rowName}, bp`, (row) => basisPoints(row.rms_alpha)],
  ["Residual volatility, a year", (row) => percents(1)(row.annual_idio_volatility)],
  [`a ${rowName}`, (row) => percents(2)(Math.sqrt(row.idio_variance))],
  ["Periods", (row) => whole(row.n_periods)],
];

const signalsNote = (rowName: RowName, hasParts: boolean): string =>
  `The signals: premium is each asset's exposures times the factors' mean returns${hasParts ? ", and premium_k that for one factor" : ""}; ` +
  `momentum is the factors' part of its return over 21 ${rowName}s; reversal is minus its residual return over 5 ${rowName}s.`;

function componentGrid({ job, summary: { components }, estimates }: Run): Content {
  const own = estimates.filter(({ signal, horizon }) => isOneComponent(signal) && horizon === job.horizons?.[0]);
  const shares = new Track(components.map(({ varianceShare }) => varianceShare ?? 0));
  const variance: Field<ComponentSummary>[] = [
    ["Variance share", (row) => percents(1)(row.varianceShare)],
    ["", (row) => shares.bar(row.varianceShare ?? NaN)],
  ];
  const premium = estimateFields<ComponentSummary>(own, ({ component }) =>
    own.find(({ signal }) => signal === `premium_${component}`),
  );
  const fields = [...(components[0].varianceShare === null ? [] : variance), ...(own.length > 0 ? premium : [])];
  const kept: Field<ComponentSummary> = ["Folds kept", (row) => percents(0)(row.kept)];
  return (
    fields.length > 0 &&
    grid(components, [
      ["Factor", (row) => row.component],
      ...fields,
      ...(components[0].varianceShare === null ? [] : [kept]),
    ])
  );
}

function returnPanels({ histories: { factors }, summary: { isLevels } }: Run): Content {
  if (!factors) return undefined;
  const x = timeline(factors.times);
  const [full, proximate] = ["factor_return", "proximate_return"].map((column) => [
    ...factors.series(column, x.times).values(),
  ]);
  const sets = [
    { name: "factor", series: full },
    { name: "proximate factor", series: proximate },
  ].filter(({ series }) => series.some((values) => values.some(Number.isFinite)));
  const chart = (k: number): Content => {
    const lines = sets.map(({ name, series }) => ({ name, values: cumulative(series[k]) }));
    return lineChart({
      x,
      ...(isLevels ? { unit: "sum of changes" } : { unit: "sum of returns, %", times: 100 }),
      lines,
      small: true,
    });
  };
  return panels(
    full.slice(0, MOST_CHARTS).map((_, k) => [`Factor ${k + 1}`, chart(k)]),
    sets.length > 1 && legend(sets),
  );
}

const isOneComponent = (signal: string): boolean => /^premium_\d+$/.test(signal);

export function worth(run: Run): Section {
  const { job, tables, estimates } = run;
  const { isLevels, tests, panel, components } = run.summary;
  const { rowName } = panel;
  const signals = signalFigures(
    run.histories.ic,
    isLevels ? undefined : tables.quantiles,
    estimates,
    rowName,
    isOneComponent,
  );
  const isTested = tests && (keepsAny(run.summary) || run.summary.signals.length > 0);
  const hasShares = components[0].varianceShare !== null;
  const premium = `Beside it is the IC of the component's own premium over ${counted(job.horizons?.[0] ?? 1, rowName)}.`;
  return {
    title: "Do they predict?",
    topic: "predictive",
    findings: [
      job.window === "all"
        ? `With --window all the one fold is fitted on every ${rowName}, so nothing is out of sample.`
        : isTested
          ? predictionFinding(tests, rowName, nounOf(run.summary))
          : "There is no signal to test.",
    ],
    lead: [
      signals.lead,
      estimates.length > 0 &&
        note(
          signalsNote(
            rowName,
            estimates.some(({ signal }) => isOneComponent(signal)),
          ),
        ),
    ],
    details: {
      label: "Every test, the IC by month and by horizon, quintiles, pricing and factor returns",
      figures: [
        wideFigure(
          hasShares ? "Explaining is not predicting" : "Each factor's premium",
          hasShares
            ? `Each component's share of the variance in its training window, averaged over the folds. ${estimates.length > 0 ? premium : ""}`
            : "The IC of each asset's exposure to one factor, times that factor's mean return.",
          componentGrid(run),
          "components",
        ),
        ...signals.figures,
        wideFigure(
          "Pricing",
          "The Sharpe ratio of each set's tangency portfolio, and what the set leaves unexplained. " +
            "Sample in is the last fold on its own window; out is every scored period.",
          grid(rowsOf<PricingRow>(tables.pricing), pricingFields(rowName)),
          "pricing",
        ),
        seedFigure(tables.seeds),
        wideFigure(
          `Cumulative factor ${isLevels ? "changes" : "returns"}`,
          `Out of sample and before costs, and summed rather than compounded. ${hasShares ? "A line is flat while its component is not kept. " : ""}` +
            "A factor's sign is a convention, so a fall is as notable as a rise.",
          returnPanels(run),
          "factors",
        ),
      ],
    },
  };
}
