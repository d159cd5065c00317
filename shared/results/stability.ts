// Pelger and Xiong's table of stability: each calendar year's factors against the reference, and the whole sample's.

import { InputError } from "../errors.ts";
import { correlationsBetween } from "../evaluate/generalized-correlations.ts";
import { referenceWindow, unitRows } from "../evaluate/reference-window.ts";
import type { Inputs } from "../input/inputs.ts";
import type { Job } from "../job/schema.ts";
import { part, scoped } from "../linalg/arena.ts";
import { Dense } from "../linalg/dense.ts";
import { filled, zeroGaps } from "../linalg/elements.ts";
import { addScaled } from "../linalg/vector.ts";
import type { Block } from "../models/block.ts";
import { modelOf } from "../models/index.ts";
import { PcaFit } from "../models/pca-fit.ts";
import { UniverseTracker } from "../models/universe.ts";
import { periodOf } from "../panel/calendar.ts";
import { chunkCutter } from "../workflow/chunk.ts";
import { joinChunks } from "../workflow/join-chunks.ts";

/** Correlations are cosines, largest first. Each is null if it cannot be had that year. */
export interface StabilityRow {
  year: number;
  rows: number;
  assets: number;
  reference: number[] | null;
  /** In sample: the whole sample's factors have seen this year, and every later one. */
  wholeSample: number[] | null;
}

/** A year needs this many rows for each factor, or any two sets of factors would look alike. */
const ROWS_PER_FACTOR = 5;
const CHUNK_ROWS = 256;

/** On `rows` rows up to `end`. Undefined if it keeps no component. */
function fitOn(block: Block, job: Job, end: number, rows: number): PcaFit | undefined {
  const universe = new UniverseTracker(block, job, rows).at(end);
  if (universe.assets.length <= job.factors || rows < ROWS_PER_FACTOR * job.factors) return undefined;
  const fit = modelOf(job).start(block, { ...job, foldsPerTask: 1 }, { window: rows, stride: rows })(end, universe);
  return fit instanceof PcaFit && fit.kept.length > 0 ? fit : undefined;
}

/** The factors' weights, by column of the block. */
const weightsOf = ({ factors, parts }: PcaFit): Dense =>
  factors.loadings.timesDiagonal(parts.multiplier).spread(parts.universe.assets, parts.block.assets.length);

/** What the portfolios earned on `rows` rows up to `end`, less its mean. Row r is at r % rows, as in a reference window. */
function seriesOf(weights: Dense, { returns }: Block, end: number, rows: number): Dense {
  const series = new Dense(rows, weights.rows);
  for (let row = end + 1 - rows; row <= end; row++)
    scoped(() =>
      weights.project(zeroGaps(part(returns, row * weights.columns, weights.columns)), series.row(row % rows)),
    );
  const means = series.combine(filled(rows, 1 / rows));
  for (let row = 0; row < rows; row++) addScaled(series.row(row), -1, means);
  return series.transpose();
}

export function yearlyStability(job: Job, inputs: Inputs): StabilityRow[] {
  const { times } = inputs.panel;
  const cut = chunkCutter(inputs, CHUNK_ROWS);
  return scoped(() => {
    const block = joinChunks(Array.from({ length: Math.ceil(times.length / CHUNK_ROWS) }, (_, index) => cut(index)));
    const whole = fitOn(block, job, times.length - 1, times.length);
    const wholeWeights = whole && weightsOf(whole);
    const byYear = Map.groupBy(times.keys(), (row) => periodOf(times[row], "year"));
    const years = Array.from(byYear, ([year, places]) =>
      scoped((): StabilityRow => {
        const [rows, end] = [places.length, places[places.length - 1]];
        const fit = fitOn(block, job, end, rows);
        const own = fit && seriesOf(weightsOf(fit), block, end, rows);
        const wholeSample =
          own && wholeWeights ? correlationsBetween(own, seriesOf(wholeWeights, block, end, rows)) : null;
        const known = own && referenceWindow(block, end, rows, job.minCoverage);
        if (own) known?.centre(own);
        const reference = own && known ? correlationsBetween(own, unitRows(known.centred)) : null;
        return { year, rows, assets: fit?.parts.universe.assets.length ?? 0, reference, wholeSample };
      }),
    );
    if (years.some(({ assets }) => assets > 0)) return years;
    throw new InputError(
      `No year of ${job.panel} can be fitted: --factors ${job.factors} needs ${ROWS_PER_FACTOR * job.factors} rows in a year, ` +
        "more assets than factors, and a component that is kept. Lower --factors, or give a finer panel.",
    );
  });
}
