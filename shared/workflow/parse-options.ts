import { InputError } from "../errors.ts";
import { flagOf, type Job, type JobInput, jobSchema, type OptionName } from "../job/schema.ts";
import { suggest } from "../job/suggest.ts";
import { MODELS } from "../models/index.ts";
import { TABLES } from "../tables/index.ts";

/** Options that mean nothing without another. */
const REQUIRES: Partial<Record<OptionName, OptionName>> = {
  riskFreeUnit: "riskFree",
  sizeFloor: "caps",
  breakpointAssets: "sizeFloor",
  characteristicsLag: "characteristics",
  signalsLag: "signals",
};

/** Both spellings, since the job may have come from flags or from JSON. */
const nameOf = (option: string): string => (/[A-Z]/.test(option) ? `${flagOf(option)} (${option})` : flagOf(option));

const methodsUsing = (option: string): string[] =>
  Object.entries(MODELS).flatMap(([method, model]) => (model.options.includes(option as OptionName) ? [method] : []));

/** An option that no method claims is for all of them. */
export function isForMethod(option: string, method = "pca"): boolean {
  const methods = methodsUsing(option);
  return methods.length === 0 || methods.includes(method);
}

/** Why the option cannot be given in this job, if it cannot. */
function objection(option: OptionName, job: Job): string | undefined {
  // With only one of the two files, either lag can only mean that one.
  if (option === "characteristicsLag" && job.signals && !job.characteristics && job.signalsLag === undefined) return;
  if (!isForMethod(option, job.method)) {
    return `has no meaning for --method ${job.method}. Leave it out, or use --method ${methodsUsing(option).join(" or ")}`;
  }
  const required = option === "weighting" && job.weighting !== "equal" ? "caps" : REQUIRES[option];
  if (required && job[required] === undefined) return `needs ${nameOf(required)}. Give that too, or leave it out`;
  if (option === "riskFree" && job.values === "levels")
    return "cannot be taken from --values levels, whose changes are not returns. Leave it out";
  if (option === "method" && job.values === "levels" && !MODELS[job.method].fixedLoadings && !job.characteristics)
    return `${job.method} makes its characteristics from returns, which --values levels lacks. Give --characteristics`;
  if (job.window === "all" && ((option === "expanding" && job.expanding) || option === "firstFold"))
    return "needs many folds, and --window all makes one. Give --window a number of rows";
  if (option === "proximate" && job.proximateTarget !== undefined) {
    return `and ${nameOf("proximateTarget")} both set the size of the proximate factors. Give one of them`;
  }
  return undefined;
}

export function checkShape(input: unknown): ReturnType<typeof jobSchema.parse> {
  const parsed = jobSchema.safeParse(input, { jitless: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => {
    if (issue.code === "unrecognized_keys") {
      return issue.keys
        .map((key) => `There is no option "${key}".${suggest(key, Object.keys(jobSchema.shape))}`)
        .join("\n");
    }
    if (issue.path.length === 0) return 'A job is an object of options, such as {"panel": "returns.parquet"}.';
    // The lists of a comparison are named as their flags are.
    const { compare } = input as JobInput;
    const isListed = issue.path[0] === "compare" && issue.path.length > 1;
    if (isListed) issue.path.shift();
    const option = String(issue.path[0]);
    const given = ((isListed ? compare : input) as Record<string, unknown>)[option];
    if (given === undefined) return `The job names no ${option}. Give ${issue.message}.`;
    const subject = issue.path.length > 1 ? `Each item of ${nameOf(option)}` : nameOf(option);
    return `${option === "panel" ? "The panel" : subject} must be ${issue.message}, not ${JSON.stringify(given)}.`;
  });
  throw new InputError([...new Set(problems)].join("\n"));
}

/** A list with a `+` in it adds to the default tables. */
const addsToDefault = (tables?: string[]): boolean => tables?.some((name) => name.startsWith("+")) ?? true;

function chooseTables(given: string[] | undefined, job: Job): string[] {
  const asked = given?.map((name) => name.replace(/^\+/, ""));
  const names = [...TABLES.map((table) => table.name), "report"];
  for (const name of asked ?? []) {
    if (!names.includes(name)) {
      throw new InputError(
        `--tables names "${name}", which is no table.${suggest(name, names)} There are ${names.join(", ")}.`,
      );
    }
    const reason = TABLES.find((table) => table.name === name)?.unavailable?.(job);
    if (reason) throw new InputError(`--tables names ${name}, but ${reason}.`);
  }
  const chosen = TABLES.filter(
    (table) =>
      asked?.some((name) => name === table.name || name === table.comesWith) ||
      (addsToDefault(given) && !(table.onRequest || table.unavailable?.(job))),
  );
  return chosen.map((table) => table.name);
}

/** Of a job that is no comparison. */
export function parseOneJob(input: unknown): Job {
  const options = checkShape(input);
  const model = MODELS[options.method];
  const listsReport = options.tables?.some((name) => /^\+?report$/.test(name));
  const job: Job = {
    ...options,
    step: options.step ?? (options.window === "all" ? 1 : model.defaultStep(options.window)),
    noise: options.noise ?? model.defaultNoise,
    weighting: options.weighting ?? (options.caps ? "cap" : "equal"),
    horizons: [...new Set(options.horizons)].sort((a, b) => a - b),
    report: options.report ?? (listsReport || addsToDefault(options.tables)),
    tables: [],
  };
  for (const [option, value] of Object.entries(input as JobInput)) {
    const reason = value === undefined ? undefined : objection(option as OptionName, job);
    if (reason) throw new InputError(`${nameOf(option)} ${reason}.`);
  }
  if (listsReport && !job.report)
    throw new InputError("--tables lists report, and --no-report skips it. Give one of them.");
  for (const [label, from, to] of [
    ["--from and --to", job.from, job.to],
    ["--recompute", ...(job.recompute?.split("..") ?? [])],
  ]) {
    if (from && to && from > to)
      throw new InputError(`The dates of ${label} are in the wrong order: ${from} is after ${to}.`);
  }
  const tables = chooseTables(options.tables, job);
  const idle = Object.keys(options).find(
    (option) => /^risk(Factors|.*HalfLife)$/.test(option) && options[option as OptionName],
  );
  if (idle && !tables.some((table) => table.startsWith("risk")))
    throw new InputError(`${nameOf(idle)} is for the risk model. Add --tables +risk, or leave it out.`);
  return { ...job, tables };
}

/** The options that have a meaning in this job. Given as a job again, they are the same job. */
export function optionsOf({ signalColumns: _, asked, ...job }: Job): JobInput {
  if (asked) return { ...asked, out: job.out };
  const entries = Object.entries({ ...job, tables: job.report ? [...job.tables, "report"] : job.tables });
  const meaningful = entries.filter(([option, value]) => value !== undefined && !objection(option as OptionName, job));
  return Object.fromEntries(meaningful) as JobInput;
}
