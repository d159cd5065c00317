import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type BuildOptions, build } from "esbuild";
import { generate } from "./generate.ts";

const require = createRequire(import.meta.url);

/** Bundles carry their libraries inside: one file loads several times faster than the hundreds that it came from. */
const common: BuildOptions = {
  mainFields: ["module", "main"],
  bundle: true,
  platform: "node",
  target: "node26",
  logLevel: "error",
};

const program: BuildOptions = { ...common, minify: true };
const modules: BuildOptions = { format: "esm", splitting: true };

await generate();
rmSync("dist", { recursive: true, force: true });
await Promise.all([
  // Node starts CommonJS without its asynchronous loader, which saves each thread 30 ms.
  build({
    ...program,
    entryPoints: { "main.bundle": "cli/main.ts", "worker.bundle": "shared/local/worker.ts" },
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
    // Those whose classes the caller also uses, and those that are large and seldom needed.
    external: [
      "apache-arrow",
      "ml-matrix",
      "aws-cdk-lib",
      "constructs",
      "parquet-wasm",
      "@aws-sdk/*",
      "read-excel-file",
    ],
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  }),
]);
for (const name of ["main", "worker"]) {
  // Node's own cache of compiled code. It is written at once, since a thread may be stopped without notice.
  const lines = [
    "#!/usr/bin/env node",
    'const { enableCompileCache, flushCompileCache } = require("node:module");',
    "enableCompileCache();",
    `require("./${name}.bundle.cjs");`,
    "flushCompileCache();",
  ];
  writeFileSync(`dist/cli/${name}.cjs`, `${lines.join("\n")}\n`, { mode: 0o755 });
}
copyFileSync(require.resolve("parquet-wasm/node/parquet_wasm_bg.wasm"), "dist/lambda/parquet_wasm_bg.wasm");
writeFileSync("dist/lambda/package.json", '{ "type": "module" }\n');

// Imported only now: it needs the generated files.
const { jobJsonSchema } = await import("./job-json-schema.ts");
writeFileSync("dist/job.schema.json", `${JSON.stringify(jobJsonSchema(), null, 2)}\n`);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });
