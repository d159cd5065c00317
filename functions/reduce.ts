import { CODE_VERSION, INCOMPLETE_RUN, type ReduceOutput, type Round } from "../shared/cloud/states.ts";
import { MANIFEST, runFolder } from "../shared/output/layout.ts";
import { S3Store } from "../shared/store/s3-store.ts";
import { incompleteRunError, MAX_ROUNDS, reduce } from "../shared/workflow/reduce.ts";

export async function handler({ runId, round, engine, job: { out } }: Round): Promise<ReduceOutput> {
  const store = new S3Store(out);
  const reduced = engine === CODE_VERSION ? await reduce(store, runId) : undefined;
  console.info({ event: reduced?.status ?? "outdated", runId, round, out });
  if (reduced?.status === "published") {
    const manifest = store.locate(runFolder(runId) + MANIFEST);
    const { tasks, freshness } = reduced.manifest;
    return { status: "published", runId, latestRunId: reduced.latestRunId, out, manifest, tasks, freshness };
  }
  if (reduced && round >= MAX_ROUNDS) {
    throw Object.assign(incompleteRunError(store, reduced.lacking), { name: INCOMPLETE_RUN });
  }
  return { status: "incomplete", runId, round };
}
