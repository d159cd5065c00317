import type { Job } from "../job/schema.js";
import { characteristicLoadings } from "./characteristic-loadings.js";
import { components } from "./components.js";
import { correlations } from "./correlations.js";
import { factorCovariance } from "./factor-covariance.js";
import { factors } from "./factors.js";
import { foldMeasure } from "./fold-record.js";
import { folds } from "./folds.js";
import { groups } from "./groups.js";
import { ic } from "./ic.js";
import { icSummary } from "./ic-summary.js";
import { loadings } from "./loadings.js";
import type { Measure } from "./measure.js";
import { orientationMeasures } from "./orientation.js";
import { predictions } from "./predictions.js";
import { pricing } from "./pricing.js";
import { proximate } from "./proximate.js";
import { quantiles } from "./quantiles.js";
import { rSquared } from "./r-squared.js";
import { referenceCorrelations } from "./reference-correlations.js";
import { residuals } from "./residuals.js";
import { seeds } from "./seeds.js";
import type { Table } from "./table.js";
import { turnover } from "./turnover.js";

export const TABLES: Table[] = [
  folds,
  components,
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
