import { StorageError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { planKey } from "../output/layout.ts";
import type { Account } from "../panel/account.ts";
import type { RunFacts } from "../recording/table.ts";
import { readJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import type { StageEstimates } from "./resource-estimate.ts";
import type { Task } from "./task.ts";

/** A run, written down: all that later stages need beside the tasks' results. */
export interface Plan extends RunFacts {
  runId: string;
  startedAt: string;
  /** With `foldsPerTask` decided, where its tasks are all of one size. */
  job: Job;
  account: Account;
  /** Of the returns. */
  rows: number;
  folds: number;
  driftFolds: number;
  tasks: Task[];
  /** The indexes of the tasks to fit now. */
  pending: number[];
  /** The indexes of the tasks that this run fits, now or in an earlier round. */
  computed: number[];
  /** Of everything that the run's files depend on. */
  digest: string;
  /** A complete run with that digest, whose files this one will share. */
  repeats?: string;
  estimates: StageEstimates;
}

export async function readPlan(store: Store, runId: string): Promise<Plan> {
  const plan = await readJson<Plan>(store, planKey(runId));
  if (!plan) throw new StorageError(`${store.locate(planKey(runId))} is missing or damaged. Run the job again.`);
  return plan;
}
