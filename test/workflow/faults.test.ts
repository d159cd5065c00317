import { describe, expect, test } from "vitest";
import { InputError, StorageError } from "../../shared/errors.ts";
import { CHUNKS, LATEST, RESULTS } from "../../shared/output/layout.ts";
import { Random } from "../../shared/random.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { MAX_ROUNDS } from "../../shared/workflow/reduce.ts";
import { runHere } from "../support/run-here.ts";
import { expectSameTables, inputsOf, market, panelOf, runOn } from "../support/runs.ts";
import { bothStores, expectLatest, expectSound, intercepted } from "../support/stores.ts";

const { s3, kinds } = await bothStores();
const rows = market({ rows: 200, assets: 12 });
const job = { window: 40, factors: 2, foldsPerTask: 40, tables: ["folds", "factors", "ic"] };
const other = { ...job, scale: "covariance", tables: ["folds", "factors", "loadings"] };
const clean = await runOn(rows, job);
const keysIn = async (store, folder) => (await store.list(folder)).map(({ key }) => key);
const text = (words) => Buffer.from(words);

describe.each(kinds)("in %s", (_, location) => {
  const fresh = () => openStore(location());

  test("damaged and missing pieces are made again, never used", async () => {
    const store = await fresh();
    await runOn(rows, job, { store });
    const [results, chunks] = [await keysIn(store, RESULTS), await keysIn(store, CHUNKS)];
    const flipped = await store.read(results[0]);
    flipped[flipped.length >> 1] ^= 1;
    await store.write(results[0], flipped);
    await store.write(results[1], (await store.read(results[1])).subarray(0, 100));
    await store.copy(results[4], results[2]);
    await store.delete([results[3]]);
    for (const key of chunks) await store.write(key, new Uint8Array());
    const again = await runOn(rows, { ...job, driftLag: 3 }, { store });
    expect(again.manifest.tasks).toEqual({ total: 5, computed: 4, reused: 1 });
    expectSameTables(again, clean);
  });

  test.each(["details/", "parts/", "orientations", "encoding"])(
    "a run survives one damaged piece in %s",
    async (kind) => {
      const store = await fresh();
      let damaged = 0;
      const flaky = intercepted(store, (method, key, call) =>
        method === "write" && key.includes(kind) && damaged++ === 0 ? call(key, text("damaged")) : call(),
      );
      expectSameTables(await runOn(rows, other, { store: flaky }), await runOn(rows, other));
      expect(damaged).toBeGreaterThan(1);
    },
  );

  test("a result that never stays stored fails the run after the last round, and publishes nothing", async () => {
    const store = await fresh();
    const { manifest } = await runOn(rows, other, { store });
    let [lost, attempts] = [undefined, 0];
    const leaky = intercepted(store, async (method, key, call) => {
      if (method === "write" && key.startsWith(RESULTS)) lost ??= key;
      return method === "write" && key === lost ? attempts++ : call();
    });
    await expect(runOn(rows, job, { store: leaky })).rejects.toThrow(
      /folds from 2020-02-09 to 2020-03-19 were missing/,
    );
    expect(attempts).toBe(MAX_ROUNDS);
    await expectLatest(store, manifest);
  });

  test("storage that fills up at any write harms nothing, and the next run goes on from the stored tasks", async () => {
    for (let room = 0, finished = false; !finished; room++) {
      const store = await fresh();
      await runOn(rows.slice(0, 50), other, { store });
      const before = (await keysIn(store, RESULTS)).length;
      let writes = 0;
      const full = intercepted(store, async (method, key, call, [, body]) => {
        if (!["write", "copy"].includes(method) || writes++ < room) return call();
        const error = new StorageError("the disk is full");
        if (method === "copy" || body instanceof Uint8Array) throw error;
        return call(
          key,
          (async function* () {
            for await (const bytes of body) {
              yield bytes.subarray(0, 3);
              throw error;
            }
          })(),
        );
      });
      finished = await runOn(rows, job, { store: full }).then(
        () => true,
        (error) => expect(error.message).toBe("the disk is full") && false,
      );
      expect(await expectSound(store)).toBeDefined();
      const stored = (await keysIn(store, RESULTS)).length - before;
      const next = await runOn(rows, job, { store });
      expect(next.manifest.tasks.reused).toBe(stored);
      expectSameTables(next, clean);
      await expectLatest(store, next.manifest);
    }
  });

  test("two runs at once both end, and latest/ is then the newer one entirely", async () => {
    for (let seed = 0; seed < 12; seed++) {
      const store = await fresh();
      const random = new Random(seed);
      const slowed = (most) =>
        intercepted(store, async (_, key, call) => {
          if (key.startsWith(LATEST)) await new Promise((resolve) => setTimeout(resolve, most * random.uniform() ** 3));
          return call();
        });
      const runs = await Promise.all([
        runOn(rows, job, { store: slowed(40) }),
        runOn(rows, seed % 3 ? other : job, { store: slowed(25) }),
      ]);
      await expectLatest(store, runs.map(({ manifest }) => manifest).sort((a, b) => (a.runId < b.runId ? 1 : -1))[0]);
    }
  });

  test("no table of an earlier job lingers, and other people's files stay", async () => {
    const store = await fresh();
    await runOn(rows, { ...job, report: true }, { store });
    const theirs = ["latest/notes.txt", "latest/mine/data.parquet", "latest/ic/copy.csv"];
    for (const key of theirs) await store.write(key, text("theirs"));
    await runOn(rows, other, { store });
    const ours = ["factors/data.parquet", "folds/data.parquet", "loadings/data.parquet", "manifest.json"].map(
      (file) => LATEST + file,
    );
    expect(await keysIn(store, LATEST)).toEqual([...ours, ...theirs].sort());
  });

  test("a user's copy of a table is theirs, even where a later job would write", async () => {
    const store = await fresh();
    await runOn(rows, job, { store });
    const copies = ["latest/factors_march/data.parquet", "latest/loadings/data.parquet"];
    for (const key of copies) await store.copy("latest/factors/data.parquet", key);
    await runOn(rows, { ...job, window: 50, keepRuns: 1 }, { store });
    await expect(runOn(rows, other, { store })).rejects.toThrow(/loadings.data.parquet was not written by factorfold/);
    expect(await keysIn(store, LATEST)).toEqual(expect.arrayContaining(copies));
  });

  test.each(["manifest.json", "report.html", "ic/data.parquet"])(
    "someone else's %s is never replaced",
    async (file) => {
      const store = await fresh();
      await store.write(LATEST + file, text('{"theirs": true}'));
      await expect(runOn(rows, { ...job, report: true }, { store })).rejects.toThrow(/was not written by factorfold/);
      expect(await keysIn(store, "")).toEqual([LATEST + file]);
    },
  );

  test("bad input leaves the earlier result as it was", async () => {
    const store = await fresh();
    const { manifest } = await runOn(rows, job, { store });
    await expect(runOn(rows.slice(0, 20), job, { store })).rejects.toThrow(InputError);
    await expect(
      runOn(
        rows.map((values) => values.map((value, i) => (i < 2 ? value : 0))),
        job,
        { store },
      ),
    ).rejects.toThrow(/No fold/);
    await expectLatest(store, manifest);
  });

  test("an aborted run keeps its finished tasks and publishes nothing", async () => {
    const store = await fresh();
    const controller = new AbortController();
    const onProgress = (event) => event.done === 2 && controller.abort(new Error("enough"));
    const running = runHere(store, { panel: "p", report: false, ...job }, inputsOf(panelOf(rows)), {
      signal: controller.signal,
      onProgress,
    });
    await expect(running).rejects.toThrow("enough");
    expect(await keysIn(store, LATEST)).toEqual([]);
    expect((await runOn(rows, job, { store })).manifest.tasks.reused).toBe(2);
  });
});

describe("S3 answering", () => {
  test.each([500, 503, 409, "cut"])(
    "%s to the first request for every key costs nothing but a retry",
    async (answer) => {
      const store = await openStore(kinds[1][1]());
      const methods = answer === 409 ? ["PUT"] : ["GET", "PUT"];
      s3.faults.push(...methods.map((method) => ({ answer, method, attempts: [1] })));
      const result = await runOn(rows, job, { store }).finally(() => s3.faults.splice(0));
      expectSameTables(result, clean);
      await expectLatest(store, result.manifest);
    },
  );

  test("503 to one table for good fails the run, and the next one redoes no task", async () => {
    const store = await openStore(kinds[1][1]());
    const { manifest } = await runOn(rows, other, { store });
    s3.faults.push({ answer: 503, method: "PUT", key: /runs\/.*\/ic\// });
    await expect(runOn(rows, job, { store }).finally(() => s3.faults.splice(0))).rejects.toThrow(StorageError);
    await expectLatest(store, manifest);
    expect((await runOn(rows, job, { store })).manifest.tasks.computed).toBe(0);
  });
});
