import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { mapConcurrently } from "../../shared/concurrency.ts";
import { LATEST, resultKey } from "../../shared/output/layout.ts";
import { readManifest } from "../../shared/output/manifest.ts";
import { Random } from "../../shared/random.ts";
import { findManifest } from "../../shared/results/stored-result.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { readPlan } from "../../shared/workflow/stored-plan.ts";
import { execute, ROOT } from "../support/cli.ts";
import { runHere } from "../support/run-here.ts";
import { bitsOf, csvOf, market } from "../support/runs.ts";
import { bothStores, expectLatest, expectSound, runIdsInLatest } from "../support/stores.ts";

const { folder, kinds } = await bothStores();
const panel = join(folder, "panel.csv");
writeFileSync(panel, csvOf(market({ rows: 288, assets: 12 })));
const job = { panel, window: 40, factors: 2, step: 2, foldsPerTask: 7, tables: ["folds", "factors", "ic", "loadings"] };
const earlier = { ...job, step: 300, tables: ["folds", "factors", "components"] };

// Inside the package, where the libraries that stay outside the bundle can be found.
const program = join(ROOT, ".cache", `doomed-run-${process.pid}.mjs`);
mkdirSync(join(ROOT, ".cache"), { recursive: true });
afterAll(() => rmSync(program));
await build({
  entryPoints: [join(ROOT, "test/support/doomed-run.ts")],
  outfile: program,
  bundle: true,
  format: "esm",
  platform: "node",
  mainFields: ["module", "main"],
  alias: { "parquet-wasm/node": join(ROOT, "node_modules/parquet-wasm/node/parquet_wasm.js") },
  external: ["*/parquet_wasm.js"],
  banner: { js: 'import{createRequire as __r}from"node:module";const require=__r(import.meta.url);' },
});

async function killAt(point, out) {
  const store = await openStore(out);
  await runHere(store, { ...earlier, out });
  await store.write("latest/notes.txt", Buffer.from("mine"));
  return { store, ...(await execute(process.execPath, [program, JSON.stringify({ ...job, out }), `${point}`])) };
}

test.each(kinds)(
  "kill -9 at 100 seeded points in %s leaves a sound output, which the next run completes",
  { timeout: 600_000 },
  async (_, location) => {
    const whole = await killAt(-1, location());
    const points = Number(whole.stdout);
    expect(points, whole.stderr).toBeGreaterThanOrEqual(100);
    const tables = (store) =>
      Promise.all(job.tables.map(async (name) => bitsOf(await store.read(`latest/${name}/data.parquet`))));
    const want = await tables(whole.store);
    const results = (await readPlan(whole.store, (await findManifest(whole.store)).runId)).tasks.map(
      ({ result }) => result,
    );
    const random = new Random(points);
    const chosen = Array.from({ length: 100 }, (_, i) => Math.floor((points * (i + random.uniform())) / 100));
    const named = await mapConcurrently(chosen, 2, async (point) => {
      const out = location();
      const { store, stdout } = await killAt(point, out);
      expect(stdout).toBe("");
      const { job: published } = await expectSound(store);
      // A folder shows one run at every instant, and S3 does after the next command.
      if (!store.disk) await findManifest(store);
      expect(await runIdsInLatest(store)).toEqual([(await readManifest(store, LATEST)).runId]);
      const keys = new Set((await store.list("work/")).map(({ key }) => key));
      const stored = results.filter((name) => keys.has(resultKey(name))).length;
      const { manifest } = await runHere(store, { ...job, out });
      expect(manifest.tasks).toEqual({ total: 18, computed: 18 - stored, reused: stored });
      expect((await tables(store)).map((bits, at) => bits === want[at])).not.toContain(false);
      expect(await store.read("latest/notes.txt")).toHaveLength(4);
      await store.delete(["latest/notes.txt"]);
      await expectLatest(store, manifest);
      return published.step;
    });
    expect(new Set(named)).toEqual(new Set([earlier.step, job.step]));
  },
);
