import { type RecordBatch, Table } from "apache-arrow";
import type { Manifest } from "../output/manifest.ts";
import { type RiskModel, readRiskModel } from "../results/risk-model.ts";
import { findManifest, readTable } from "../results/stored-result.ts";
import { arrowBatches } from "../results/write-table.ts";
import { openStore } from "../store/open-store.ts";
import type { Store } from "../store/store.ts";

/** One complete run. It stays the same run even if a newer one is published meanwhile. */
export interface StoredResult {
  manifest: Manifest;
  /** A whole table, or only some of its columns. */
  table(name: string, columns?: string[]): Promise<Table>;
  /** The same a batch at a time, for tables too large to hold. */
  batches(name: string, columns?: string[]): AsyncIterable<RecordBatch>;
  /** The last forecast of the `risk` table made on or before a date such as `2021-03-31`. Default: the last of all. */
  risk(asOf?: string): Promise<RiskModel>;
}

export function resultIn(store: Store, manifest: Manifest): StoredResult {
  async function* batches(name: string, columns?: string[]): AsyncGenerator<RecordBatch> {
    yield* arrowBatches(await readTable(store, manifest, name, columns));
  }
  async function table(name: string, columns?: string[]): Promise<Table> {
    const all: RecordBatch[] = [];
    for await (const batch of batches(name, columns)) all.push(batch);
    return new Table(all);
  }
  return { manifest, table, batches, risk: (asOf) => readRiskModel(store, manifest, asOf) };
}

/** Opens the latest run in a folder or under an `s3://` prefix, or the run with this id. */
export async function openResult(out: string, runId?: string): Promise<StoredResult> {
  const store = await openStore(out);
  return resultIn(store, await findManifest(store, runId));
}
