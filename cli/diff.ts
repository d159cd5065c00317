import type { Command } from "commander";
import { InputError } from "../shared/errors.ts";
import type { ListedRun } from "../shared/results/run-list.ts";

function runNamed(name: string, runs: ListedRun[], out: string): ListedRun {
  const found = runs.filter(({ manifest: { runId } }) => runId.startsWith(name) || runId.endsWith(`-${name}`));
  if (found.length === 1) return found[0];
  throw new InputError(
    `${out} has ${found.length > 1 ? "several runs" : "no run"} "${name}". \`factorfold runs ${out}\` lists their ids.`,
  );
}

/** A run that is not named is the newest, or the one before that: of the same job, if there is one. */
function choose(runs: ListedRun[], out: string, earlier?: string, later?: string): [ListedRun, ListedRun] {
  const after = later ? runNamed(later, runs, out) : runs[runs.length - 1];
  const others = runs.filter((run) => run !== after);
  const before = earlier
    ? runNamed(earlier, runs, out)
    : (others.findLast(({ job }) => job === after.job) ?? others.at(-1));
  if (before) return [before, after];
  throw new InputError(`${out} has only one run, so there is nothing to compare. Run the job again first.`);
}

export function addDiff(program: Command): void {
  program
    .command("diff")
    .description("Show which inputs, options and past figures changed from one run to another")
    .argument("[out]", "The --out of the runs", "factorfold-out")
    .argument("[earlier]", "A run's id, or its start or end (default: the one before the later, of the same job)")
    .argument("[later]", "Another (default: the newest)")
    .option("--tables <list>", "The tables to compare (default: the dated ones without a row for each asset)")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold diff s3://bucket/results/nightly")
    .action(
      async (
        out: string,
        earlier: string | undefined,
        later: string | undefined,
        flags: { tables?: string; json?: boolean },
      ) => {
        const { openStore } = await import("../shared/store/open-store.ts");
        const { listRuns } = await import("../shared/results/run-list.ts");
        const { diffRuns } = await import("../shared/results/run-diff.ts");
        const { printDiff } = await import("./print-diff.ts");
        const store = await openStore(out);
        const [before, after] = choose(await listRuns(store), out, earlier, later);
        printDiff(await diffRuns(store, [before.manifest, after.manifest], flags.tables?.split(",")), flags.json);
      },
    );
}
