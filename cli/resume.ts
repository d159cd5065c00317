import type { Command } from "commander";
import { addCloudFlags, type CloudFlags, showCloudRun } from "./cloud.ts";

export function addResume(program: Command): void {
  addCloudFlags(program.command("resume"))
    .description("Go on with a cloud run that failed, without fitting its finished tasks again")
    .argument("[execution]", "The run's name in Step Functions (default: the last one started)")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold resume")
    .action((execution: string | undefined, flags: CloudFlags) =>
      showCloudRun(flags, async (options) => {
        const [{ findStack, lastExecution }, { follow, resume }] = await Promise.all([
          import("../shared/cloud/stack.ts"),
          import("../shared/cloud/execution.ts"),
        ]);
        const stack = await findStack(flags.stack);
        return follow(stack, await resume(stack, execution ?? (await lastExecution(stack))), options);
      }),
    );
}
