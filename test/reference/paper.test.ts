// The commands of docs/paper.md, run on the real panels. Each figure must be the one that the page prints.
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { openResult } from "../../shared/index.ts";
import { loadPrices } from "../../shared/input/load-inputs.ts";
import { wideTable } from "../../shared/results/table-stream.ts";
import { writeTables } from "../../shared/results/write-table.ts";
import { factorfold } from "../support/cli.ts";
import { commandsOf, pageText } from "../support/docs.ts";
import { scratchFolder } from "../support/runs.ts";
import { REFERENCE } from "./support.ts";

const folder = scratchFolder();
const page = pageText("docs/paper.md").replace(/ +/g, " ");
const printed = {};

beforeAll(async () => {
  for (const from of ["data", "data/french"]) {
    for (const name of readdirSync(join(REFERENCE, from))) symlinkSync(join(REFERENCE, from, name), join(folder, name));
  }
  const { prices } = await loadPrices({ panel: join(folder, "intraday_prices.parquet") });
  const write = (name, isChosen) => {
    const [assets, series] = [prices.assets, prices.series].map((list) =>
      list.filter((_, i) => isChosen(prices.assets[i])),
    );
    return writeTables([[join(folder, name), wideTable({ ...prices, assets, series })]]);
  };
  await write("stocks.parquet", (asset) => !/^(SPY|XL[EFU])$/.test(asset));
  await write("etfs.parquet", (asset) => /^(SPY|XL[EF])$/.test(asset));
  for (const command of commandsOf("docs/paper.md")) {
    const { code, stdout, stderr } = await factorfold(`${command.replace("factorfold ", "")} --json`, folder);
    expect(code, stderr).toBe(0);
    printed[/--out (\S+)/.exec(command)?.[1] ?? command] = JSON.parse(stdout);
  }
});

const rowsOf = async (out, name) => (await (await openResult(join(folder, out))).table(name)).toArray();
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const figures = (values, separator = " ") => values.map((value) => value.toFixed(2)).join(separator);
const compared = async (out, comparison, column = "correlation") =>
  (await rowsOf(out, "correlations")).filter((row) => row.comparison === comparison).map((row) => row[column]);

test("the Sharpe ratios are the oracle's", () => {
  const cell = (out, method, factorSet) =>
    figures(
      printed[out].rows.filter((row) => row.method === method && row.factorSet === factorSet).map((row) => row.sharpe),
      " / ",
    );
  const sets = [
    ["rp-pca", "factors"],
    ["rp-pca", "proximate"],
    ["pca", "factors"],
    [null, "reference"],
  ];
  const ours = sets.map((set) => ["table-74", "table-370"].map((out) => cell(out, ...set)));
  expect(ours).toEqual([
    ["0.63 / 0.51", "0.69 / 0.54"],
    ["0.61 / 0.46", "0.63 / 0.48"],
    ["0.33 / 0.25", "0.26 / 0.17"],
    ["0.32 / 0.29", "0.32 / 0.29"],
  ]);
  for (const text of ours.flat()) expect(page).toContain(text);
});

test("generalized correlations on the 370 portfolios, as cosines and squared", async () => {
  for (const column of ["correlation", "squared"])
    expect(page).toContain(figures(await compared("whole-370", "proximate", column)));
});

test.each([
  ["size-value", "HML"],
  ["size-investment", "CMA"],
])("the components of %s follow SMB and %s", async (out, third) => {
  const rows = await rowsOf(out, "reference_correlations");
  const [full, proximate] = ["factors", "proximate"].map((set) =>
    ["SMB", third].map((name, k) =>
      Math.abs(
        rows.find((row) => row.factor_set === set && row.component === k + 2 && row.reference === name).correlation,
      ),
    ),
  );
  expect(Math.min(...full)).toBeGreaterThan(0.75);
  expect(page).toContain(
    `| ${figures(full, ", ")} | ${figures(proximate, ", ")} | ${figures(await compared(out, "proximate"))} |`,
  );
});

test("rotation pulls out sectors", async () => {
  const topShare = async (out) => {
    const tops = new Map();
    for (const { as_of, component, absolute_weight } of await rowsOf(out, "groups")) {
      tops.set(`${+as_of} ${component}`, Math.max(absolute_weight, tops.get(`${+as_of} ${component}`) ?? 0));
    }
    return mean([...tops.values()]);
  };
  const [rotated, plain] = [await topShare("rotated"), await topShare("unrotated")];
  expect(rotated).toBeGreaterThan(Math.max(0.8, plain));
  expect(page).toContain(`${figures([rotated])} with rotation and ${figures([plain])} without`);
});

test.each(["continuous", "jumps"])("the factors of the intraday %s panel span the ETFs", async (part) => {
  const cosines = await compared(part, "reference");
  expect(cosines.length).toBe(3);
  expect(page).toContain(figures(cosines));
});

test("the stability of each year's factors", () => {
  const commands = Object.keys(printed).filter((command) => command.includes(" stability "));
  const years = commands.flatMap((command) => printed[command].years);
  expect(years.length).toBe(8);
  for (const { year, reference, wholeSample } of years)
    expect(page.replace(/ +/g, " ")).toContain(`| ${year} | ${figures(reference)} | ${figures(wholeSample)} |`);
});
