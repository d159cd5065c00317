import type { Job, JobInput } from "../job/schema.ts";
import { COMPARISON_TABLES, fitsOf } from "./grid.ts";
import { checkShape, parseOneJob } from "./parse-options.ts";

/** Checks a job and fills in its defaults. Throws an `InputError` that names any unknown or contradictory option. */
export function parseJob(input: unknown): Job {
  if ((input as JobInput | undefined)?.compare === undefined) return parseOneJob(input);
  const options = checkShape(input);
  const asked = { ...(input as JobInput), compare: options.compare };
  const grid: Job = {
    ...parseOneJob({ panel: options.panel }),
    ...options,
    asked,
    tables: COMPARISON_TABLES,
    report: true,
  };
  // Each of its jobs is checked in turn.
  fitsOf(grid);
  return grid;
}
