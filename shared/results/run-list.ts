import { mapConcurrently } from "../concurrency.ts";
import { InputError } from "../errors.ts";
import { committedRuns, RUNS, runFolder } from "../output/layout.ts";
import { filesOf, type Manifest, readManifest } from "../output/manifest.ts";
import { byJob } from "../output/same-job.ts";
import { paying, predictive, type Verdict, verdictsOf } from "../report/verdicts.ts";
import type { Store } from "../store/store.ts";

export interface ListedRun {
  manifest: Manifest;
  /** From 1, in the order of the jobs' first runs. */
  job: number;
  /** Of its tables and its report. Runs that repeat another share them. */
  bytes: number;
}

/** The complete runs of an output, oldest first. */
export async function listRuns(store: Store): Promise<ListedRun[]> {
  const objects = await store.list(RUNS);
  const sizes = new Map(objects.map(({ key, size }) => [key, size]));
  const ids = committedRuns(objects).reverse();
  const found = await mapConcurrently(ids, 16, (runId) => readManifest(store, runFolder(runId)));
  const manifests = found.filter((manifest, at): manifest is Manifest => manifest?.runId === ids[at]);
  if (manifests.length === 0)
    throw new InputError(`${store.locate("")} holds no factorfold result. Give the --out of a finished run.`);
  const jobs = byJob(manifests);
  return manifests.map((manifest) => ({
    manifest,
    job: 1 + jobs.findIndex((runs) => runs.includes(manifest)),
    bytes: filesOf(manifest).reduce((total, [key]) => total + (sizes.get(key) ?? 0), 0),
  }));
}

/** Of a run of any command. */
export function verdictsOfRun({ command, summary }: Manifest): Verdict[] {
  if (command === "compare") return [];
  return command === "ic" ? [predictive(summary.tests), paying(summary.backtest)] : verdictsOf(summary);
}
