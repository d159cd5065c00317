import type { Job } from "../job/schema.ts";
import { characteristicLoadings } from "./characteristic-loadings.ts";
import { components } from "./components.ts";
import { correlations } from "./correlations.ts";
import { exclusions } from "./exclusions.ts";
import { factorCovariance } from "./factor-covariance.ts";
import { factors } from "./factors.ts";
import { foldMeasure } from "./fold-record.ts";
import { folds } from "./folds.ts";
import { groups } from "./groups.ts";
import { ic } from "./ic.ts";
import { icSummary } from "./ic-summary.ts";
import { loadings } from "./loadings.ts";
import type { Measure } from "./measure.ts";
import { orientationMeasures } from "./orientation.ts";
import { predictions } from "./predictions.ts";
import { pricing } from "./pricing.ts";
import { proximate } from "./proximate.ts";
import { quantiles } from "./quantiles.ts";
import { rSquared } from "./r-squared.ts";
import { referenceCorrelations } from "./reference-correlations.ts";
import { residuals } from "./residuals.ts";
import { seeds } from "./seeds.ts";
import type { Table } from "./table.ts";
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
  referenceCorrelations,
  factorCovariance,
  turnover,
  ic,
  icSummary,
  quantiles,
  rSquared,
  seeds,
  pricing,
  predictions,
  residuals,
];

/** The tables that the job writes, and those that its report is drawn from. */
function measuredTables(job: Job): Table[] {
  return TABLES.filter(
    (table) =>
      job.tables.includes(table.name) || (job.report && (table.reported || table.charted) && !table.unavailable?.(job)),
  );
}

/** Those, and the two that every summary is made from. */
export function assembledTables(job: Job): Table[] {
  return [...new Set([folds, components, ...measuredTables(job)])];
}

/** What each task of the job writes down, in order of name. */
export function measuresOf(job: Job): Measure[] {
  const measures = [
    foldMeasure,
    ...orientationMeasures(job),
    ...measuredTables(job).flatMap((table) => table.measures(job)),
  ];
  return [...new Set(measures)].sort((a, b) => (a.name < b.name ? -1 : 1));
}
