import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { openStore } from "../../shared/store/open-store.ts";
import { factorfold } from "../support/cli.ts";
import { csvOf, market, nameOf, scratchFolder, tablesOf } from "../support/runs.ts";

const HOSTILE = "<script>alert(1)</script>";
const folder = scratchFolder();
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-quic"],
});
afterAll(() => browser.close());

const rows = market({ rows: 500, assets: 24, factors: 3 });
const names = rows[0].map((_, i) => (i === 0 ? HOSTILE : nameOf(i)));
writeFileSync(join(folder, "panel.csv"), csvOf(rows, names));
writeFileSync(
  join(folder, "reference.csv"),
  csvOf(
    rows.map(([a]) => [a]),
    ["<img src=x>"],
  ),
);
writeFileSync(join(folder, "groups.csv"), `asset,group\n${names.map((name, i) => `${name},<b>${i % 3}\n`).join("")}`);
for (const words of [
  "run panel.csv --window 120 --factors 3 --proximate 24 --reference reference.csv --groups groups.csv --out run",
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
async function open(path, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  const [url, trouble] = [pathToFileURL(join(folder, path)).href, []];
  for (const event of ["console", "pageerror", "dialog"]) page.on(event, (what) => trouble.push([event, what]));
  page.on("request", (request) => request.url() !== url && trouble.push(request.url()));
  await page.goto(url, { waitUntil: "networkidle" });
  return { page, trouble };
}

const { page: report } = await open("run/latest/report.html");
const figure = (title) => report.locator("figure", { has: report.locator("h3", { hasText: title }) });
const cellsOf = (title) =>
  figure(title)
    .locator("tbody tr")
    .evaluateAll((lines) => lines.map((line) => [...line.cells].map((cell) => cell.textContent)));
const number = (text) => Number.parseFloat(text.replace("−", "-"));

const pages = ["run/latest/report.html", "ic/latest/report.html", "compare/compare.html", "bound.html"];
test.each(pages.flatMap((path) => [1280, 360].map((width) => [path, width])))(
  "%s loads alone, without error, and fits %d pixels",
  async (path, width) => {
    const { page, trouble } = await open(path, width);
    expect(trouble).toEqual([]);
    expect(await page.locator("svg path").count()).toBeGreaterThan(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  },
);

test("users' text is shown as text", async () => {
  expect(await report.locator("script, img").count()).toBe(0);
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
