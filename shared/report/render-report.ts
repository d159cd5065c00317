import type { Columns } from "../columns.ts";
import type { JobInput } from "../job/schema.ts";
import type { Account } from "../panel/account.ts";
import { counted } from "../text.ts";
import { timeline } from "./draw/axes.ts";
import { fileName, renderPage } from "./draw/page.ts";
import { estimatesOf } from "./estimates.ts";
import { describeWalk, keepsAny, NO_BACKTEST_OF_LEVELS } from "./findings.ts";
import type { History } from "./history.ts";
import { calibration } from "./sections/calibration.ts";
import { holdings } from "./sections/holdings.ts";
import { inputs } from "./sections/inputs.ts";
import { ownSignals } from "./sections/own-signals.ts";
import { pays } from "./sections/pays.ts";
import { real } from "./sections/real.ts";
import type { Run } from "./sections/run.ts";
import { stable } from "./sections/stable.ts";
import { worth } from "./sections/worth.ts";
import type { Summary } from "./summary.ts";
import { verdictsOf } from "./verdicts.ts";

export interface ReportInput {
  runId: string;
  job: JobInput;
  account: Account;
  summary: Summary;
  /** By name: the rows of each table that is `reported`. */
  tables: Record<string, Columns>;
  /** And the series of each that is `charted`. */
  histories: Record<string, History>;
}

/** A run's report: one page that needs no network, and reads without its script. */
export function renderReport({ runId, job, account, summary, tables, histories }: ReportInput): string {
  const folds = timeline(histories.folds.times);
  const run: Run = { job, summary, tables, histories, folds, estimates: estimatesOf(tables.ic_summary) };
  const { rows, assets, first, last, rowName } = summary.panel;
  const walk =
    job.window === "all" ? "one fold, in sample" : `${counted(folds.count, "fold")}, ${describeWalk(job, rowName)}`;
  const backtest = keepsAny(summary) || summary.signals.length > 0 ? summary.backtest : null;
  return renderPage({
    kind: "Factor report",
    title: fileName(job.panel),
    subtitle: `${counted(rows, rowName)} by ${counted(assets, "asset")}, ${first} to ${last} · ${job.method}, ${walk}`,
    verdicts: verdictsOf(summary),
    warnings: account.warnings,
    sections: [
      real(run),
      stable(run),
      worth(run),
      ownSignals(summary),
      pays(
        backtest,
        tables.backtest_summary,
        histories.backtest,
        rowName,
        summary.isLevels ? NO_BACKTEST_OF_LEVELS : "There is no strategy to test.",
      ),
      calibration(run),
      holdings(run),
      inputs(run, account),
    ],
    runId,
  });
}
