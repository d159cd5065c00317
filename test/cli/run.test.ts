import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openStore } from "../../shared/store/open-store.ts";
import { factorfold, MAIN, ROOT } from "../support/cli.ts";
import { bitsOf, csvOf, expectSameTables, market, scratchFolder, tablesOf } from "../support/runs.ts";

const folder = scratchFolder();
const here = (words) => factorfold(words, folder);
writeFileSync(join(folder, "panel.csv"), csvOf(market({ rows: 300, assets: 25, gaps: 0.01 })));

test("the number of workers changes no bit", async () => {
  const runs = await Promise.all(
    [1, 3].map((workers) =>
      here(`run panel.csv --window 60 --folds-per-task 40 --workers ${workers} --out w${workers} --json`),
    ),
  );
  const { tables, tasks } = JSON.parse(runs[0].stdout);
  expect(tasks).toEqual({ total: 7, computed: 7, reused: 0 });
  for (const name of Object.keys(tables)) {
    const [one, three] = ["w1", "w3"].map((out) => readFileSync(join(folder, out, "latest", name, "data.parquet")));
    expect(bitsOf(one) === bitsOf(three), name).toBe(true);
  }
});

test("results go to standard output and progress to standard error; flags override a job file", async () => {
  writeFileSync(
    join(folder, "job.json"),
    JSON.stringify({ $schema: "x", panel: "panel.csv", window: 100, factors: 4, out: "configured" }),
  );
  const { code, stdout, stderr } = await here("run --config job.json --factors 3 --no-report");
  expect(code).toBe(0);
  expect(stderr).toMatch(/^Reading the inputs\nFitting: 0 of 1 tasks\n/);
  expect(stdout).toMatch(
    /300 days by 25 assets.*refitted every day on the last 100 days.*\n2 +100% +100% +100%.*\n3 +0% .*configured\/latest\//s,
  );
  expect(stdout).not.toMatch(/\n4 |report\.html/);
});

test.each([
  ["run panel.csv --windw 5", /Did you mean --window\?/],
  ["run panel.csv --factors many", /--factors must be a whole number.*"many"/],
  ["run nowhere.csv", /nowhere\.csv/],
  ["run", /names no panel/],
  ["run panel.csv --window 60 --out panel.csv", /is a file/],
  ["run panel.csv --config panel.csv", /cannot be read as JSON/],
  ["rnu panel.csv", /Did you mean run\?/],
  ["export nowhere factors", /holds no factorfold result/],
  ["simulate panel.csv", /exists.*--force/],
  ["simulate panel.xlsx", /\.parquet, \.arrow or \.csv/],
  ["bound --threshold 1.5", /under 1/],
  ["compare panel.csv --methods pca --gamma 3", /--gamma has no meaning/],
])("`%s` exits 2 with a message and no stack", async (words, message) => {
  const { code, stdout, stderr } = await here(words);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n +at /);
});

test("every command's help has an example", async () => {
  const commands = [
    ...(await here("--help")).stdout.split("Commands:")[1].matchAll(/^ {2}(?!help|factorfold)(\w+)/gm),
  ].map((match) => match[1]);
  expect(commands.length).toBeGreaterThan(7);
  for (const command of commands)
    expect((await here(`${command} --help`)).stdout).toMatch(new RegExp(`Examples?:\n +factorfold ${command}`));
});

test("Ctrl-C stops the run and says how to go on", async () => {
  const words = "run panel.csv --window 60 --folds-per-task 1 --out stopped --json";
  const child = spawn(process.execPath, [MAIN, ...words.split(" ")], { cwd: folder });
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
    if (/Fitting: [1-9]/.test(stderr) && !child.killed) child.kill("SIGINT");
  });
  expect((await once(child, "close"))[0]).toBe(130);
  expect(stderr).toMatch(/Stopped\..*run the same command again/);
  const { tasks } = JSON.parse((await here(words)).stdout);
  expect(Math.min(tasks.reused, tasks.computed)).toBeGreaterThan(0);
});

test("the demo recovers its planted factors", async () => {
  const { summary, recovery } = JSON.parse((await here("demo --json")).stdout);
  expect(summary.passing.robustBound).toBe(recovery.planted);
  expect(Math.min(...recovery.correlations)).toBeGreaterThan(0.9);
});

test("compare gives each method's sets in and out of sample, and closeness grows with size", async () => {
  const { rows } = JSON.parse(
    (await here("compare panel.csv --window 100 --step 10 --factors 1-2 --proximate 2,25 --gamma 5 --json")).stdout,
  );
  expect(rows.length).toBe(2 * 2 * 3 * 2);
  const [full, small, all] = rows.filter((row) => row.method === "rp-pca" && row.factors === 2 && row.sample === "out");
  expect([small.correlation < 0.99, all.correlation, all.sharpe]).toEqual([
    true,
    expect.closeTo(1, 9),
    expect.closeTo(full.sharpe, 6),
  ]);
  const { stdout } = await here("export factorfold-compare comparison");
  expect(stdout).toContain(`rp-pca,100,5,correlation,factors,2,,out,${full.sharpe},`);
});

describe("files as people have them", () => {
  const inputs = join(ROOT, "test/fixtures/inputs");
  const { options, cases } = JSON.parse(readFileSync(join(inputs, "cases.json"), "utf8"));
  const results = new Map();
  async function run(words) {
    const out = join(folder, words.replace(/\W/g, "-"));
    const { code, stdout, stderr } = await factorfold(
      `run ${words} ${options} --no-report --json --out ${out}`,
      inputs,
    );
    if (code !== 0) return { code, stderr };
    const tables = await tablesOf(await openStore(out), JSON.parse(stdout));
    // Empty and constant assets are listed and counted here, which is the one trace that they leave.
    for (const fold of tables.folds) Object.assign(fold, { n_flat: 0, n_low_coverage: 0 });
    return { code, tables: { ...tables, exclusions: [] } };
  }
  const cached = (words) => results.get(words) ?? results.set(words, run(words)).get(words);

  test.each(cases)("$file $options: $why", async (one) => {
    const { code, stderr, tables } = await run(`${one.file} ${one.options}`);
    expect(code, stderr).toBe(one.expect === "same" ? 0 : 2);
    if (tables) expectSameTables(tables, (await cached(one.reference ?? "clean.csv")).tables);
    for (const mention of one.mentions ?? []) expect(stderr).toContain(mention);
  });
});
