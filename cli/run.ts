import type { Command } from "commander";
import { InputError } from "../shared/errors.ts";
import type { JobInput } from "../shared/job/schema.ts";
import type { RunResult } from "../shared/output/manifest.ts";
import { addCloudFlags, type CloudFlags, showCloudRun } from "./cloud.ts";
import { addJobFlags, jobFromFlags } from "./job-flags.ts";
import { onThisMachine } from "./local.ts";

export async function runHere(job: JobInput): Promise<RunResult> {
  const { runLocally } = await import("../shared/local/run.ts");
  return onThisMachine((options) => runLocally(job, options));
}

/** With `--cloud`, runs the job there and shows it. Returns whether it did. */
export async function runOnStack(job: JobInput, flags: CloudFlags, command: Command): Promise<boolean> {
  if (flags.cloud) {
    const { runInCloud } = await import("../shared/cloud/run-in-cloud.ts");
    await showCloudRun(flags, (options) => runInCloud(job, { ...options, stack: flags.stack }));
  } else if (!flags.wait || command.getOptionValueSource("stack") === "cli") {
    throw new InputError("--stack and --no-wait need --cloud. Give that too, or leave them out.");
  }
  return Boolean(flags.cloud);
}

export function addRun(program: Command): void {
  const command = addJobFlags(program.command("run")).option(
    "--cloud",
    "Run on the deployed stack, not on this machine",
  );
  addCloudFlags(command)
    .description("Fit every walk-forward fold of a panel, and write the tables and the report")
    .addHelpText("after", "\nExample:\n  factorfold run prices.parquet --values prices --window 252 --factors 8")
    .action(async (panel: string | undefined, flags: CloudFlags) => {
      const job = jobFromFlags(panel, flags);
      if (await runOnStack(job, flags, command)) return;
      const result = await runHere(job);
      const { printRun } = await import("./print-run.ts");
      await printRun(result, flags.json);
    });
}
