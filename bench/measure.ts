import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { grid } from "../cli/print.ts";
import { tool } from "../scripts/conda.ts";

/** Every program runs in this folder, so files need no path. */
export const SCRATCH = mkdtempSync(join(tmpdir(), "factorfold-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

// With this set, Node spends 30 ms on certificates before it runs anything.
delete process.env.NODE_EXTRA_CA_CERTS;

export const here = (path: string): string => join(import.meta.dirname, path);

export interface Program {
  command: string[];
  /** Before each timing. Default: remove `out`, so that nothing is reused. */
  prepare?(): void;
}

export interface Timing {
  seconds: number;
  /** Of a Node program. */
  megabytes: number;
  stdout: string;
}

export const node = (...words: string[]): string[] => [process.execPath, "-r", here("report-memory.cjs"), ...words];
export const factorfold = (words: string): Program => ({
  command: node(here("../dist/cli/main.cjs"), ...words.split(" ")),
});
export const runOf = (words: string): Program => factorfold(`run ${words} --out out`);
export const remove = (name: string): void => rmSync(join(SCRATCH, name), { recursive: true, force: true });

/** One whole process. */
export function execute({ command: [program, ...words] }: Program): Timing {
  const start = performance.now();
  const { status, output } = spawnSync(program, words, {
    cwd: SCRATCH,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${words.join(" ")} failed.\n${output?.[2]}`);
  return { seconds, megabytes: Number(`${output[3]}`) / 2 ** 20, stdout: `${output[1]?.subarray(0, 2 ** 20)}` };
}

/** Saves a Parquet file again as pandas would, through pyarrow. */
export function resave(from: string, to: string, codec = "snappy"): void {
  const program = `import pyarrow.parquet as pq; pq.write_table(pq.read_table('${from}'), '${to}', compression='${codec}')`;
  execute({ command: [tool("python", "python"), "-c", program] });
}

/** Runs the programs in turn, again and again, and gives each one's median run. */
export function inTurn(programs: Program[], repeats = 5): Timing[] {
  const timings = programs.map((): Timing[] => []);
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [index, program] of programs.entries()) {
      (program.prepare ?? (() => remove("out")))();
      timings[index].push(execute(program));
    }
  }
  return timings.map((all) => all.sort((a, b) => a.seconds - b.seconds)[repeats >> 1]);
}

export const seconds = (timing: Timing): string => `${timing.seconds.toFixed(2)} s`;
export const memory = (timing: Timing): string => `${timing.megabytes.toFixed(0)} MB`;
export const ratio = (a: Timing, b: Timing): string => (a.seconds / b.seconds).toFixed(2);

export function show(title: string, heading: string[], rows: string[][]): void {
  console.log(`\n${title}\n${grid([heading, ...rows])}`);
}
