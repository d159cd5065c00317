import type { Columns } from "../columns.ts";
import type { Account } from "../panel/account.ts";
import type { PanelSummary } from "../panel/panel-summary.ts";
import { counted } from "../text.ts";
import { fileName, renderPage } from "./draw/page.ts";
import { estimatesOf } from "./estimates.ts";
import { backtestFinding, predictionFinding } from "./findings.ts";
import type { History } from "./history.ts";
import { accountFigures } from "./sections/inputs.ts";
import { pays } from "./sections/pays.ts";
import { signalFigures } from "./sections/signals.ts";
import { signalTerms, termsFigure } from "./sections/terms.ts";
import type { BacktestSummary, SignalTest } from "./summary.ts";
import { paying, predictive } from "./verdicts.ts";

export interface PredictionsSummary {
  /** The dates and assets that have a prediction and are in the returns. */
  panel: PanelSummary;
  signals: string[];
  /** Whether the forward returns were given, rather than made from a panel. */
  aligned: boolean;
  tests: SignalTest[];
  /** Null if the forward returns were given. */
  backtest: BacktestSummary | null;
}

export interface PredictionsReport extends Account {
  runId: string;
  job: { predictions: string; horizons: number[]; values?: string };
  summary: PredictionsSummary;
}

export function predictionsScope({ panel: { rows, assets, first, last }, signals }: PredictionsSummary): string {
  return `${counted(signals.length, "signal")} on ${counted(rows, "date")} by ${counted(assets, "asset")}, ${first} to ${last}`;
}

function alignmentFinding({ job, summary: { aligned, panel } }: PredictionsReport): string {
  return aligned
    ? `The forward_return column is taken as already aligned, and as spanning ${counted(job.horizons[0], panel.rowName)} (--horizons).`
    : `Each prediction is set against the returns of the ${panel.rowName}s after its date, so it must have been known on that date.`;
}

export function predictionsFindings(report: PredictionsReport): string[] {
  const { tests, backtest, panel } = report.summary;
  return [
    predictionFinding(tests, panel.rowName),
    ...(backtest ? [backtestFinding(backtest, panel.rowName)] : []),
    alignmentFinding(report),
  ];
}

/** The report of `factorfold ic`. */
export function renderPredictions(
  report: PredictionsReport,
  tables: Record<string, Columns>,
  histories: Record<string, History>,
): string {
  const { job, summary, warnings, runId } = report;
  const { rowName } = summary.panel;
  const quantiles = job.values === "levels" ? undefined : tables.quantiles;
  const { lead, figures } = signalFigures(histories.ic, quantiles, estimatesOf(tables.ic_summary), rowName);
  const whyNot = `There is no backtest: it needs the return of each ${rowName}, which ${summary.aligned ? "forward returns" : "levels"} do not give.`;
  return renderPage({
    kind: "Signal report",
    title: fileName(job.predictions),
    subtitle: predictionsScope(summary),
    verdicts: [predictive(summary.tests), paying(summary.backtest)],
    warnings,
    sections: [
      {
        title: "Do they predict?",
        topic: "predictive",
        findings: [predictionFinding(summary.tests, rowName), alignmentFinding(report)],
        lead,
        details: { label: "Every test, the IC by month and by horizon, and quintiles", figures },
      },
      pays(summary.backtest, tables.backtest_summary, histories.backtest, rowName, whyNot),
      {
        title: "What went in?",
        details: {
          label: "The files, the options and the terms",
          figures: [...accountFigures(report, job), termsFigure(signalTerms(rowName))],
        },
      },
    ],
    runId,
  });
}
