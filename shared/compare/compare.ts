import { meanOf } from "../columns.ts";
import { InputError } from "../errors.ts";
import { loadInputs } from "../input/load-inputs.ts";
import type { Job, JobInput } from "../job/schema.ts";
import { withLocalExecutor } from "../local/run.ts";
import { type RunOptions, runRounds } from "../local/run-rounds.ts";
import { MODELS } from "../models/index.ts";
import type { Manifest } from "../output/manifest.ts";
import type { Account } from "../panel/account.ts";
import type { RowName } from "../panel/calendar.ts";
import { rowNameOf } from "../panel/calendar.ts";
import { readRows } from "../results/stored-result.ts";
import { openStore } from "../store/open-store.ts";
import type { Store } from "../store/store.ts";
import { isForMethod, parseJob } from "../workflow/parse-job.ts";

export interface CompareOptions extends Omit<JobInput, "method" | "factors" | "proximate"> {
  methods: JobInput["method"][];
  factors: number[];
  /** Sizes of the proximate factors. */
  proximate?: (string | number)[];
}

/** One factor set on one sample. Null is a figure that has no meaning for it. */
export interface ComparisonRow {
  /** Null for the reference set. */
  method: string | null;
  factorSet: "factors" | "proximate" | "reference";
  factors: number;
  /** The size, for a proximate set. */
  proximate: string | null;
  /** `in` is one fit on the whole panel, scored on itself; `out` is the walk forward. */
  sample: "in" | "out";
  /** For one period. */
  sharpe: number | null;
  rmsAlpha: number | null;
  idioVariance: number | null;
  annualSharpe: number | null;
  annualRmsAlpha: number | null;
  annualIdioVolatility: number | null;
  /** The mean generalized correlation of a proximate set with its factors, and the mean of their squares. */
  correlation: number | null;
  squared: number | null;
  /** No asset helps to fit itself. */
  leftOutRSquared: number | null;
  totalRSquared: number | null;
  predictiveRSquared: number | null;
  /** The mean number of components that a fold kept. */
  kept: number | null;
}

export interface Comparison {
  /** Each fit is a run of its own in a folder under this one. */
  out: string;
  account: Account;
  window: number | "all";
  /** What one period is. */
  rowName: RowName;
  rows: ComparisonRow[];
}

type Sample = ComparisonRow["sample"];

/** The jobs to run. Options reach the methods that have them, and must reach at least one. */
function listJobs({ methods, factors, proximate, ...shared }: CompareOptions): { job: Job; sample: Sample }[] {
  const out = shared.out ?? "factorfold-compare";
  return [...new Set(methods)].flatMap((method) => {
    const { fixedLoadings } = MODELS[parseJob({ panel: shared.panel, method }).method];
    const applies = (option: string): boolean =>
      isForMethod(option, method) || !methods.some((other) => isForMethod(option, other));
    // A comparison at K factors is of K factors: nothing is masked unless `noise` asks for it.
    const options = Object.entries({ ...(fixedLoadings && { noise: "none" }), ...shared }).filter(([option]) =>
      applies(option),
    );
    const sizes = proximate && applies("proximate") ? proximate : [undefined];
    const samples: Sample[] = shared.window === "all" ? ["in"] : fixedLoadings ? ["in", "out"] : ["out"];
    if (!fixedLoadings && samples[0] === "in")
      throw new InputError(`${method} is compared out of sample only. Leave out --window all.`);
    return factors.flatMap((count) =>
      sizes.flatMap((size) =>
        samples.map((sample) => ({
          sample,
          job: parseJob({
            ...Object.fromEntries(options),
            ...(sample === "in" && { window: "all" }),
            method,
            factors: count,
            proximate: size,
            tables: fixedLoadings ? ["pricing", "correlations", "r_squared"] : ["r_squared"],
            out: `${out}/${[method, count, size?.toString().replace("%", "pct"), sample].filter(Boolean).join("-")}`,
          }),
        })),
      ),
    );
  });
}

interface PricingRow {
  factor_set: ComparisonRow["factorSet"];
  sample: Sample;
  sharpe: number | null;
  rms_alpha: number | null;
  idio_variance: number | null;
  annual_sharpe: number | null;
  annual_rms_alpha: number | null;
  annual_idio_volatility: number | null;
}

async function rowsOfRun(
  store: Store,
  manifest: Manifest,
  job: Job,
  sample: Sample,
  references: number,
): Promise<ComparisonRow[]> {
  const { proximate, rSquared, components } = manifest.summary;
  const pricing = manifest.tables.pricing ? await readRows<PricingRow>(store, manifest, "pricing") : [];
  const sets: ComparisonRow["factorSet"][] = manifest.tables.pricing ? ["factors", "proximate"] : ["factors"];
  if (pricing.some((row) => row.factor_set === "reference")) sets.push("reference");
  return sets.map((factorSet) => {
    const priced = pricing.find((row) => row.factor_set === factorSet && row.sample === sample);
    const only = <T>(set: string, value: T | undefined): T | null => (set === factorSet ? (value ?? null) : null);
    return {
      method: factorSet === "reference" ? null : job.method,
      factorSet,
      factors: only("reference", references) ?? job.factors,
      proximate: only("proximate", job.proximateTarget ? `target ${job.proximateTarget}` : `${job.proximate}`),
      sample,
      sharpe: priced?.sharpe ?? null,
      rmsAlpha: priced?.rms_alpha ?? null,
      idioVariance: priced?.idio_variance ?? null,
      annualSharpe: priced?.annual_sharpe ?? null,
      annualRmsAlpha: priced?.annual_rms_alpha ?? null,
      annualIdioVolatility: priced?.annual_idio_volatility ?? null,
      correlation: only("proximate", proximate?.correlation),
      squared: only("proximate", proximate?.squared),
      leftOutRSquared: only("factors", rSquared?.totalLeftOut),
      totalRSquared: only("factors", rSquared?.total),
      predictiveRSquared: only("factors", rSquared?.predictive),
      kept: only("factors", job.factors * meanOf(components.map(({ kept }) => kept))),
    };
  });
}

/** Runs every method at every number of factors, in and out of sample, on inputs that are read once. */
export async function compare(options: CompareOptions, { signal, onProgress }: RunOptions = {}): Promise<Comparison> {
  const jobs = listJobs(options);
  const inputs = await loadInputs(Object.assign({}, ...jobs.map(({ job }) => job)));
  const rows = new Map<string, ComparisonRow>();
  await withLocalExecutor(options.workers, signal, async ({ size, prepare, run }) => {
    for (const [index, { job, sample }] of jobs.entries()) {
      onProgress?.({ stage: "fit", done: index, total: jobs.length, reused: 0 });
      const store = await openStore(job.out);
      const { manifest } = await runRounds(store, job, { size, prepare, run }, { signal }, inputs);
      for (const row of await rowsOfRun(store, manifest, job, sample, inputs.reference?.names.length ?? 0)) {
        const key = JSON.stringify([row.method, row.factorSet, row.factors, row.proximate, sample]);
        if (!rows.has(key)) rows.set(key, row);
      }
    }
  });
  const ordered = [...rows.values()].sort((a, b) => Number(a.method === null) - Number(b.method === null));
  return {
    out: options.out ?? "factorfold-compare",
    account: inputs.account,
    window: jobs.at(-1)?.job.window ?? "all",
    rowName: rowNameOf(inputs.panel.times),
    rows: ordered,
  };
}
