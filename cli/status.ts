import type { Command } from "commander";
import { addCloudFlags, type CloudFlags, showCloudRun } from "./cloud.ts";

/** `status` and `resume` both follow a run. `resume` first sets it going again. */
function addFollowing(program: Command, name: "status" | "resume", description: string, example: string): void {
  addCloudFlags(program.command(name))
    .description(description)
    .argument("[execution]", "The run's name in Step Functions (default: the last one started)")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", `\nExample:\n  factorfold ${example}`)
    .action((named: string | undefined, flags: CloudFlags) =>
      showCloudRun(flags, async (options) => {
        const { findStack, lastExecution } = await import("../shared/cloud/stack.ts");
        const { follow, resume } = await import("../shared/cloud/execution.ts");
        const stack = await findStack(flags.stack);
        const execution = named ?? (await lastExecution(stack));
        return follow(stack, name === "resume" ? await resume(stack, execution) : execution, options);
      }),
    );
}

export function addStatusAndResume(program: Command): void {
  addFollowing(program, "status", "Follow a cloud run, and print its summary or why it failed", "status --no-wait");
  addFollowing(
    program,
    "resume",
    "Go on with a cloud run that failed, without fitting its finished tasks again",
    "resume",
  );
}
