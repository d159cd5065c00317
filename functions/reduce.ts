import { INCOMPLETE_RUN, type ReduceOutput, type Round } from "../shared/cloud/states.ts";
import { ENGINE_VERSION } from "../shared/generated/versions.ts";
import { S3Store } from "../shared/store/s3-store.ts";
import { MANIFEST, runFolder } from "../shared/workflow/layout.ts";
import { incompleteRunError, MAX_ROUNDS, reduce } from "../shared/workflow/reduce.ts";

export async function handler({ runId, round, engine, job: { out } }: Round): Promise<ReduceOutput> {
  const store = new S3Store(out);
  const reduced = engine === ENGINE_VERSION ? await reduce(store, runId) : undefined;
  console.info({ event: reduced?.status ?? "outdated", runId, round, out });
  if (reduced?.status === "published") {
    const manifest = store.locate(runFolder(runId) + MANIFEST);
    return { status: "published", runId, latestRunId: reduced.latestRunId, out, manifest };
  }
  if (reduced && round >= MAX_ROUNDS) {
    throw Object.assign(incompleteRunError(store, reduced.missing), { name: INCOMPLETE_RUN });
  }
  return { status: "incomplete", runId, round };
}
