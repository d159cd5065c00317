import { isDeepStrictEqual } from "node:util";
import { readArrays } from "../encoding/stored-arrays.ts";
import { InputError } from "../errors.ts";
import { CHUNKS, chunkKey, planKey } from "../output/layout.ts";
import type { Manifest } from "../output/manifest.ts";
import type { Source } from "../panel/account.ts";
import type { Table } from "../recording/table.ts";
import { readJson } from "../store/json.ts";
import type { Store } from "../store/store.ts";
import { TABLES } from "../tables/index.ts";
import type { Chunk } from "../workflow/chunk.ts";
import type { Plan } from "../workflow/stored-plan.ts";
import { type Changes, type DatedRows, pastChanges } from "./past-changes.ts";
import { readTable } from "./stored-result.ts";

type Pair<T> = [before: T, after: T];

export interface RunDiff {
  runs: Pair<Manifest>;
  /** By option: the inputs whose content differs. */
  inputs: Record<string, Pair<Source | undefined>>;
  options: Record<string, Pair<unknown>>;
  /** The returns as they were fitted. Undefined if the cache no longer has those of both runs. */
  returns?: Changes;
  tables: Record<string, Changes>;
}

function differences<T>([before, after]: Pair<Record<string, T>>, aspect = (value?: T): unknown => value) {
  const names = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const pairs = names.map((name): [string, Pair<T>] => [name, [before[name], after[name]]]);
  return Object.fromEntries(pairs.filter(([, [a, b]]) => !isDeepStrictEqual(aspect(a), aspect(b))));
}

async function* returnsIn(store: Store, chunks: string[], until: number): AsyncGenerator<DatedRows> {
  for (const name of chunks) {
    const { header, arrays } = (await readArrays<Chunk>(store, chunkKey(name))) ?? {};
    // A chunk of the user's signals has no times.
    if (!header || !arrays?.times) continue;
    const rows = { times: [] as number[], keys: [] as string[], values: [[] as number[]] };
    for (let cell = 0; cell < arrays.returns.length; cell++) {
      const time = arrays.times[Math.floor(cell / header.assets.length)];
      if (Number.isNaN(arrays.returns[cell]) || time > until) continue;
      rows.times.push(time);
      rows.keys.push(header.assets[cell % header.assets.length]);
      rows.values[0].push(arrays.returns[cell]);
    }
    yield rows;
  }
}

/** Chunks are named by their content, so only those that the runs do not share are read. */
async function restatedReturns(store: Store, runs: Pair<Manifest>): Promise<Changes | undefined> {
  const plans = await Promise.all(runs.map(({ runId }) => readJson<Plan>(store, planKey(runId))));
  const [before, after] = plans.map((plan) => new Set(plan?.tasks.flatMap(({ chunks }) => chunks)));
  const [gone, come] = [before.difference(after), after.difference(before)].map((names) => [...names]);
  const stored = new Set((await store.list(CHUNKS)).map(({ key }) => key));
  const isReadable = plans.every((plan, at) => plan && !plan.job.compare && runs[at].formatVersion > 1);
  if (!isReadable || ![...gone, ...come].every((name) => stored.has(chunkKey(name)))) return undefined;
  const { last, intraday } = runs[0].summary.panel;
  const until = Date.parse(intraday ? `${last.replace(/Z$/, "")}Z` : last);
  return pastChanges(["return"], [returnsIn(store, gone, until), returnsIn(store, come, until)]);
}

async function changedRows(store: Store, runs: Pair<Manifest>, { name, key, knownAt }: Table): Promise<Changes> {
  const streams = await Promise.all(runs.map((run) => readTable(store, run, name)));
  const [time, ...rest] = key;
  const isValue = (column: string): boolean =>
    !key.includes(column) &&
    streams.every(({ columns }) => columns.some((one) => one.name === column && one.type !== "text"));
  const names = streams[0].columns.map((column) => column.name).filter(isValue);
  const [before, after] = streams.map(async function* ({ columns, texts, batches }): AsyncGenerator<DatedRows> {
    const placeOf = (column: string): number => columns.findIndex((one) => one.name === column);
    for await (const arrays of batches()) {
      const parts = rest
        .map(placeOf)
        .map((at) =>
          Array.from(arrays[at], (cell) => (columns[at].type === "text" ? texts[cell] : `${columns[at].name} ${cell}`)),
        );
      const times = arrays[placeOf(time)];
      yield {
        times,
        keys: Array.from(times, (_, row) => parts.map((part) => part[row]).join(", ")),
        values: names.map((column) => arrays[placeOf(column)]),
      };
    }
  });
  // A row that waits for later returns appears late, and each horizon at its own pace.
  return pastChanges(names, [before, after], (rest) => (knownAt !== "end" && knownAt.plusRows ? rest : ""));
}

const isDated = ({ knownAt }: Table): boolean => knownAt !== "end";

/** `only` names tables. Default: all that are dated, but for the large ones that have a row for each asset. */
export async function diffRuns(store: Store, runs: Pair<Manifest>, only?: string[]): Promise<RunDiff> {
  const shared = TABLES.filter((table) => isDated(table) && runs.every(({ tables }) => tables[table.name]));
  const unknown = only?.find((name) => !shared.some((table) => table.name === name));
  if (unknown) {
    const names = shared.map(({ name }) => name).join(", ") || "none";
    throw new InputError(`--tables names "${unknown}", which is not a dated table of both runs. They have ${names}.`);
  }
  const sources = runs.map((run) => Object.fromEntries(run.sources.map((source) => [source.option, source])));
  const tables: RunDiff["tables"] = {};
  for (const table of shared.filter(({ name, isPerAsset }) => only?.includes(name) ?? !isPerAsset))
    tables[table.name] = await changedRows(store, runs, table);
  return {
    runs,
    inputs: differences([sources[0], sources[1]], (source) => source?.digest),
    options: differences<unknown>([
      { ...runs[0].job, out: "" },
      { ...runs[1].job, out: "" },
    ]),
    returns: await restatedReturns(store, runs),
    tables,
  };
}
