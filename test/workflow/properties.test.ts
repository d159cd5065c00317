// These run over every registered method and table, so a new one is covered as soon as it is registered.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MODELS } from "../../shared/models/index.ts";
import { Random } from "../../shared/random.ts";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { TABLES } from "../../shared/tables/index.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { isForMethod } from "../../shared/workflow/parse-options.ts";
import { runHere } from "../support/run-here.ts";
import { csvOf, expectSameTables, grid, market, nameOf, scratchFolder, tablesOf, timeOf } from "../support/runs.ts";

const folder = scratchFolder();
const [ROWS, ASSETS, WINDOW] = [130, 22, 48];

/** Prices with gaps, entries, exits and a stray row, and side files to go with them. */
function world(seed) {
  const random = new Random(seed);
  const level = Array(ASSETS).fill(100);
  const spans = level.map((_, i) =>
    i % 5 ? [0, ROWS] : [ROWS * (random.uniform() - 0.4), ROWS * (0.6 + random.uniform())],
  );
  const stray = 60 + Math.floor(60 * random.uniform());
  const prices = market({ rows: ROWS, assets: ASSETS, seed }).map((returns, row) =>
    returns.map((value, i) => {
      level[i] *= 1 + value;
      return row < spans[i][0] || row > spans[i][1] || (row === stray && i > 2) || random.uniform() < 0.01
        ? NaN
        : level[i];
    }),
  );
  return {
    panel: prices,
    caps: prices.map((values, row) => values.map((price, i) => (row % 10 ? NaN : price * (1 + i)))),
    reference: market({ rows: ROWS, assets: 2, seed: seed + 1 }),
    signals: market({ rows: ROWS, assets: ASSETS, seed: seed + 2, gaps: 0.1 }),
    riskFree: grid(ROWS, 1, () => 1e-4 * random.uniform()),
  };
}

async function run(files, options, arrange = (text) => text) {
  const paths = {};
  const write = (option, text) => {
    paths[option] = join(folder, `${option}.csv`);
    writeFileSync(paths[option], text);
  };
  for (const [option, rows] of Object.entries(files))
    write(option, arrange(csvOf(rows, option === "riskFree" ? ["RF"] : undefined)));
  write("groups", `asset,group\n${nameOf(1)},a\n${nameOf(2)},b\n`);
  const wanted = {
    ...paths,
    values: "prices",
    window: WINDOW,
    factors: 3,
    horizons: [1, 6],
    driftLag: 8,
    sizeFloor: "10%",
    seeds: 2,
    hidden: [4],
    ...options,
  };
  const job = Object.fromEntries(Object.entries(wanted).filter(([option]) => isForMethod(option, options.method)));
  const tables = TABLES.filter((table) => !table.unavailable?.(parseJob(job))).map(({ name }) => name);
  const store = new MemoryStore();
  return tablesOf(store, (await runHere(store, { ...job, tables })).manifest);
}

const variants = (method) =>
  fc.record({
    method: fc.constant(method),
    step: MODELS[method].fixedLoadings ? fc.constantFrom(1, 1, 4) : fc.constantFrom(9, 16),
    foldsPerTask: fc.constantFrom(undefined, 3, 20),
    expanding: fc.constantFrom(false, false, true),
    tradeLag: fc.constantFrom(0, 1, 2),
    scale: fc.constantFrom("correlation", "covariance"),
    noise: fc.constantFrom("mp", "mp-robust", "none"),
    proximateMethod: fc.constantFrom("threshold", "rotate", "threshold-rotate", "lasso"),
  });

describe.each(Object.keys(MODELS))("%s", (method) => {
  test("replacing everything after a date changes no bit of what was known by then", async () => {
    const property = fc.property(
      variants(method),
      fc.nat(1e6),
      fc.integer({ min: 70, max: 120 }),
      fc.boolean(),
      async (options, seed, cut, truncate) => {
        const [real, other] = [world(seed), world(seed + 7)];
        const future = (option) => (truncate ? [] : other[option].slice(cut + 1));
        const changed = Object.fromEntries(
          Object.keys(real).map((option) => [option, [...real[option].slice(0, cut + 1), ...future(option)]]),
        );
        const [before, after] = [await run(real, options), await run(changed, options)];
        const dates = [...new Set(before.predictions.map(({ date }) => date))];
        for (const { name, knownAt } of TABLES.filter((table) => table.name in before && table.knownAt !== "end")) {
          const isKnown = (row) =>
            (knownAt.plusRows
              ? dates[dates.indexOf(row[knownAt.column]) + row[knownAt.plusRows]]
              : row[knownAt.column]) <= timeOf(cut);
          const isPast = (row) => row[knownAt.column] <= timeOf(cut) && isKnown(row);
          expect(after[name].filter(isPast), name).toEqual(before[name].filter(isPast));
        }
        expect(before.ic.some(({ date, ic }) => date < timeOf(cut - 7) && ic !== null)).toBe(true);
        expect(after.predictions).not.toEqual(before.predictions);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 8, endOnFailure: true });
  });

  test("the order of rows and columns does not matter, nor the size of tasks", async () => {
    const property = fc.property(variants(method), fc.nat(1e6), async (options, seed) => {
      const random = new Random(seed);
      const shuffled = (items) =>
        items
          .map((item) => [random.uniform(), item])
          .sort((a, b) => a[0] - b[0])
          .map(([, item]) => item);
      const shuffle = (text) => {
        const [header, ...lines] = text
          .trim()
          .split("\n")
          .map((line) => line.split(","));
        const order = [0, ...shuffled([...header.keys()].slice(1))];
        return [header, ...shuffled(lines)].map((cells) => order.map((column) => cells[column]).join(",")).join("\n");
      };
      const { reference: _, ...files } = world(seed);
      const tidy = await run(files, options);
      expect(await run(files, options, shuffle)).toEqual(tidy);
      expectSameTables(await run(files, { ...options, foldsPerTask: 1 }), tidy);
    });
    await fc.assert(property, { seed: 6, numRuns: 3, endOnFailure: true });
  });
});

test("an unpredictable market with 5% price gaps has no significant signal", async () => {
  const random = new Random(11);
  const level = Array(80).fill(100);
  const prices = market({ rows: 1500, assets: 80, factors: 3, seed: 12 }).map((returns) =>
    returns.map((value, i) => {
      level[i] *= 1 + value;
      return random.uniform() < 0.05 ? NaN : level[i];
    }),
  );
  const panel = join(folder, "gappy.csv");
  writeFileSync(panel, csvOf(prices));
  const { manifest } = await runHere(new MemoryStore(), {
    panel,
    values: "prices",
    window: 126,
    step: 5,
    factors: 3,
    tables: ["ic_summary"],
  });
  expect(manifest.summary.tests.length).toBe(18);
  expect(manifest.summary.tests[0].adjustedP).toBeGreaterThan(0.05);
});
