// The names of what a run tests: signals, and the strategies that trade them.

import { InputError } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { quoted } from "../panel/input-log.ts";
import { modelOf } from "./index.ts";

/** The name of a user's signal once it is net of the factors. */
export const neutralName = (signal: string): string => `${signal}_neutral`;

/** The model's, and then the user's: each as it is and, if there is a model, net of its factors. */
export function signalsOf(job: Job): string[] {
  const own = (job.signalColumns ?? []).flatMap((name) => (job.given ? name : [name, neutralName(name)]));
  return [...modelOf(job).signalNames(job), ...own];
}

/** Every signal, and then the model's tangency portfolios. */
export const strategiesOf = (job: Job): string[] => [...signalsOf(job), ...modelOf(job).tangencyNames];

const MAX_SIGNALS = 500;

/** Refuses a column of `--signals` that tables could not tell from another. Athena and DuckDB ignore case. */
export function checkSignalNames(job: Job): void {
  const { signals: file, signalColumns: columns = [] } = job;
  if (!file) return;
  if (columns.length > MAX_SIGNALS)
    throw new InputError(
      `${file} has ${columns.length} signals, and the limit is ${MAX_SIGNALS}. Test fewer at a time.`,
    );
  const names = Map.groupBy(["date", "asset", ...strategiesOf(job)], (name) => name.toLowerCase());
  const clashes = columns.filter((name) => names.get(name.toLowerCase())?.length !== 1);
  if (clashes.length === 0) return;
  throw new InputError(
    `${file} has a signal named ${quoted(...clashes)}, as is a built-in signal or another of its own, so the tables ` +
      "could not tell them apart. Rename the column or, if the file is wide, the file.",
  );
}
