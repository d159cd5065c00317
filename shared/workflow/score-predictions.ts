import type { Columns } from "../columns.ts";
import { InputError } from "../errors.ts";
import { forwardReturns } from "../evaluate/forward-returns.ts";
import { QuintileSums, quintilesOf } from "../evaluate/quintiles.ts";
import { spearman } from "../evaluate/rank-correlation.ts";
import { VERSION } from "../generated/versions.ts";
import type { Job, JobInput } from "../job/schema.ts";
import { allocate, indexesOf, scoped, type Vector } from "../linalg/arena.ts";
import { Ordering } from "../linalg/ordering.ts";
import { addScaled } from "../linalg/vector.ts";
import { type Series, valueAt } from "../panel/panel.ts";
import { History } from "../report/history.ts";
import { type PredictionsReport, renderPredictions } from "../report/render-predictions.ts";
import { signalTests } from "../report/summary.ts";
import { writeJson } from "../store/json.ts";
import { openStore } from "../store/open-store.ts";
import { IC_CHARTED, ic } from "../tables/ic.ts";
import { addIcSummary, icSummary } from "../tables/ic-summary.ts";
import { quantiles } from "../tables/quantiles.ts";
import { Labels, Rows } from "../tables/rows.ts";
import { FORMAT_VERSION, MANIFEST, newRunId, REPORT, runFolder, startOf, tableFile } from "./layout.ts";
import type { Manifest } from "./manifest.ts";
import { type Matched, match, readPair, withoutLaterReturns } from "./match-predictions.ts";
import { checkWritable } from "./ownership.ts";
import { ParquetWriter } from "./parquet-writer.ts";
import { parseJob } from "./parse-job.ts";
import { publish } from "./publish.ts";

/** `panel` holds the returns, and is not needed if the predictions have a forward_return column. */
export type PredictionsJob = { predictions: string } & Partial<JobInput>;

export type PredictionsManifest = Omit<Manifest, "job" | "tasks" | "summary"> & PredictionsReport;

const TABLES = [ic, icSummary, quantiles];

function rowOf(series: Series[], row: number): Vector {
  const values = allocate(series.length);
  for (let i = 0; i < series.length; i++) values[i] = valueAt(series[i], row);
  return values;
}

/** For each horizon that the returns have rows for. */
function forwardFrom({ returns, series, signals }: Matched, row: number, horizons: number[]): Vector[] {
  const [{ assets }] = signals.values();
  const times = returns.times.subarray(row, row + Math.max(...horizons) + 1);
  const ahead = allocate(times.length * series.length);
  for (let i = 0; i < times.length; i++) ahead.set(rowOf(series, row + i), i * series.length);
  return forwardReturns({ times, assets, returns: ahead }, indexesOf([...assets.keys()]), 0, horizons);
}

/** The rows of each of `TABLES`. */
async function score(matched: Matched, job: Job, labels: Labels): Promise<Rows[]> {
  const { dates, series, aligned } = matched;
  const { horizons } = job;
  const [icRows, summaryRows, quantileRows] = TABLES.map((table) => new Rows(table.columns(job)));
  const signals = [...matched.signals].map(([name, panel]) => ({
    code: labels.codeOf(name),
    panel,
    ics: horizons.map((): number[] => []),
    sums: new QuintileSums(horizons.length),
    before: undefined as Int32Array | undefined,
  }));
  for (const [own, row] of dates) {
    scoped(() => {
      const traded = rowOf(series, row);
      const forward = aligned ? [traded] : forwardFrom(matched, row, horizons);
      for (const signal of signals) {
        const { code, panel, ics, sums, before } = signal;
        // Adding 0 times a return leaves a gap where the asset has none.
        const values = addScaled(rowOf(panel.series, own), 0, traded);
        const quintiles = quintilesOf(new Ordering(values).ranks(), values);
        if (before && quintiles) sums.addTurnover(indexesOf(before), quintiles);
        signal.before = quintiles?.slice();
        forward.forEach((returns, h) => {
          const { count, ic } = spearman(values, returns);
          icRows.add(matched.returns.times[row], code, horizons[h], count, ic);
          ics[h].push(ic);
          if (quintiles) sums.addReturns(h, quintiles, returns);
        });
      }
    });
  }
  const gaps = dates.slice(1).map(([, row], i) => row - dates[i][1]);
  const rowsApart = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 1;
  for (const { code, ics: byHorizon, sums } of signals) {
    for (const [h, ics] of byHorizon.entries()) {
      if (ics.length === 0) continue;
      // The test allows for how many predictions a horizon spans: monthly ones, over 21 daily rows, do not overlap.
      await addIcSummary(summaryRows, code, Math.ceil(horizons[h] / rowsApart), ics);
      const [, horizon] = summaryRows.view(summaryRows.length - 1);
      horizon[0] = horizons[h];
      for (const figures of sums.figures(h)) quantileRows.add(code, horizons[h], ...figures);
    }
  }
  return [icRows, summaryRows, quantileRows];
}

/** Scores a user's predictions as a run scores its own signals, and publishes the result in the layout of a run. */
export async function scorePredictions({
  predictions,
  ...options
}: PredictionsJob): Promise<{ out: string; manifest: PredictionsManifest }> {
  const runId = newRunId();
  const tableNames = [...TABLES.map(({ name }) => name), "report"];
  const job = parseJob({ out: "factorfold-ic", ...options, panel: options.panel ?? predictions, tables: tableNames });
  const store = await openStore(job.out);
  await checkWritable(store, job, "ic");
  const matched = withoutLaterReturns(match(await readPair(predictions, job, options.panel !== undefined)));
  const { aligned, scope, account } = matched;
  if (aligned) job.horizons = options.horizons ?? [1];
  if (aligned && job.horizons.length > 1) {
    throw new InputError("A forward_return column has one horizon. Give --horizons the number of rows that it spans.");
  }

  const labels = new Labels();
  const scored = await score(matched, job, labels);
  const [tables, written]: [Record<string, Columns>, Manifest["tables"]] = [{}, {}];
  for (const [at, { name, key, reported }] of TABLES.entries()) {
    const path = runFolder(runId) + tableFile(name);
    const writer = new ParquetWriter((bytes) => store.write(path, bytes), scored[at].columns, scope.intraday);
    await writer.write(scored[at].view(), labels.texts);
    writer.end();
    written[name] = { path, rows: await writer.stored(), key };
    if (reported) tables[name] = scored[at].toColumns(labels);
  }
  const history = new History(scored[0].columns, IC_CHARTED, labels.texts, matched.dates.length);
  history.add(scored[0].view());
  const report = runFolder(runId) + REPORT;
  const manifest: PredictionsManifest = {
    generator: "factorfold",
    formatVersion: FORMAT_VERSION,
    command: "ic",
    version: VERSION,
    runId,
    startedAt: startOf(runId).toISOString(),
    finishedAt: new Date().toISOString(),
    job: { predictions, ...options, ...{ out: job.out, values: job.values, horizons: job.horizons } },
    tables: written,
    report,
    ...account,
    summary: { panel: scope, signals: [...matched.signals.keys()], aligned, tests: signalTests(tables.ic_summary) },
  };
  await store.write(report, Buffer.from(renderPredictions(manifest, tables, history)));
  // A run may have begun here since the first look.
  await checkWritable(store, job, "ic");
  await writeJson(store, runFolder(runId) + MANIFEST, manifest, 2);
  await publish(store);
  return { out: job.out, manifest };
}
