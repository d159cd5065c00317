// The jobs of a comparison. Those that differ only in their numbers of factors or of proximate assets share one fit.

import { measureOf } from "../compare/measure.ts";
import { InputError } from "../errors.ts";
import { COMPARED_OPTIONS, flagOf, type Job, type JobInput, type OptionName } from "../job/schema.ts";
import { MODELS } from "../models/index.ts";
import { strategiesOf } from "../models/strategies.ts";
import { isForMethod, parseOneJob } from "./parse-options.ts";

export const MAX_JOBS = 200;
export const COMPARISON_TABLES = ["comparison", "selection", "choices"];

const OUTPUT_OPTIONS: OptionName[] = [
  "tables",
  "report",
  "groups",
  "horizons",
  "riskFactors",
  "riskHalfLife",
  "riskCorrelationHalfLife",
];

/** Every combination of the listed values that a method has a meaning for. */
function combinations({ compare = {}, ...shared }: JobInput): JobInput[] {
  const methods = compare.method ?? (shared.method ? [shared.method] : (["pca", "rp-pca"] as const));
  // An option reaches the methods that have it. If none does, it reaches all, which refuse it.
  const applies = (option: string, method: string): boolean =>
    isForMethod(option, method) || !methods.some((other) => isForMethod(option, other));
  const jobs: JobInput[] = [];
  for (const method of new Set(methods)) {
    // A comparison at K factors is of K factors: nothing is masked unless `noise` asks for it.
    const options = Object.entries({ ...(MODELS[method].fixedLoadings && { noise: "none" }), ...shared, method });
    let own = [Object.fromEntries(options.filter(([option]) => applies(option, method))) as unknown as JobInput];
    for (const option of COMPARED_OPTIONS.filter(
      (name) => name !== "method" && compare[name] && applies(name, method),
    )) {
      const values = [...new Set<unknown>(compare[option])];
      if (jobs.length + own.length * values.length > MAX_JOBS)
        throw new InputError(
          `The comparison has over ${MAX_JOBS} jobs, which is the limit. Give ${flagOf(option)} or another list fewer values.`,
        );
      own = own.flatMap((job) => values.map((value) => ({ ...job, [option]: value })));
    }
    jobs.push(...own);
  }
  return jobs;
}

/** Out of sample and, if it has fixed loadings, in sample. */
function samplesOf(input: JobInput, grid: Job): Job[] {
  const { fixedLoadings } = MODELS[input.method ?? "pca"];
  if (!fixedLoadings && input.window === "all")
    throw new InputError(`${input.method} is compared out of sample only. Leave out --window all.`);
  const measure = measureOf(grid);
  const isPriced = fixedLoadings && input.values !== "levels";
  const [refusal] = [
    measure.kind !== "left-out" && input.values === "levels" && "--values levels gives none",
    measure.kind === "sharpe" && !fixedLoadings && `--method ${input.method} has no pricing`,
  ].filter(Boolean);
  if (refusal)
    throw new InputError(`--by ${grid.compare?.by} needs returns to be priced, and ${refusal}. Use --by left-out.`);
  const parsed = (changes: Partial<JobInput>, traded: string[]): Job => ({
    ...parseOneJob({ ...input, ...changes }),
    compare: grid.compare,
    signalColumns: grid.signalColumns,
    report: false,
    tables: ["r_squared", ...(fixedLoadings ? ["correlations"] : []), ...(isPriced ? ["pricing"] : []), ...traded],
  });
  const isTraded = measure.kind === "strategy";
  return [
    ...(fixedLoadings
      ? [parsed({ window: "all", step: undefined, expanding: undefined, firstFold: undefined }, [])]
      : []),
    ...(input.window === "all"
      ? []
      : [parsed({ horizons: isTraded ? [measure.horizon] : [1] }, isTraded ? ["backtest"] : [])]),
  ];
}

/** For each fit, the jobs that it serves, in the order of the lists. */
export function fitsOf(grid: Job): Job[][] {
  const { asked = grid } = grid;
  const unused = OUTPUT_OPTIONS.find((option) => asked[option] !== undefined);
  if (unused) throw new InputError(`${flagOf(unused)} has no meaning in a comparison. Leave it out.`);
  const jobs = combinations(asked).flatMap((input) => samplesOf(input, grid));
  const fits = Map.groupBy(new Map(jobs.map((job) => [JSON.stringify(job), job])).values(), (job) =>
    JSON.stringify([job.method, job.window, job.gamma, job.scale, MODELS[job.method].fixedLoadings || job.factors]),
  );
  return [...fits.values()];
}

/** Once the user's signals are known. */
export function checkMeasure(job: Job): void {
  const measure = measureOf(job);
  if (measure.kind !== "strategy" || strategiesOf(job).includes(measure.strategy)) return;
  throw new InputError(
    `--by ${job.compare?.by} is no measure of ${job.method} with ${job.factors} factors. Give left-out, sharpe, or one of ` +
      `${strategiesOf(job).join(", ")}, with a horizon such as reversal:5.`,
  );
}
