// The reducer's work for a comparison: its three tables, and its page.

import { type ColumnType, columnsOf } from "../columns.ts";
import { type Comparison, type ComparisonRow, namer } from "../compare/comparison.ts";
import { Entrant } from "../compare/entrant.ts";
import { measureOf } from "../compare/measure.ts";
import { renderComparison } from "../compare/render-comparison.ts";
import { select } from "../compare/selection.ts";
import { ParquetWriter } from "../encoding/parquet-writer.ts";
import { TableWriter } from "../encoding/table-writer.ts";
import { InputError, MissingObjectError } from "../errors.ts";
import { REPORT, resultKey, runFolder, tableFile } from "../output/layout.ts";
import type { ManifestTable } from "../output/manifest.ts";
import { sketchOf } from "../output/same-job.ts";
import { Labels } from "../recording/rows.ts";
import type { Store } from "../store/store.ts";
import { optionsOf } from "./parse-options.ts";
import { arraysOfJob, readTasks, recordOf } from "./read-tasks.ts";
import type { Plan } from "./stored-plan.ts";
import { jobsOf } from "./task.ts";
import type { Contents, Written } from "./write-run.ts";

async function readEntrants(store: Store, plan: Plan): Promise<Entrant[]> {
  const [labels, entrants] = [new Labels(), new Map<string, Entrant>()];
  for await (const [task, stored] of readTasks(store, plan.tasks, false)) {
    if (!stored) throw new MissingObjectError(store.locate(resultKey(task.result)));
    for (const [at, job] of jobsOf(plan.job, task).entries()) {
      const entrant = entrants.getOrInsertComputed(
        JSON.stringify(task.variants?.[at]),
        () => new Entrant({ ...plan, job, labels }),
      );
      entrant.add(recordOf(task, arraysOfJob(task, stored, at), job, labels));
    }
  }
  return [...entrants.values()];
}

const SETTING = {
  method: "text",
  window: "int",
  gamma: "float",
  scale: "text",
  factorSet: "text",
  factors: "int",
  proximate: "text",
  sample: "text",
} as const;

/** Jobs that share a factor set give it once. The reference comes last. */
async function rowsOf(entrants: Entrant[]): Promise<ComparisonRow[]> {
  const all = (await Promise.all(entrants.map((entrant) => entrant.rows()))).flat();
  const sets = Map.groupBy(all, (row) =>
    JSON.stringify(Object.keys(SETTING).map((key) => row[key as keyof ComparisonRow])),
  );
  return Array.from(sets.values(), ([row]) => row).sort(
    (a, b) => Number(a.method === null) - Number(b.method === null),
  );
}

/** Undefined if nothing is scored out of sample. */
function selectAmong(entrants: Entrant[], { job, panel }: Plan) {
  const scored = entrants.filter(({ times }) => times.length > 0);
  if (scored.length === 0) return undefined;
  const measure = measureOf(job);
  const isTraded = measure.kind === "strategy";
  // The size of the proximate factors changes no other measure.
  const isSized = isTraded && measure.strategy === "tangency_proximate";
  const nameOf = namer(scored.map((entrant) => entrant.setting()));
  const named = Map.groupBy(
    scored,
    (entrant) =>
      `${nameOf({ ...entrant.setting(), ...(!isSized && { proximate: null }) })}, K = ${entrant.job.factors}`,
  );
  const candidates = Array.from(named, ([name, [entrant]]) => entrant.candidate(name));
  // To change jobs is at worst to sell one portfolio and buy another.
  const terms = { lag: isTraded ? job.tradeLag : 0, switchCost: isTraded ? (2 * job.costBps) / 1e4 : 0 };
  return {
    times: scored[0].times.values(),
    candidates,
    ...select(candidates, { ...terms, rowsPerYear: panel.rowsPerYear }),
  };
}

/** Throws `MissingObjectError` if a result is gone or damaged. */
export async function writeComparison(store: Store, plan: Plan): Promise<Written> {
  const { runId, job, panel, account } = plan;
  const entrants = await readEntrants(store, plan);
  const [rows, chosen] = [await rowsOf(entrants), selectAmong(entrants, plan)];
  if (rows.every(({ kept }) => kept === null))
    throw new InputError(
      `No fold of ${job.panel} has more assets than factors. Lower --factors, --window or --min-coverage.`,
    );
  const { jobs, best, walkForward } = chosen ?? {};
  const window = Math.max(...entrants.map(({ job }) => Number(job.window) || 0)) || "all";
  const summary: Comparison = {
    panel,
    rowName: panel.rowName,
    window,
    by: `${job.compare?.by}`,
    rows,
    jobs,
    best,
    walkForward,
  };

  const tables: Record<string, ManifestTable> = {};
  /** The first `keys` of the columns are the table's key. */
  const write = async (
    name: string,
    keys: number,
    types: Record<string, ColumnType>,
    records: object[],
  ): Promise<void> => {
    const snakeCase = (text: string): string => text.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    const columns = columnsOf(types).map((column) => ({ ...column, name: snakeCase(column.name) }));
    const [labels, path] = [new Labels(), runFolder(runId) + tableFile(name)];
    const writer = new TableWriter(
      columns,
      labels,
      new ParquetWriter((bytes) => store.write(path, bytes), columns, panel.intraday, runId),
    );
    for (const record of records as Record<string, string | number>[])
      writer.rows.add(
        ...Object.keys(types).map((key) =>
          typeof record[key] === "string" ? labels.codeOf(record[key]) : record[key],
        ),
      );
    await writer.close();
    tables[name] = { path, rows: records.length, key: columns.slice(0, keys).map((column) => column.name) };
  };
  const figures = Object.keys(rows[0]).flatMap((key) => (key in SETTING ? [] : [[key, "float"]]));
  await write("comparison", Object.keys(SETTING).length, { ...SETTING, ...Object.fromEntries(figures) }, rows);
  const scores = chosen ? [...chosen.jobs, { ...walkForward, job: "walkForward", adjustedP: walkForward?.p }] : [];
  await write(
    "selection",
    1,
    { job: "text", value: "float", t: "float", p: "float", adjustedP: "float", chosen: "float" },
    scores,
  );
  const choices = Array.from(chosen?.held ?? [], (choice, row) => ({
    date: chosen?.times[row],
    job: jobs?.[choice].job,
    gain: chosen?.gains[row],
  }));
  await write("choices", 1, { date: "time", job: "text", gain: "float" }, choices);

  const report = runFolder(runId) + REPORT;
  await store.write(
    report,
    Buffer.from(renderComparison(summary, chosen, { ...plan, job: entrants.at(-1)?.job ?? job })),
  );
  const described = { command: "compare", job: optionsOf(job), summary } as unknown as Pick<
    Contents,
    "command" | "job" | "summary"
  >;
  return { contents: { ...described, assetSketch: sketchOf(plan.assets), tables, report, ...account }, groups: {} };
}
