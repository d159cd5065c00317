import type { Command } from "commander";
import { COMPARED_OPTIONS, type JobInput, type OptionName } from "../shared/job/schema.ts";
import { counts, list } from "./flag-parsers.ts";
import { addJobFlags, jobFromFlags } from "./job-flags.ts";

const values = (text: string): (string | number)[] =>
  list(text).map((item) => (item && Number.isFinite(Number(item)) ? Number(item) : item));

/** The flags of a job, with lists for those that a comparison may vary. */
export function addCompareFlags(command: Command, except: OptionName[] = []): Command {
  command
    .optionsGroup("Lists to compare:")
    .option("--methods <list>", "Such as pca,rp-pca,ipca (default: pca,rp-pca)", list)
    .option("--factors <list>", "Counts or ranges, such as 3-7 (default: 5)", counts)
    .option("--window <list>", "Such as 252,504 (default: 504)", values)
    .option("--gamma <list>", "Such as 0,10,100 (default: 10)", values)
    .option("--scale <list>", "correlation, covariance or both (default: correlation)", list)
    .option("--proximate <list>", "Sizes of the proximate factors, such as 1,2,4,8 or 5% (default: 10%)", values)
    .option(
      "--by <measure>",
      "What to choose by: left-out (R-squared, the default), sharpe (of pricing), or a strategy's net Sharpe ratio, such as reversal:5",
    )
    .optionsGroup("Options:");
  return addJobFlags(command, [...except, "factors", "window", "gamma", "scale", "proximate"]);
}

/** Not yet checked. It is a comparison if `flags.compare` says so, or if there is a list to compare. */
export function comparisonFromFlags(
  panel: string | undefined,
  { compare: isAsked, methods, by, ...flags }: Record<string, unknown>,
): JobInput {
  const job: Record<string, unknown> = { ...jobFromFlags(panel, flags), ...(methods ? { method: methods } : {}) };
  const lists = COMPARED_OPTIONS.flatMap((option) =>
    job[option] === undefined ? [] : [[option, [job[option]].flat()] as const],
  );
  if (!(isAsked || methods || by || job.compare || lists.some(([, items]) => items.length > 1)))
    return { ...job, ...Object.fromEntries(lists.map(([option, [item]]) => [option, item])) } as JobInput;
  for (const [option] of lists) delete job[option];
  return {
    ...job,
    compare: { ...(job.compare as object), ...Object.fromEntries(lists), ...(by ? { by } : {}) },
  } as JobInput;
}
