import { InputError } from "../errors.ts";
import { stemOf } from "../input/formats/files.ts";
import { flagOf, INPUT_OPTIONS, type JobInput, type OptionName } from "../job/schema.ts";
import { isS3 } from "../store/open-store.ts";
import type { FunctionLimits, ResourceEstimate } from "../workflow/resource-estimate.ts";

export const INPUTS = "inputs/";
export const OUTPUTS = "results/";
/** Where `run --cloud` puts local files. */
export const UPLOADS = `${INPUTS}uploads/`;
export const UPLOAD_DAYS = 30;
/** The folder of `results/` for jobs that name no `out`, apart from the schedules' folders. */
export const ADHOC = "adhoc";

/** Where Athena puts the results of queries, in a folder for each schedule. They expire as uploads do. */
export const QUERIES = "queries/";

/** A new account may be held to 10 functions at once, of 3,008 MB each. A fit has one thread, and 1,769 MB is one vCPU. */
export const DEFAULT_SIZES = { concurrency: 8, memory: { plan: 3008, fit: 1769, reduce: 3008 } };
export const LAMBDA_SECONDS = 900;
const MB_PER_VCPU = 1769;

/** What a stack was deployed with. Its state machine passes this to the plan function, and the CLI reads it there. */
export interface Deployment {
  /** `s3://name/`, which holds `inputs/` and `results/`. */
  bucket: string;
  /** The `s3://` prefixes that jobs may read. */
  readable: string[];
  limits: FunctionLimits;
}

/** From each function's memory in MB. Estimates are rough, so a call is planned to half of the time. */
export function limitsOf(
  { plan, fit, reduce }: typeof DEFAULT_SIZES.memory,
  callSeconds = LAMBDA_SECONDS,
): FunctionLimits {
  const limitOf = (megabytes: number): ResourceEstimate => ({
    seconds: Math.round((callSeconds / 2) * Math.min(1, megabytes / MB_PER_VCPU)),
    bytes: megabytes * 2 ** 20,
  });
  return { plan: limitOf(plan), fit: limitOf(fit), reduce: limitOf(reduce) };
}

/** `data/US stocks.csv.gz` is `US-stocks`. */
const folderOf = (panel: string): string =>
  stemOf(panel.replace(/\/+$/, "")).replace(/[^\p{L}\p{N}_-]+/gu, "-") || "panel";

/**
 * The job with a full address for each location: one without `s3://` is a key in the stack's bucket. Refuses a
 * location that the stack's roles do not cover, since S3's own refusal would not say why.
 */
export function placeJob<T extends JobInput>(job: T, { bucket, readable }: Deployment): T & { out: string } {
  const place = (option: OptionName, location: string, allowed: string[], advice: string): string => {
    const address = isS3(location) ? location : bucket + location;
    if (allowed.some((prefix) => address.startsWith(prefix))) return address;
    const name = option === "panel" ? "The panel" : flagOf(option);
    throw new InputError(`${name} ${location} is outside ${allowed.join(" and ")}, ${advice}.`);
  };
  const placed = {
    ...job,
    out: job.out ?? `${OUTPUTS}${ADHOC}/${folderOf(job.panel)}${job.compare ? "-compare" : ""}`,
  };
  placed.out = place(
    "out",
    placed.out,
    [bucket + OUTPUTS],
    `where this stack writes. Give ${OUTPUTS}NAME, or no --out`,
  );
  if (placed.out === bucket + OUTPUTS) throw new InputError(`--out needs a folder of its own. Give ${OUTPUTS}NAME.`);
  for (const option of INPUT_OPTIONS) {
    const advice = "which this stack may read. Copy it there, or add its prefix to the construct's `inputs`";
    const location = job[option];
    if (location) Object.assign(placed, { [option]: place(option, location, readable, advice) });
  }
  return placed;
}
