// factorfold touches only what it wrote, and says in plain words when it cannot write.
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execute, factorfold, MAIN } from "../support/cli.ts";
import { csvOf, market, scratchFolder } from "../support/runs.ts";

const folder = scratchFolder();
const here = (words) => factorfold(words, folder);
const path = (name) => join(folder, name);
const text = (name) => fs.readFileSync(path(name), "latin1");
const shell = (line) =>
  execute("bash", ["-c", line.replaceAll("factorfold", `"${process.execPath}" "${MAIN}"`)], { cwd: folder });
const rows = market({ rows: 120, assets: 8 });
const JOB = "--window 40 --factors 2";
fs.writeFileSync(path("panel.csv"), csvOf(rows));
await here(`run panel.csv ${JOB} --out done`);

describe("in latest/", () => {
  test("a user's files keep their bytes, modes and links", async () => {
    await here(`run panel.csv ${JOB} --out mine`);
    fs.writeFileSync(path("mine/latest/factors/notes.txt"), "notes", { mode: 0o600 });
    fs.mkdirSync(path("mine/latest/empty"));
    fs.symlinkSync("../../panel.csv", path("mine/latest/source"));
    expect((await here(`run panel.csv ${JOB} --out mine --tables folds --no-report`)).code).toBe(0);
    expect(fs.readdirSync(path("mine/latest")).sort()).toEqual([
      "empty",
      "factors",
      "folds",
      "manifest.json",
      "source",
    ]);
    expect(fs.readdirSync(path("mine/latest/factors"))).toEqual(["notes.txt"]);
    expect(fs.statSync(path("mine/latest/factors/notes.txt")).mode & 0o777).toBe(0o600);
    expect(fs.readlinkSync(path("mine/latest/source"))).toBe("../../panel.csv");
    expect(fs.readdirSync(path("mine")).sort()).toEqual(["latest", "runs", "work"]);
  });

  test("a link to an archive is not written through, nor emptied", async () => {
    await here(`run panel.csv ${JOB} --out linked`);
    fs.renameSync(path("linked/latest/factors"), path("archive"));
    fs.symlinkSync(path("archive"), path("linked/latest/factors"));
    const before = text("archive/data.parquet");
    expect(await here("run panel.csv --window 50 --out linked")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("is a link"),
    });
    expect((await here("run panel.csv --window 50 --out linked --tables folds")).code).toBe(0);
    expect(text("archive/data.parquet")).toBe(before);
  });

  test("editing a table in place leaves the run's own as it was", async () => {
    const { tables } = JSON.parse((await here(`run panel.csv ${JOB} --out edited --json`)).stdout);
    fs.writeFileSync(path("edited/latest/factors/data.parquet"), "edited");
    expect(text(`edited/${tables.factors.path}`)).toMatch(/^PAR1/);
  });

  test("the summary says where another job's run has gone", async () => {
    const { runId } = JSON.parse((await here(`run panel.csv ${JOB} --out two --json`)).stdout);
    const { stdout } = await here("run panel.csv --window 50 --out two --keep-runs 1");
    expect(stdout).toMatch(new RegExp(`held another job.*two/runs/${runId}`, "s"));
  });
});

test.runIf(fs.existsSync("/dev/shm")).each(["latest", "work"])("%s/ may be on another file system", async (name) => {
  using elsewhere = fs.mkdtempDisposableSync("/dev/shm/factorfold-");
  fs.mkdirSync(path(`far-${name}`));
  fs.symlinkSync(elsewhere.path, path(`far-${name}/${name}`));
  for (const window of [50, 40])
    expect((await here(`run panel.csv --window ${window} --factors 2 --out far-${name}`)).code).toBe(0);
  expect((await here(`export far-${name} loadings`)).stdout).toBe((await here("export done loadings")).stdout);
  expect(fs.lstatSync(path(`far-${name}/${name}`)).isSymbolicLink()).toBe(true);
});

