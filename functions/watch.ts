import { emitMetrics } from "../shared/cloud/metrics.ts";
import { MONITORING, type Monitoring, WATCHED, type WatchEvent } from "../shared/cloud/states.ts";
import { LATEST } from "../shared/output/layout.ts";
import { readManifest } from "../shared/output/manifest.ts";
import { ageInDays, DAYS_OF_GRACE } from "../shared/panel/freshness.ts";
import { DAY } from "../shared/panel/panel.ts";
import { writeJson } from "../shared/store/json.ts";
import { S3Store } from "../shared/store/s3-store.ts";

async function watchedSince(store: S3Store): Promise<number> {
  const note = await store.stat(WATCHED);
  if (!note) await writeJson(store, WATCHED, {});
  return note?.modified ?? Date.now();
}

/** Reports, for each schedule, whether it has had no success for too long, and how old its published data is. */
export async function handler({ schedules }: WatchEvent): Promise<void> {
  const { stack }: Monitoring = JSON.parse(`${process.env[MONITORING]}`);
  for (const [name, { out, maxSilenceDays }] of Object.entries(schedules)) {
    const store = new S3Store(out);
    const manifest = await readManifest(store, LATEST);
    const since = manifest ? Date.parse(manifest.finishedAt) : await watchedSince(store);
    const days = maxSilenceDays ?? 1 + (manifest?.freshness?.maxAgeDays ?? DAYS_OF_GRACE);
    const age = manifest && { DataAgeDays: ageInDays(manifest.summary.panel.last, Date.now()) };
    emitMetrics(stack, name, { Overdue: Number(Date.now() - since > days * DAY), ...age });
  }
}
