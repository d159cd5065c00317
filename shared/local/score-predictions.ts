import { InputError } from "../errors.ts";
import { loadPredictions } from "../input/match-predictions.ts";
import type { Job, JobInput } from "../job/schema.ts";
import type { Manifest } from "../output/manifest.ts";
import type { PredictionsReport } from "../report/render-predictions.ts";
import { openStore } from "../store/open-store.ts";
import { parseJob } from "../workflow/parse-job.ts";
import { withLocalExecutor } from "./run.ts";
import { type RunOptions, runRounds } from "./run-rounds.ts";

/** `panel` holds the returns, and is not needed if the predictions have a forward_return column. */
export type PredictionsJob = { predictions: string } & Partial<JobInput>;

export type PredictionsManifest = Omit<Manifest, "job" | "summary"> & PredictionsReport;

/** Tests a user's predictions as a job that has no model, and is given its signals. */
export function scorePredictions(
  { predictions, ...options }: PredictionsJob,
  run: RunOptions = {},
): Promise<{ out: string; manifest: PredictionsManifest }> {
  return withLocalExecutor(undefined, run.signal, async (executor) => {
    const tables = ["ic", "ic_summary", "quantiles", "report"];
    const read = parseJob({ out: "factorfold-ic", ...options, panel: options.panel ?? predictions, tables });
    const { inputs, isAligned } = await loadPredictions(predictions, read, options.panel !== undefined);
    const horizons = isAligned ? (options.horizons ?? [1]) : read.horizons;
    if (isAligned && horizons.length > 1) {
      throw new InputError(
        "A forward_return column has one horizon. Give --horizons the number of rows that it spans.",
      );
    }
    const { out, values, minRowCoverage, costBps, tradeLag } = read;
    // Forward returns may overlap, and do not say what a position earns row by row.
    const traded = isAligned || values === "levels" ? [] : ["backtest", "backtest_summary", "positions"];
    const given = {
      isAligned,
      options: {
        predictions,
        ...options,
        out,
        values,
        minRowCoverage,
        horizons,
        ...(traded.length > 0 && { costBps, tradeLag }),
      },
    };
    const job: Job = { ...read, factors: 0, horizons, given, tables: [...read.tables, ...traded] };
    const { manifest } = await runRounds(await openStore(out), job, executor, run, inputs);
    return { out, manifest: manifest as unknown as PredictionsManifest };
  });
}
