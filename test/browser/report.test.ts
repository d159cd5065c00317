import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { openStore } from "../../shared/store/open-store.ts";
import { factorfold } from "../support/cli.ts";
import { csvOf, market, nameOf, scratchFolder, tablesOf, timeOf } from "../support/runs.ts";
import { faultsOfLayout } from "./layout.ts";

const HOSTILE = "<script>alert(1)</script>";
const folder = scratchFolder();
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-quic"],
});
afterAll(() => browser.close());

const rows = market({ rows: 500, assets: 24, factors: 3 });
// One asset lists too late for any fold, and another pauses.
for (const [row, values] of rows.entries()) {
  if (row < 480) values[22] = NaN;
  if (row >= 300 && row < 320) values[23] = NaN;
}
const names = rows[0].map((_, i) =>
  i === 0 ? HOSTILE : i === 22 ? `${HOSTILE} of a very long name indeed` : nameOf(i),
);
writeFileSync(join(folder, "panel.csv"), csvOf(rows, names));
writeFileSync(
  join(folder, "reference.csv"),
  csvOf(
    rows.map(([a]) => [a]),
    ["<img src=x>"],
  ),
);
writeFileSync(
  join(folder, "groups.csv"),
  `asset,group\n${names
    .slice(0, 21)
    .map((name, i) => `${name},<b>${i % 3}\n`)
    .join("")}`,
);
const own = market({ rows: 500, assets: 24, seed: 2 }).flatMap((values, row) =>
  values.map((value, i) => `${new Date(timeOf(row)).toISOString().slice(0, 10)},${names[i]},${value}\n`),
);
writeFileSync(join(folder, "signals.csv"), `date,asset,<img src=y>\n${own.join("")}`);
for (const words of [
  "run panel.csv --window 120 --method ipca --factors 2 --out ipca",
  "run panel.csv --window 120 --factors 3 --proximate 24 --reference reference.csv --groups groups.csv --signals signals.csv --tables +risk --out run",
  "ic panel.csv panel.csv --out ic",
  "compare panel.csv --window 120 --step 10 --factors 2-3 --proximate 2,8 --out compare",
  "bound --simulate 20 --report bound.html",
]) {
  const { code, stderr } = await factorfold(words, folder);
  expect(code, stderr).toBe(0);
}
const manifest = JSON.parse(readFileSync(join(folder, "run/latest/manifest.json"), "utf8"));
const tables = await tablesOf(await openStore(join(folder, "run")), manifest);

/** `trouble` gathers console messages, errors, dialogs, and requests for anything but the page. */
async function open(path, width = 1280, options = {}) {
  const page = await browser.newPage({ viewport: { width, height: 640 }, ...options });
  const [url, trouble] = [pathToFileURL(join(folder, path)).href, []];
  for (const event of ["console", "pageerror", "dialog"]) page.on(event, (what) => trouble.push([event, what]));
  page.on("request", (request) => request.url() !== url && trouble.push(request.url()));
  await page.goto(url, { waitUntil: "networkidle" });
  return { page, trouble };
}

const unfold = (page) =>
  page.locator("details").evaluateAll((all) => all.map((one) => one.toggleAttribute("open", true)));
const { page: report } = await open("run/latest/report.html");
await unfold(report);
const figure = (title) => report.locator("figure", { has: report.locator("h3", { hasText: title }) });
const cellsOf = (title) =>
  figure(title)
    .locator("tbody tr")
    .evaluateAll((lines) => lines.map((line) => [...line.cells].map((cell) => cell.textContent)));
const number = (text) => Number.parseFloat(text.replace("−", "-"));

