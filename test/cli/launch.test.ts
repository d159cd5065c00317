import { cpSync, readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { execute, ROOT } from "../support/cli.js";
import { scratchFolder } from "../support/runs.js";

const scratch = scratchFolder();
const built = join(ROOT, "dist/cli");
const saved = readdirSync(built).filter((name) => name.endsWith(".bytecode"));
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

test("the build saves one file of bytecode for each kind of thread", () => {
  expect(saved.map((name) => name.split(".")[0]).sort()).toEqual(["main", "worker"]);
});

test.each([
  ["missing", (path) => rmSync(path)],
  ["cut short", (path) => truncateSync(path, 1000)],
])("the command starts when its bytecode is %s", async (name, spoil) => {
  const copy = join(scratch, name);
  cpSync(built, copy, { recursive: true });
  for (const file of saved) spoil(join(copy, file));
  const { code, stdout } = await execute(process.execPath, [join(copy, "main.cjs"), "--version"]);
  expect([code, stdout.trim()]).toEqual([0, version]);
});
