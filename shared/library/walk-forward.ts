import type { Table } from "apache-arrow";
import { InputError } from "../errors.ts";
import { inputsFromArrow } from "../input/load-inputs.ts";
import type { JobInput } from "../job/schema.ts";
import { withLocalExecutor } from "../local/run.ts";
import { type RunOptions, runRounds } from "../local/run-rounds.ts";
import { LATEST } from "../output/layout.ts";
import type { Manifest } from "../output/manifest.ts";
import { MemoryStore } from "../store/memory-store.ts";
import { parseJob } from "../workflow/parse-job.ts";
import { resultIn, type StoredResult } from "./open-result.ts";

/** The options of a job, but for those about storage. `report` is off unless asked for. */
export type WalkForwardOptions = Omit<JobInput, "panel" | "out" | "recompute" | "keepRuns" | "maxAge"> & RunOptions;

export interface WalkForwardResult {
  manifest: Manifest;
  /** By name. */
  tables: Record<string, Table>;
  /** The HTML page, if `report` is true. */
  report?: string;
  /** As in `openResult`. */
  risk: StoredResult["risk"];
}

/** A run from a wide or long Arrow table to Arrow tables. Nothing is written to disk. */
export function walkForward(
  panel: Table,
  { onProgress, signal, ...options }: WalkForwardOptions = {},
): Promise<WalkForwardResult> {
  return withLocalExecutor(options.workers, signal, async (executor) => {
    if (!Array.isArray(panel?.batches))
      throw new InputError("panel is not an Arrow table. Make one with tableFromArrays or tableFromIPC.");
    const report = options.report ?? /\breport\b/.test(`${options.tables}`);
    const job = parseJob({ ...options, report, panel: "The Arrow table", out: "memory" });
    const store = new MemoryStore();
    const { manifest } = await runRounds(
      store,
      job,
      executor,
      { onProgress, signal },
      await inputsFromArrow(panel, job),
    );
    await store.delete([...(await store.list("work/")), ...(await store.list(LATEST))].map(({ key }) => key));
    const { table, risk } = resultIn(store, manifest);
    const result: WalkForwardResult = { manifest, tables: {}, risk };
    for (const name of job.tables) {
      result.tables[name] = await table(name);
      if (name !== "risk") await store.delete([manifest.tables[name].path]);
    }
    if (manifest.report) result.report = new TextDecoder().decode(await store.read(manifest.report));
    return result;
  });
}
