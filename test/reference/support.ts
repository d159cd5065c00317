// These tests read real panels and right answers in place, from a folder beside the project.
import { join } from "node:path";
import { expect } from "vitest";
import { tool } from "../../scripts/conda.ts";
import { execute, factorfold, ROOT } from "../support/cli.ts";

export const REFERENCE = join(ROOT, "../shared");

export const python = (...args) => execute(tool("python", "python"), ["-B", ...args], { cwd: REFERENCE });

/** Runs a command in that folder, and returns its JSON. */
export async function json(words) {
  const { code, stdout, stderr } = await factorfold(`${words} --json`, REFERENCE);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

export async function expectToMatch(out, expected) {
  const { stdout, stderr } = await python("reference/compare.py", out, expected);
  expect(stdout + stderr).toMatch(/^\d+ tables match\n$/);
}
