import { cpSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { tool } from "../scripts/conda.ts";
import { parseJob } from "../shared/workflow/parse-job.ts";
import {
  execute,
  factorfold,
  here,
  inTurn,
  memory,
  type Program,
  ratio,
  remove,
  runOf,
  SCRATCH,
  seconds,
  show,
} from "./measure.ts";

const peer = (words: string): Program => ({
  command: [tool("python", "python"), here("peers.py"), ...words.split(" ")],
});

const SCORES = "--tables factors";

/** Returns the file's name. */
function panelOf(rows: number, assets: number): string {
  execute(peer(`panel ${rows}x${assets}.parquet ${rows} ${assets}`));
  return `${rows}x${assets}.parquet`;
}

/** Beside the two Python programs, each with a process for every core. */
export function peers(): void {
  const rows = [panelOf(5040, 100), panelOf(2520, 500), panelOf(1008, 3000)].map((panel) => {
    const pythons = ["expert", "recipe"].map((kind) =>
      peer(`${kind} ${panel} scores.parquet ${availableParallelism()}`),
    );
    const [factors, all, expert, recipe] = inTurn([runOf(`${panel} ${SCORES} --noise mp`), runOf(panel), ...pythons]);
    return [
      ...[panel, seconds(expert), seconds(recipe)],
      ...[seconds(factors), ratio(expert, factors), ratio(recipe, factors)],
      ...[seconds(all), ratio(recipe, all), memory(all)],
    ];
  });
  show(
    "Peers",
    ["Panel", "Expert", "Recipe", "Factors", "x expert", "x recipe", "Everything", "x recipe", "Peak"],
    rows,
  );
  const [many, expert] = inTurn([
    runOf(`2520x500.parquet ${SCORES} --noise none --factors 20`),
    peer(`expert 2520x500.parquet scores.parquet ${availableParallelism()} 20`),
  ]);
  show("20 factors", ["Expert", "Factors", "x expert"], [[seconds(expert), seconds(many), ratio(expert, many)]]);
}

/** factorfold against itself. */
export function overheads(): void {
  const market = "--rows 2520 --assets 500 --factors 12";
  execute(factorfold(`simulate clean.parquet ${market}`));
  execute(factorfold(`simulate ragged.parquet ${market} --gaps 0.02 --churn 0.1`));
  const [usual, large, long] = [panelOf(2520, 500), panelOf(1008, 3000), panelOf(5040, 500)];
  const untraded = parseJob({ panel: "any" }).tables.filter((name) => !/^backtest|^positions/.test(name));
  execute(factorfold(`run ${long} --to 2019-04-25 --out yesterday`));
  const restore = (): void => {
    remove("out");
    cpSync(join(SCRATCH, "yesterday"), join(SCRATCH, "out"), { recursive: true });
  };
  const pairs: [string, Program, Program][] = [
    [
      "Gaps and churn, clean: factors",
      runOf("ragged.parquet --tables factors"),
      runOf("clean.parquet --tables factors"),
    ],
    ["Gaps and churn, clean: everything", runOf("ragged.parquet"), runOf("clean.parquet")],
    ["One worker, two", runOf(`${large} --tables factors --workers 1`), runOf(`${large} --tables factors --workers 2`)],
    ["One more row, from scratch", { ...runOf(long), prepare: restore }, runOf(long)],
    ["With the report, without", runOf("clean.parquet"), runOf("clean.parquet --no-report")],
    ["With the backtest, without", runOf("clean.parquet --no-report"), runOf(`clean.parquet --tables ${untraded}`)],
    ["The robust mask, the plain", runOf(`${usual} --tables factors`), runOf(`${usual} --tables factors --noise mp`)],
    ["--help, Node alone", factorfold("--help"), { command: [process.execPath, "-e", "0"] }],
  ];
  const rows = pairs.map(([name, ...programs]) => {
    const [first, second] = inTurn(programs);
    return [name, seconds(first), seconds(second), ratio(first, second)];
  });
  show("Overheads", ["Pair", "First", "Second", "Ratio"], rows);
}
