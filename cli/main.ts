#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { FactorfoldError, InputError } from "../shared/errors.ts";
import { VERSION } from "../shared/generated/versions.ts";
import { addBound } from "./bound.ts";
import { addCompare } from "./compare.ts";
import { addDemo } from "./demo.ts";
import { addExport } from "./export.ts";
import { addIc } from "./ic.ts";
import { Interrupted } from "./interrupt.ts";
import { addPlan } from "./plan.ts";
import { addPrune } from "./prune.ts";
import { addResume } from "./resume.ts";
import { addRun } from "./run.ts";
import { addSimulate } from "./simulate.ts";
import { addSplit } from "./split.ts";
import { addStatus } from "./status.ts";

const program = new Command("factorfold")
  .description(
    "Walk-forward latent factors for asset returns: which are real, what they are, and whether they predict.",
  )
  .version(VERSION)
  .addHelpText("after", "\nExample:\n  factorfold run prices.parquet --values prices")
  .exitOverride();

const commands = [addRun, addDemo, addPlan, addStatus, addResume, addExport, addCompare, addIc];
const tools = [addSimulate, addBound, addSplit, addPrune];
for (const add of [...commands, ...tools]) add(program);

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Interrupted) return 130;
  console.error(error instanceof FactorfoldError ? `error: ${error.message}` : error);
  return error instanceof InputError ? 2 : 1;
}

// A reader such as `head` may close the pipe once it has seen enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? 0 : exitCodeOf(error)),
);

program.parseAsync().catch((error) => {
  process.exitCode = exitCodeOf(error);
});
