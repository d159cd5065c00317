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
import type { BacktestSummary, SignalTest } from "./summary.ts";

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

export function predictionsFindings({ job, summary }: PredictionsReport): string[] {
  return [
    predictionFinding(summary.tests, summary.panel.rowName),
    ...(summary.backtest ? [backtestFinding(summary.backtest, summary.panel.rowName)] : []),
    summary.aligned
      ? `The forward_return column is taken as already aligned, and as spanning ${counted(job.horizons[0], summary.panel.rowName)} (--horizons).`
      : "Each prediction is set against the returns of the rows after its date, so it must have been known on that date.",
  ];
}

/** The report of `factorfold ic`. */
export function renderPredictions(
  report: PredictionsReport,
  tables: Record<string, Columns>,
  histories: Record<string, History>,
): string {
  return renderPage({
    kind: "Signal report",
    title: fileName(report.job.predictions),
    subtitle: predictionsScope(report.summary),
    findings: predictionsFindings(report),
    warnings: report.warnings,
    sections: [
      {
        title: "Are they worth anything?",
        figures: signalFigures(
          histories.ic,
          report.job.values === "levels" ? undefined : tables.quantiles,
          estimatesOf(tables.ic_summary),
          report.summary.panel.rowName,
        ),
      },
      pays(report.summary.backtest, tables.backtest_summary, histories.backtest, report.summary.panel.rowName),
      { title: "What went in?", figures: accountFigures(report, report.job) },
    ],
    runId: report.runId,
  });
}
