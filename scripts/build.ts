import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type BuildOptions, build } from "esbuild";
import { generate } from "./generate.ts";

const require = createRequire(import.meta.url);

const common: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node26",
  logLevel: "error",
};

/** Programs carry their libraries inside: one file loads several times faster than the hundreds that it came from. */
const program: BuildOptions = { ...common, mainFields: ["module", "main"], minify: true };
const modules: BuildOptions = { format: "esm", splitting: true };

await generate();
rmSync("dist", { recursive: true, force: true });
await Promise.all([
  // Node starts CommonJS without its asynchronous loader, which saves each thread 30 ms.
  build({
    ...program,
    entryPoints: { main: "cli/main.ts", worker: "shared/local/worker.ts" },
    outdir: "dist/cli",
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    define: { "import.meta.url": "__filename" },
    supported: { "dynamic-import": false },
    external: ["parquet-wasm", "@aws-sdk/*"],
  }),
  build({
    ...program,
    entryPoints: ["functions/*.ts"],
    ...modules,
    outdir: "dist/lambda",
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url),__dirname=import.meta.dirname;',
    },
  }),
  build({
    ...common,
    ...modules,
    entryPoints: { index: "shared/index.ts", cdk: "infra/index.ts" },
    outdir: "dist/library",
    packages: "external",
  }),
]);
copyFileSync(require.resolve("parquet-wasm/node/parquet_wasm_bg.wasm"), "dist/lambda/parquet_wasm_bg.wasm");
writeFileSync("dist/lambda/package.json", '{ "type": "module" }\n');

// Imported only now: it needs the generated files.
const { jobJsonSchema } = await import("./job-json-schema.ts");
writeFileSync("dist/job.schema.json", `${JSON.stringify(jobJsonSchema(), null, 2)}\n`);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });
