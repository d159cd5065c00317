import type { Command } from "commander";
import type { CloudRun, FollowOptions } from "../shared/cloud/execution.ts";
import { interruptible } from "./interrupt.ts";
import { printJson } from "./print.ts";
import { withProgress } from "./progress.ts";

export type CloudFlags = { stack: string; wait: boolean; cloud?: boolean; json?: boolean };

export function addCloudFlags(command: Command): Command {
  return command
    .option("--stack <name>", "The deployed stack", "Factorfold")
    .option("--no-wait", "Return at once, without following the run to its end");
}

/** Follows a cloud run with progress and Ctrl-C, and prints its summary or, if it is still running, where it is. */
export async function showCloudRun(
  { stack, wait, json }: CloudFlags,
  follow: (options: FollowOptions) => Promise<CloudRun>,
): Promise<void> {
  const { execution, progress, result } = await interruptible(
    `A run that has started goes on in the cloud. To follow it: factorfold status --stack ${stack}`,
    (signal) => withProgress((onProgress) => follow({ wait, signal, onProgress })),
  );
  if (result) return (await import("./print-run.ts")).printRun(result, json);
  if (json) return printJson({ execution, status: "running", progress });
  const count = progress?.stage === "fit" ? `, with ${progress.done} of ${progress.total} tasks done` : "";
  console.log(`The run is under way${count}. To follow it: factorfold status ${execution} --stack ${stack}`);
}
