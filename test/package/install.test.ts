import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { blocksOf } from "../support/docs.ts";
import { csvOf, market, scratchFolder } from "../support/runs.ts";
import { newProject, pack } from "./support.ts";

const folder = scratchFolder();
const { tarball, files } = await pack(folder);
const fromGit = `install --allow-git=root 'git+${pathToFileURL(ROOT)}'`;
const installs = {
  "a tarball": `npm install '${tarball}'`,
  "the last commit, with npm 11": `npx --yes npm@11 ${fromGit}`,
  "the last commit, with npm 12": `npx --yes npm@12 ${fromGit}`,
};

test("the package holds the build, the docs and the licence, and no tests or data", () => {
  expect(files).toEqual(expect.arrayContaining(["LICENSE", "README.md", "dist/job.schema.json"]));
  expect(
    files.filter(
      (path) => !/^(dist\/.*\.(c?js|d\.ts|json|wasm)|docs\/.*\.(md|png)|\w+\.md|LICENSE|package\.json)$/.test(path),
    ),
  ).toEqual([]);
});

test.each(Object.keys(installs))("installed from %s, it runs and synthesizes", { timeout: 400_000 }, async (source) => {
  const project = join(folder, source);
  const sh = newProject(project);
  await sh(`${installs[source]} --no-audit --no-fund`);
  expect(existsSync(join(project, "node_modules/aws-cdk-lib"))).toBe(false);
  expect(await sh("npx factorfold demo")).toMatch(/After costs.*The risk model is calibrated.*3 planted factors/s);
  writeFileSync(join(project, "mine.csv"), csvOf(market({ rows: 200, assets: 20 })));
  expect(JSON.parse(await sh("npx factorfold run mine.csv --window 100 --json")).summary.folds.count).toBe(101);

  const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  await sh(
    `npm install --no-audit --no-fund ${["aws-cdk-lib", "constructs"].map((name) => `${name}@${devDependencies[name].replace("^", "")}`).join(" ")}`,
  );
  writeFileSync(join(project, "app.js"), blocksOf("docs/cloud.md", "ts")[0]);
  await sh("CDK_OUTDIR=cdk.out node app.js");
  expect(readFileSync(join(project, "cdk.out/Research.template.json"), "utf8")).toContain(
    "AWS::StepFunctions::StateMachine",
  );
  const asset = readdirSync(join(project, "cdk.out")).find((name) => name.startsWith("asset."));
  expect(
    await sh(`node -e 'import("./cdk.out/${asset}/reduce.js").then(({ handler }) => console.log(typeof handler))'`),
  ).toBe("function\n");
});
