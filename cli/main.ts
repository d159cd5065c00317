import { Command, CommanderError } from "commander";
import { FactorfoldError, InputError } from "../shared/errors.js";
import { VERSION } from "../shared/generated/versions.js";
import { addBound } from "./bound.js";
import { addCompare } from "./compare.js";
import { addDemo } from "./demo.js";
import { addExport } from "./export.js";
import { addIc } from "./ic.js";
import { Interrupted } from "./interrupt.js";
import { addPlan } from "./plan.js";
import { addPrune } from "./prune.js";
import { addResume } from "./resume.js";
import { addRun } from "./run.js";
import { addSimulate } from "./simulate.js";
import { addSplit } from "./split.js";
import { addStatus } from "./status.js";

const program = new Command("factorfold")
  .description(
    "Walk-forward latent factors for asset returns: which are real, what they are, and whether they predict.",
  )
  .version(VERSION)
  .addHelpText("after", "\nExample:\n  factorfold run prices.parquet --values prices")
  .hook("preAction", async () => {
    const { allowRelaxedSimd, compileKernels } = await import("../shared/linalg/compile-kernels.js");
    compileKernels();
    // While a flag is off its default, Node compiles its own modules from source, and each thread starts slowly.
    allowRelaxedSimd(false);
  })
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
