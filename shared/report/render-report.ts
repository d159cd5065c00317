import type { Columns } from "../columns.ts";
import type { JobInput } from "../job/schema.ts";
import type { Account } from "../panel/account.ts";
import { counted } from "../text.ts";
import { timeline } from "./draw/axes.ts";
import { decimals, percents } from "./draw/format.ts";
import { fileName, type Page, renderPage } from "./draw/page.ts";
import { estimatesOf } from "./estimates.ts";
import { describeWalk, findings } from "./findings.ts";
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

function tilesOf({ summary, estimates }: Run): Page["tiles"] {
  const { passing, components, rSquared, tests, proximate } = summary;
  const significant = estimates.filter(({ isSignificant }) => isSignificant).length;
  const tiles: [string | false | null, string][] = [
    [passing.robustBound !== null && `${passing.robustBound} of ${components.length}`, "components shown to be real"],
    [rSquared && percents(1)(rSquared.totalLeftOut), "left-out R², out of sample"],
    [Boolean(tests?.length) && `${significant} of ${tests?.length}`, "signal tests significant"],
    [proximate && decimals(2)(proximate.correlation), "proximate correlation (cosine)"],
  ];
  return tiles.filter((tile): tile is [string, string] => Boolean(tile[0]));
}

/** A run's report: one page that needs no script and no network. */
export function renderReport({ runId, job, account, summary, tables, histories }: ReportInput): string {
  const folds = timeline(histories.folds.times);
  const run: Run = { job, summary, tables, histories, folds, estimates: estimatesOf(tables.ic_summary) };
  const { rows, assets, first, last, rowName } = summary.panel;
  const walk = job.window === "all" ? "one fold, in sample" : `${counted(folds.count, "fold")}, ${describeWalk(job)}`;
  return renderPage({
    kind: "Factor report",
    title: fileName(job.panel),
    subtitle: `${counted(rows, rowName)} by ${counted(assets, "asset")}, ${first} to ${last} · ${job.method}, ${walk}`,
    findings: findings(summary),
    tiles: tilesOf(run),
    warnings: account.warnings,
    sections: [
      real(run),
      ownSignals(summary),
      worth(run),
      pays(summary.backtest, tables.backtest_summary, histories.backtest, rowName),
      calibration(run),
      stable(run),
      holdings(run),
      inputs(run, account),
    ],
    runId,
  });
}
