// The commands and snippets of the docs, run in a new project that has installed the package.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { tool } from "../../scripts/conda.ts";
import { simulate } from "../../shared/panel/simulate.ts";
import { wideTable } from "../../shared/results/table-stream.ts";
import { writeTables } from "../../shared/results/write-table.ts";
import { ROOT } from "../support/cli.ts";
import { blocksOf, commandsOf } from "../support/docs.ts";
import { scratchFolder } from "../support/runs.ts";
import { newProject, pack } from "./support.ts";

const folder = scratchFolder();
const project = join(folder, "project");
const sh = newProject(project);
const python = tool("python", "python");
/** The reference lane runs the paper's page, on the real panels. */
const pages = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => /(?<!paper)\.md$/.test(name))
    .map((name) => `docs/${name}`),
];

function runText(program, name, text) {
  writeFileSync(join(project, name), text);
  return sh(`${program} ${name}`);
}

beforeAll(async () => {
  await sh(`npm install --no-audit --no-fund ${(await pack(folder)).tarball} @types/node@26`);
  const { returns, characteristics } = simulate({ rows: 900, assets: 40, factors: 3, seed: 1, exposures: "linear" });
  const compound = (values) =>
    values.map((_, row) => values.subarray(0, row).reduce((price, value) => price * (1 + value), 100));
  const prices = {
    ...returns,
    series: returns.series.map(({ first, values }) => ({ first, values: compound(values) })),
  };
  const files = { "prices.parquet": prices, "returns.arrow": returns, "forecasts.csv": characteristics.c1 };
  await writeTables(Object.entries(files).map(([name, panel]) => [join(project, name), wideTable(panel)]));
  const [a, b] = returns.assets;
  writeFileSync(join(project, "weights.csv"), `asset,weight\n${a},0.6\n${b},0.4\n`);
  writeFileSync(join(project, "index.csv"), `asset,weight\n${a},0.5\n${b},0.5\n`);
  writeFileSync(join(project, "job.json"), blocksOf("docs/options.md", "json")[0]);
});

const snippetsOf = (page) => [
  ...commandsOf(page).map((command) => () => sh(command)),
  ...blocksOf(page, "js").map((block) => () => runText("node", "snippet.js", block)),
  ...blocksOf(page, "python").map((block) => () => runText(python, "snippet.py", block)),
];

// Each snippet is asserted to end with exit code 0.
test.each(pages.filter((page) => snippetsOf(page).length > 0))("%s runs as it is written", async (page) => {
  for (const snippet of snippetsOf(page)) await snippet();
});

test("the SQL runs on DuckDB, which stands in for Athena", async () => {
  const views = "CREATE VIEW components AS FROM 'factorfold-out/latest/components/data.parquet'";
  const queries = blocksOf("docs/tables.md", "sql");
  expect(queries).not.toEqual([]);
  for (const query of queries) {
    const program = `import duckdb\nduckdb.sql("${views}")\nprint(len(duckdb.sql("""${query}""").fetchall()))`;
    expect(await runText(python, "query.py", program)).toBe("5\n");
  }
});

test("the optimizer's portfolio has the risk that the command gives it, and less than an even one", async () => {
  await sh(commandsOf("docs/risk.md")[0]);
  const save =
    'weights.to_csv("best.csv"); print(best.success, best.fun**0.5 / 100, variance_and_slope(np.full(n, 1 / n))[0] > best.fun)';
  const [converged, volatility, isLess] = (
    await runText(python, "best.py", blocksOf("docs/risk.md", "python")[0] + save)
  ).split(/\s/);
  expect([converged, isLess]).toEqual(["True", "True"]);
  expect(JSON.parse(await sh("npx factorfold risk factorfold-out best.csv --json")).volatility).toBeCloseTo(
    Number(volatility),
    10,
  );
});

test("the library's types accept a job and refuse a mistyped one", async () => {
  const program = `import { run } from "factorfold";
    const total: number = (await run({ panel: "p", window: "all" })).manifest.tasks.total;
    // @ts-expect-error
    await run({ panel: "p", scale: "sideways" });`;
  const tsc = `node ${join(ROOT, "node_modules/typescript/bin/tsc")} --noEmit --strict --module nodenext --types node --skipLibCheck`;
  expect(await runText(tsc, "typed.ts", program)).toBe("");
});
