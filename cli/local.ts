import type { RunOptions } from "../shared/local/run-rounds.ts";
import { interruptible } from "./interrupt.ts";
import { withProgress } from "./progress.ts";

/** Runs work that fits folds on this machine, with progress and Ctrl-C. */
export function onThisMachine<T>(work: (options: RunOptions) => Promise<T>): Promise<T> {
  return interruptible("Finished tasks are stored: run the same command again to go on from them.", (signal) =>
    withProgress((onProgress) => work({ signal, onProgress })),
  );
}
