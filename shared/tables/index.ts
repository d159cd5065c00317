import type { Job } from "../job/schema.ts";
import { foldRecorder } from "../recording/common-recorders.ts";
import { orientationRecorders } from "../recording/orientation.ts";
import type { Recorder } from "../recording/recorder.ts";
import type { FoldComparison, Seam, Table } from "../recording/table.ts";
import { backtest } from "./backtest.ts";
import { backtestSummary } from "./backtest-summary.ts";
import { characteristicLoadings } from "./characteristic-loadings.ts";
import { components } from "./components.ts";
import { correlations } from "./correlations.ts";
import { exclusions } from "./exclusions.ts";
import { factorCovariance } from "./factor-covariance.ts";
import { factors } from "./factors.ts";
import { folds } from "./folds.ts";
import { groups } from "./groups.ts";
import { ic } from "./ic.ts";
import { icSummary } from "./ic-summary.ts";
import { identities } from "./identities.ts";
import { loadings } from "./loadings.ts";
import { positions } from "./positions.ts";
import { predictions } from "./predictions.ts";
import { pricing } from "./pricing.ts";
import { proximate } from "./proximate.ts";
import { quantiles } from "./quantiles.ts";
import { rSquared } from "./r-squared.ts";
import { referenceCorrelations } from "./reference-correlations.ts";
import { residuals } from "./residuals.ts";
import { risk } from "./risk.ts";
import { riskChecks } from "./risk-checks.ts";
import { riskSummary } from "./risk-summary.ts";
import { seeds } from "./seeds.ts";
import { turnover } from "./turnover.ts";

export const TABLES: Table[] = [
  folds,
  components,
  exclusions,
  factors,
  loadings,
  characteristicLoadings,
  proximate,
  groups,
  correlations,
  identities,
  referenceCorrelations,
  factorCovariance,
  turnover,
  ic,
  icSummary,
  quantiles,
  backtest,
  backtestSummary,
  positions,
  rSquared,
  seeds,
  pricing,
  predictions,
  residuals,
  risk,
  riskChecks,
  riskSummary,
];

/** The tables that the job writes, and those that its report is drawn from. */
export function neededTables(job: Job): Table[] {
  const isDrawn = (table: Table): boolean =>
    job.report &&
    !job.given &&
    !job.compare &&
    !table.onRequest &&
    (table.isDrawn?.(job) ?? true) &&
    Boolean(table.reported || table.charted) &&
    !table.unavailable?.(job);
  return TABLES.filter((table) => job.tables.includes(table.name) || isDrawn(table));
}

/** Those, and the two that every summary of a model is made from. */
export function assembledTables(job: Job): Table[] {
  return [...new Set([...(job.given ? [] : [folds, components]), ...neededTables(job)])];
}

/** What each task of the job writes down. */
export function recordersOf(job: Job): Recorder[] {
  const recorders = new Set([foldRecorder, ...neededTables(job).flatMap((table) => table.recorders)]);
  // No figure of a comparison depends on a sign, or is of one asset.
  return job.compare
    ? [...recorders].filter(({ isPerAsset }) => !isPerAsset)
    : [...new Set([...recorders, ...orientationRecorders(job)])];
}

export const comparisonsOf = (job: Job): FoldComparison[] => [
  ...new Set(neededTables(job).flatMap((table) => table.comparisons ?? [])),
];

export const seamsOf = (job: Job): Seam[] => [...new Set(neededTables(job).flatMap((table) => table.seams ?? []))];

/** The tables that the encode stage writes. */
export const perAssetTables = (job: Job): Table[] =>
  TABLES.filter((table) => table.isPerAsset && job.tables.includes(table.name));

/** Whether its tasks store details beside their results. A comparison has no encode stage to read them. */
export const hasDetails = (job: Job): boolean =>
  !job.compare && recordersOf(job).some(({ isPerAsset, detailFields }) => isPerAsset || detailFields);