describe("export", () => {
  test("keeps a file's mode", async () => {
    fs.writeFileSync(path("private.csv"), "old", { mode: 0o600 });
    await here("export done folds -o private.csv --force");
    expect([fs.statSync(path("private.csv")).mode & 0o777, text("private.csv").slice(0, 5)]).toEqual([0o600, "as_of"]);
  });

  test("writes into a named pipe", async () => {
    const { stdout } = await shell("mkfifo pipe; cat pipe & factorfold export done folds -o pipe --force; wait");
    expect(stdout).toBe((await here("export done folds")).stdout);
    expect(fs.statSync(path("pipe")).isFIFO()).toBe(true);
  });

  test("says nothing when its reader stops early", async () => {
    expect(await shell("factorfold export done loadings | head -c 5")).toEqual({
      code: 0,
      stdout: "as_of",
      stderr: "",
    });
  });

  test("keeps every asset's name apart", async () => {
    const names = ["date", "as_of", "=x", "'=x", ..."ABCD"];
    const lines = csvOf(rows, names).replace(/^date/, "day");
    fs.writeFileSync(path("names.csv"), lines);
    await here(`run names.csv ${JOB} --date-column day --out names --tables loadings,residuals`);
    for (const table of ["loadings --columns sd", "residuals --columns residual"]) {
      const [header] = (await here(`export names ${table} --wide`)).stdout.split("\n");
      expect(new Set(header.split(",")).size, header).toBe(1 + names.length);
    }
  });
});

test("ids that become one are named, and refused if their values clash", async () => {
  const long = (value) => {
    const cells = csvOf(rows)
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => line.split(","));
    const lines = cells.flatMap(([date, ...values], row) =>
      values.map((one, i) => `${date},${i ? i : row % 2 ? "\u00e9" : "e\u0301"},${one}`),
    );
    return ["date,asset,return", ...lines, ...(value ? [`${cells[0][0]},\u00e9,${value}`] : [])].join("\n");
  };
  fs.writeFileSync(path("merged.csv"), long());
  const { omissions } = JSON.parse((await here(`plan merged.csv ${JOB} --json`)).stdout);
  expect(JSON.stringify(omissions)).toMatch(/merged_names.*\u00e9/);
  fs.writeFileSync(path("clash.csv"), long(0.01));
  expect(await here(`plan clash.csv ${JOB}`)).toMatchObject({ code: 2, stderr: expect.stringContaining("rename one") });
});

test("demo leaves a user's file of the same name, and simulate wants a path for each output", async () => {
  fs.mkdirSync(path("demo/demo-market"), { recursive: true });
  fs.writeFileSync(path("demo/demo-market/sectors.csv"), "mine");
  expect(await here("demo --out demo")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("sectors.csv is not the demo's"),
  });
  expect([text("demo/demo-market/sectors.csv"), fs.readdirSync(path("demo/demo-market"))]).toEqual([
    "mine",
    ["sectors.csv"],
  ]);
  expect((await here("simulate same.csv --planted ./same.csv --force")).code).toBe(2);
  expect(fs.existsSync(path("same.csv"))).toBe(false);
});

test("a folder that holds its own output reads as it did before", async () => {
  fs.mkdirSync(path("within"));
  fs.copyFileSync(path("panel.csv"), path("within/panel.csv"));
  const run = async () => JSON.parse((await factorfold(`run . ${JOB} --json`, path("within"))).stdout);
  const first = await run();
  expect((await run()).repeats).toBe(first.runId);
});

fs.mkdirSync(path("locked"), { mode: 0o555 });
const LONG = "x".repeat(300);
test.each([
  ...(process.getuid?.() === 0 ? [] : [["locked/out", "permission was denied"]]),
  ["panel.csv/out", "is a file"],
  [LONG, "too long"],
])("a place that cannot be written is refused in plain words: %#", async (place, reason) => {
  const commands = [
    `run panel.csv ${JOB} --out ${place}`,
    `export done folds -o ${place}.csv`,
    `simulate ${place}.csv`,
    `demo --out ${place}`,
  ];
  for (const command of commands) {
    const { code, stderr } = await here(command);
    expect([code > 0, stderr], command).toEqual([true, expect.stringContaining(reason)]);
    expect(stderr).not.toMatch(/\bE[A-Z]{4,}\b|\n +at /);
  }
});
