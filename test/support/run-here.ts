import { runRounds } from "../../shared/local/run-rounds.ts";
import { doWork } from "../../shared/local/work.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";

/** The whole workflow on this thread, so that it can be given any store. */
export const runHere = (store, job, inputs?, options = {}) =>
  runRounds(store, parseJob(job), { size: 1, run: doWork }, options, inputs);
