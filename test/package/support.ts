import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { execute, ROOT } from "../support/cli.ts";

/** An empty project outside the checkout. Returns a shell for it that fails the test on an error. */
export function newProject(folder) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const outside = (process.env.PATH ?? "").split(delimiter).filter((path) => !path.startsWith(ROOT));
  const PATH = [join(folder, "node_modules/.bin"), dirname(process.execPath), ...outside].join(delimiter);
  return async (line) => {
    const { code, stdout, stderr } = await execute("bash", ["-c", line], {
      cwd: folder,
      env: { ...process.env, PATH },
    });
    expect(code, `${line}\n${stdout}\n${stderr}`).toBe(0);
    return stdout;
  };
}

/** Packs the last build into the folder. */
export async function pack(folder) {
  const { stdout } = await execute("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", folder], {
    cwd: ROOT,
  });
  const [{ filename, files }] = Object.values(JSON.parse(stdout));
  return { tarball: join(folder, filename), files: files.map(({ path }) => path) };
}
