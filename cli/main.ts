import { Command, CommanderError } from "commander";
import { FactorfoldError, InputError, messageOf } from "../shared/errors.ts";
import { VERSION } from "../shared/generated/versions.ts";
import { codeOf, explained } from "../shared/store/system-errors.ts";
import { addBound } from "./bound.ts";
import { addCompare } from "./compare.ts";
import { addDemo } from "./demo.ts";
import { addDiff } from "./diff.ts";
import { addExport } from "./export.ts";
import { addIc } from "./ic.ts";
import { Interrupted } from "./interrupt.ts";
import { addPlan } from "./plan.ts";
import { addPrune } from "./prune.ts";
import { addRisk } from "./risk.ts";
import { addRun } from "./run.ts";
import { addRuns } from "./runs.ts";
import { addSimulate } from "./simulate.ts";
import { addSplit } from "./split.ts";
import { addStability } from "./stability.ts";
import { addStatusAndResume } from "./status.ts";

const program = new Command("factorfold")
  .description(
    "Walk-forward latent factors for asset returns: which are real, what they are, and whether they predict.",
  )
  .version(VERSION)
  .addHelpText("after", "\nExample:\n  factorfold run prices.parquet --values prices")
  .exitOverride();

const commands = [
  addRun,
  addDemo,
  addPlan,
  addStatusAndResume,
  addRuns,
  addDiff,
  addExport,
  addCompare,
  addIc,
  addRisk,
];
const tools = [addSimulate, addBound, addStability, addSplit, addPrune];
for (const add of [...commands, ...tools]) add(program);

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Interrupted) return 130;
  if (codeOf(error) === "EPIPE") return 0;
  const known = explained(error, "write the output");
  const advice = "This is a fault of factorfold. Run again with FACTORFOLD_DEBUG=1 for the details to report.";
  console.error("error:", known instanceof FactorfoldError ? known.message : `${messageOf(error)}\n${advice}`);
  if (process.env.FACTORFOLD_DEBUG) console.error(error);
  return known instanceof InputError ? 2 : 1;
}

// A reader such as `head` may close the pipe once it has seen enough. One that ignores the progress must not stop a run.
process.stdout.on("error", (error) => process.exit(exitCodeOf(error)));
process.stderr.on("error", () => {});

program.parseAsync().catch((error) => {
  process.exitCode = exitCodeOf(error);
});
