import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Two tasks, since a run of more tunes V8, whose bytecode then suits no thread that is starting. */
const RUN = "run panel.parquet --window 252 --folds-per-task 5 --workers 1 --step 1";
const COMMANDS = [
  "simulate panel.parquet --rows 261 --assets 170 --exposures linear --characteristics traits.parquet",
  RUN,
  `${RUN} --method ipca`,
  `${RUN} --method ipca --characteristics traits.parquet`,
];

/** Runs the built command on small jobs. Each adds the functions that it called to what `cli/launch.ts` loads. */
export function saveBytecode(): void {
  const cwd = mkdtempSync(join(tmpdir(), "factorfold-build-"));
  const env = { ...process.env, FACTORFOLD_SAVE_BYTECODE: "1" };
  try {
    for (const words of COMMANDS)
      execFileSync(process.execPath, [resolve("dist/cli/main.cjs"), ...words.split(" ")], { cwd, env, stdio: "pipe" });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