const pages = [
  "run/latest/report.html",
  "ipca/latest/report.html",
  "ic/latest/report.html",
  "compare/compare.html",
  "bound.html",
];
/** A4, less its margins. */
const PAPER = { width: 688, height: 1016 };
const views = [
  [1280, "light"],
  [360, "light"],
  [360, "dark"],
  [PAPER.width, "print"],
];
test.each(pages.flatMap((path) => views.map((view) => [path, ...view])))(
  "%s at %d pixels, %s: loads alone, and all of it can be read",
  async (path, width, scheme) => {
    const { page, trouble } = await open(path, width, { colorScheme: scheme === "light" ? "light" : "dark" });
    if (scheme === "print") await page.emulateMedia({ media: "print" });
    else await unfold(page);
    expect(trouble).toEqual([]);
    expect(await page.locator("svg path").count()).toBeGreaterThan(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    expect(await page.evaluate(faultsOfLayout, scheme === "print" && PAPER.height)).toEqual([]);
    const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(paper === "rgb(255, 255, 255)").toBe(scheme !== "dark");
    await page.close();
  },
);

test("the check of layouts finds each kind of fault", async () => {
  const { page } = await open("bound.html");
  await page.addStyleTag({ content: "h1{color:#ddd}h2{margin-top:-70px}footer{margin-left:-900px}" });
  const kinds = (await page.evaluate(faultsOfLayout, PAPER.height)).map((fault) => fault.split(":")[0]);
  expect(new Set(kinds)).toEqual(new Set(["faint", "overlap", "cut off", "not printed whole"]));
});

test("a phone's first screen has every verdict, and each leads to its evidence, without scripts too", async () => {
  const { page } = await open("run/latest/report.html", 360, { javaScriptEnabled: false });
  const verdicts = await page.locator(".verdicts a").all();
  expect(await page.locator(".verdicts span").allTextContents()).toEqual([
    "Real?",
    "Stable?",
    "Predictive?",
    "Your signals new?",
    "Paying after costs?",
    "Risk model calibrated?",
  ]);
  for (const verdict of verdicts) {
    const { y, height } = await verdict.boundingBox();
    expect(y + height).toBeLessThan(640);
    expect(await page.locator(`${await verdict.getAttribute("href")} > .figures > figure`).isVisible()).toBe(true);
  }
  await page.locator("#real summary").click();
  expect(await page.getByText("The mask through time").isVisible()).toBe(true);
});

test("a value is read off a chart by pointing, by tapping and by keyboard", async () => {
  const { page, trouble } = await open("run/latest/report.html", 360, { hasTouch: true });
  const plot = page.locator("#stable .plot").first();
  async function expectTable(date) {
    await expect.poll(() => plot.locator("output > b").allTextContents()).toEqual([date]);
    expect(await plot.locator("output").isVisible()).toBe(true);
    const cosines = tables.correlations.filter((row) => row.comparison === "drift" && row.as_of === Date.parse(date));
    const [lowest, first] = (await plot.locator("output p b").allTextContents()).map(number);
    expect([lowest, first]).toEqual([cosines.at(-1), cosines[0]].map((row) => expect.closeTo(row.correlation, 3)));
  }
  const dateOf = (fold) => new Date(tables.folds.at(fold).as_of).toISOString().slice(0, 10);
  await plot.focus();
  await expectTable(dateOf(-1));
  await page.keyboard.press("ArrowLeft");
  await expectTable(dateOf(-2));
  await page.keyboard.press("Escape");
  const { width } = await plot.boundingBox();
  for (const [act, x] of [
    ["tap", 100],
    ["hover", 200],
  ]) {
    await plot[act]({ position: { x, y: 150 } });
    await expectTable(dateOf(Math.floor((x / width) * tables.folds.length)));
  }
  expect(trouble).toEqual([]);
});

test("a readout shows users' text as text", async () => {
  const plot = figure("Cumulative IC").locator(".plot");
  await plot.focus();
  await expect.poll(() => plot.locator("output").textContent()).toContain("<img src=y>");
  expect(await report.locator("img").count()).toBe(0);
});

test("every chart names a table of the run", async () => {
  for (const chart of await report.locator("figure:has(.plot)").all())
    expect(Object.keys(tables)).toContain(await chart.locator("figcaption code").textContent());
});

test("what was left out is every asset of the exclusions table, and no asset that only lacks a group", async () => {
  const [never, sometimes] = await Promise.all(
    ["In no fold", "Left out of some"].map((title) => figure(title).locator(".list").allTextContents()),
  );
  expect(never.join("")).toContain(`${names[22]}: 2021-`);
  expect(sometimes.join("\n")).toMatch(/^A0023: 2020-\d\d-\d\d to 20/);
  expect(new Set(tables.exclusions.map(({ asset }) => asset))).toEqual(new Set([names[22], names[23]]));
  expect(await figure("Left out of the files").textContent()).not.toContain("A0021");
  expect(await figure("Also noted").textContent()).toContain("A0021");
});

test("pages speak of days, of their own method, and of every option", async () => {
  const textOf = async (path) => (await open(path)).page.locator("main").textContent();
  const [ipca, ic, compare] = await Promise.all(
    ["ipca/latest/report.html", "ic/latest/report.html", "compare/compare.html"].map(textOf),
  );
  expect(ipca).toContain("a weighted sum of the asset's characteristics");
  expect(ipca).not.toMatch(/share of the variance|Proximate factor|is not kept/);
  expect(ic).toMatch(/--cost-bps 5.*--trade-lag 1/s);
  expect(compare).toMatch(/--scale correlation.*--min-coverage 0.9/s);
  for (const text of [ipca, ic, compare]) expect(text).not.toMatch(/(?<!-)\brows?\b/);
});

test("users' text is shown as text", async () => {
  expect(await report.locator("script, img").count()).toBe(1);
  expect(await figure("Proximate portfolios").textContent()).toContain(HOSTILE);
  expect(await figure("Net weight by group").textContent()).toContain("<b>1");
  expect(await figure("Reference factors on").textContent()).toContain("<img src=x>");
});

test("the IC summary and the pricing figures are those of the tables", async () => {
  const shown = await cellsOf("IC summary");
  expect(shown.length).toBe(tables.ic_summary.length);
  for (const [signal, horizon, mean, , t] of shown) {
    const row = tables.ic_summary.find((one) => one.signal === signal && one.horizon === Number(horizon));
    expect([number(mean), number(t)]).toEqual([expect.closeTo(row.mean, 4), expect.closeTo(row.t, 2)]);
  }
  expect((await cellsOf("Pricing")).map(([set, sample, , sharpe]) => [set, sample, number(sharpe)])).toEqual(
    tables.pricing.map((row) => [row.factor_set, row.sample, expect.closeTo(row.sharpe, 3)]),
  );
});

test("today's weights are those of the last fold", async () => {
  const today = tables.proximate.filter((row) => row.as_of === tables.folds.at(-1).as_of && row.component === 1);
  const shown = (await cellsOf("Proximate portfolios")).slice(0, 10);
  expect(shown).toHaveLength(10);
  for (const [asset, , weight] of shown) {
    expect(number(weight)).toBeCloseTo(100 * today.find((row) => row.asset === asset).weight, 1);
  }
});

test("a line ends where its axis says that the table does", async () => {
  const drawn = await figure("Cumulative IC").evaluate((element) => {
    const ticks = [...element.querySelectorAll('text[text-anchor="end"]')];
    const [[y0, v0], [y1, v1]] = [ticks[0], ticks.at(-1)].map((tick) => [
      10 * Number.parseFloat(tick.getAttribute("y")),
      Number(tick.textContent.replace("−", "-")),
    ]);
    const path = [...element.querySelectorAll("path")].at(-1);
    const { y } = path.getPointAtLength(path.getTotalLength());
    return { value: v0 + ((y - y0) * (v1 - v0)) / (y1 - y0), range: Math.abs(v1 - v0) };
  });
  const sum = tables.ic
    .filter((row) => row.signal === "premium" && row.horizon === 1)
    .reduce((total, { ic }) => total + ic, 0);
  expect(Math.abs(drawn.value - sum)).toBeLessThan(drawn.range / 200);
});
