import type { Command } from "commander";
import { addCloudFlags, type CloudFlags, showCloudRun } from "./cloud.ts";

export function addStatus(program: Command): void {
  addCloudFlags(program.command("status"))
    .description("Follow a cloud run, and print its summary or why it failed")
    .argument("[execution]", "The run's name in Step Functions (default: the last one started)")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold status --no-wait")
    .action((execution: string | undefined, flags: CloudFlags) =>
      showCloudRun(flags, async (options) => {
        const [{ findStack, lastExecution }, { follow }] = await Promise.all([
          import("../shared/cloud/stack.ts"),
          import("../shared/cloud/execution.ts"),
        ]);
        const stack = await findStack(flags.stack);
        return follow(stack, execution ?? (await lastExecution(stack)), options);
      }),
    );
}
