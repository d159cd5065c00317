import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Stack } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { Factorfold } from "../../infra/index.ts";
import { failureOf } from "../../shared/cloud/failure.ts";
import { upload } from "../../shared/cloud/upload.ts";
import { S3Store } from "../../shared/store/s3-store.ts";
import { startFakeS3 } from "../support/fake-s3.ts";
import { startSteps } from "../support/lambda.ts";
import { BUCKET, refusals } from "../support/template.ts";
import { expectSameTables, factorfold } from "./helpers.ts";

const stack = new Stack();
new Factorfold(stack, "Engine", {
  schedules: { watched: { cron: "0 9 ? * MON-FRI *", job: { panel: "inputs/market.csv" } } },
});
const template = Template.fromStack(stack).toJSON();

const folder = mkdtempSync(join(tmpdir(), "factorfold-"));
const s3 = await startFakeS3({ buckets: [BUCKET] });
Object.assign(process.env, s3.env);
const { plan, fitTasks, reduce, tasksOf, ...steps } = startSteps(s3, { FACTORFOLD_MONITORING: '{"stack":"Desk"}' });

const JOB = { panel: "inputs/market.csv", window: 60, factors: 3, foldsPerTask: 50 };
const pathsUnder = (prefix) => [...s3.objects.keys()].filter((path) => path.startsWith(`${BUCKET}/${prefix}`));
const run = async (job) => reduce(await fitTasks(await plan(job)));
const damage = (prefix) => s3.put(pathsUnder(prefix)[0], Buffer.from("damaged"));

beforeAll(async () => {
  await factorfold("simulate market.csv --rows 200 --assets 20 --gaps 0.01", folder);
  await factorfold("run market.csv --window 60 --factors 3 --folds-per-task 50 --out local", folder);
  s3.put(`${BUCKET}/inputs/market.csv`, readFileSync(join(folder, "market.csv")));
});
afterEach(() => {
  Object.assign(s3.settings, { region: "us-east-1", objectLock: false });
  s3.faults.length = 0;
  expect(refusals(template, s3.requests.splice(0))).toEqual([]);
});
afterAll(async () => {
  steps.close();
  await s3.close();
  rmSync(folder, { recursive: true });
});

describe("the bundles", () => {
  it("publish what a local run does, and log the run and each task", async () => {
    const { runId, ...output } = await run(JOB);
    const out = `s3://${BUCKET}/results/adhoc/market`;
    expect(output).toEqual({
      status: "published",
      latestRunId: runId,
      out,
      manifest: `${out}/runs/${runId}/manifest.json`,
      tasks: { total: 3, computed: 3, reused: 0 },
    });
    await expectSameTables(out, join(folder, "local"));
    const logged = steps.logs.map((line) => JSON.parse(line).message).filter((message) => message.runId === runId);
    expect(logged.map(({ event, task }) => task ?? event)).toEqual([
      "planned",
      0,
      1,
      2,
      "oriented",
      "encoded",
      "published",
    ]);
    expect(new Set(s3.requests.map(({ caller }) => caller))).toEqual(
      new Set(["plan", "fit", "orient", "encode", "reduce", "ak"]),
    );
  });

  it("reuse stored tasks, and prune all of an old run", async () => {
    const job = { ...JOB, out: "results/nightly", keepRuns: 1 };
    const first = await run({ ...job, tables: ["folds", "residuals"] });
    await run(job);
    await run(job);
    expect(tasksOf(await plan(job))).toEqual([]);
    expect(
      pathsUnder("results/nightly/").filter((path) => path.includes(first.runId) || path.includes("residuals")),
    ).toEqual([]);
    expect(pathsUnder("results/nightly/work/details/")).toHaveLength(3);
  });

  it.each(["chunks", "results", "details"])("go round again when one of the %s is damaged", async (kind) => {
    const job = { ...JOB, out: `results/${kind}` };
    const round = await plan(job);
    if (kind !== "chunks") await fitTasks(round);
    damage(`results/${kind}/work/${kind}/`);
    if (kind === "chunks") await fitTasks(round);
    const previous = await reduce(round);
    expect(previous).toEqual({ status: "incomplete", runId: round.runId, round: 1 });
    expect(await reduce(await fitTasks(await plan(job, previous)))).toMatchObject({
      status: "published",
      runId: round.runId,
    });
    await expectSameTables(round.job.out, join(folder, "local"));
  });

  it("give up in the last round", async () => {
    const round = await plan({ ...JOB, out: "results/never" }, { round: 4 });
    await expect(reduce(round)).rejects.toMatchObject({
      name: "IncompleteRunError",
      message: expect.stringContaining("after 5 tries"),
    });
    expect(pathsUnder("results/never/latest/")).toEqual([]);
  });

  it("store nothing for a plan that another version made", async () => {
    const round = { ...(await plan({ ...JOB, out: "results/redeployed" })), engine: "older" };
    expect(await reduce(await fitTasks(round))).toMatchObject({ status: "incomplete" });
    expect(pathsUnder("results/redeployed/work/results/")).toEqual([]);
  });

  it("say which folds failed, and why", async () => {
    const round = await plan({ ...JOB, out: "results/failing" });
    const [first, second] = tasksOf(round);
    const explain = async () =>
      (await failureOf({ name: "Factorfold" }, { name: "x", status: "FAILED" }, { state: "Fit", round })).message;
    await fitTasks(round, [first]);
    expect(await explain()).toContain(`2 of 3 tasks did not finish, starting with the folds from ${second.from}`);
    s3.faults.push({ answer: 403, method: "PUT", key: second.result });
    await expect(fitTasks(round, [second])).rejects.toMatchObject({ name: "StorageError" });
    expect(await explain()).toContain(`Task 1, the folds from ${second.from} to ${second.to}: Could not write`);
    s3.faults.length = 0;
    await fitTasks(round, [second]);
    expect(await explain()).not.toContain("Task 1");
  });

  it("keep every payload small for 20,000 tasks", async () => {
    await factorfold("simulate long.csv --rows 20009 --assets 3 --factors 1", folder);
    s3.put(`${BUCKET}/inputs/long.csv`, readFileSync(join(folder, "long.csv")));
    steps.invocations.length = 0;
    const round = await plan({ panel: "inputs/long.csv", window: 10, factors: 1, foldsPerTask: 1 });
    const tasks = tasksOf(round);
    expect(tasks).toHaveLength(20_000);
    await fitTasks(round, tasks.slice(-1));
    // The Map gathers an empty object from each task before it discards them.
    const payloads = [...steps.invocations.flatMap(({ event, payload }) => [event, payload]), tasks.map(() => ({}))];
    for (const payload of payloads) expect(JSON.stringify(payload).length).toBeLessThan(256 * 1024);
  });

  it.each([
    [[], "A job is an object of options"],
    [{ ...JOB, windw: 5 }, "Did you mean window?"],
    [{ ...JOB, panel: "inputs/none.csv" }, "inputs/none.csv does not exist"],
    [{ ...JOB, caps: "s3://other/caps.csv" }, "--caps s3://other/caps.csv is outside s3://factorfold/inputs/"],
    [{ ...JOB, out: "inputs/x" }, "--out inputs/x is outside s3://factorfold/results/"],
    [{ ...JOB, out: "results/" }, "--out needs a folder of its own"],
  ])("refuse %j", async (job, message) => {
    await expect(plan(job)).rejects.toMatchObject({ name: "InputError", message: expect.stringContaining(message) });
  });

  it.each(["plan", "fit", "reduce"])("refuse a job that memory.%s could not hold, before the fan-out", async (size) => {
    const deployment = {
      ...steps.deployment,
      limits: { ...steps.deployment.limits, [size]: { seconds: 450, bytes: 2 ** 20 } },
    };
    const { error } = await steps.invoke("plan", { deployment, job: JOB, previous: { round: 0 } });
    expect(error).toMatchObject({ errorType: "InputError", errorMessage: expect.stringContaining(`memory.${size}`) });
  });
});

describe("uploads", () => {
  it("send a folder once, without its hidden files, and to a new place when it changes", async () => {
    const path = join(folder, "by asset");
    mkdirSync(path);
    for (const name of ["A.csv", ".env"]) writeFileSync(join(path, name), "1");
    const address = await upload(path, steps.deployment.bucket);
    expect(pathsUnder("inputs/uploads/")).toEqual([`${address.slice("s3://".length)}/A.csv`]);
    expect(await upload(path, steps.deployment.bucket)).toBe(address);
    expect(s3.requests.filter(({ method }) => method === "PUT")).toHaveLength(1);
    writeFileSync(join(path, "A.csv"), "2");
    expect(await upload(path, steps.deployment.bucket)).not.toBe(address);
  });
});

describe("factorfold plan", () => {
  it("counts stored tasks, prices the others, and writes nothing", async () => {
    const line = "plan market.csv --window 60 --factors 3 --json";
    const stored = JSON.parse((await factorfold(`${line} --folds-per-task 50 --out local`, folder)).stdout);
    expect(stored).toMatchObject({ folds: 141, tasks: { total: 3, stored: 3, toFit: 0 } });
    const { tasks, cloud } = JSON.parse(
      (await factorfold(`${line} --folds-per-task 1 --out s3://${BUCKET}/new`, folder)).stdout,
    );
    expect(tasks).toEqual({ total: 141, stored: 0, toFit: 141, foldsPerTask: 1 });
    expect(cloud.costs.stepFunctions).toBeCloseTo(((10 + 3 * (141 + 1)) * 0.025) / 1000, 10);
    expect(cloud.seconds).toBeGreaterThan(stored.cloud.seconds);
    expect(pathsUnder("new")).toEqual([]);
  });

  it("prints its assumptions", async () => {
    const { stdout } = await factorfold("plan market.csv --window 60", folder);
    expect(stdout).toMatch(
      /Folds +141.*Stages .*\d+\s+MB\s+to\s+plan.*to\s+reduce.*Cloud +about \d+ s and \$0\.\d+.*Assumes +The default stack/s,
    );
  });
});

describe("a bucket of one's own", () => {
  it("with Object Lock works, and prune says that versions stay", async () => {
    s3.settings.objectLock = true;
    const { out } = await run({ ...JOB, out: "results/locked" });
    await expectSameTables(out, join(folder, "local"));
    const large = new S3Store(out, { sizes: { uploadPart: 10, wholeCopy: 10, copyPart: 10, leastPart: 10 } });
    await large.write("parts", Buffer.alloc(25));
    await large.join("joined", [Buffer.alloc(12), Buffer.alloc(12)]);
    expect((await factorfold(`prune ${out}`, folder)).stdout).toContain("expires noncurrent versions");
  });

  it("in another region is refused before anything is read", async () => {
    s3.settings.region = "eu-west-1";
    await expect(plan(JOB)).rejects.toThrow("is in eu-west-1 and the stack in us-east-1");
    expect(s3.requests.map(({ operation }) => operation)).toEqual(["HeadBucket"]);
  });
});

it("watch tells when a schedule has had no success for too long, even if it never had one", async () => {
  const out = `s3://${BUCKET}/results/watched`;
  const look = async () => {
    const logged = steps.logs.length;
    await steps.invoke("watch", { schedules: { watched: { out, maxSilenceDays: 4 } } });
    await expect.poll(() => steps.logs.length).toBe(logged + 1);
    return JSON.parse(steps.logs.at(-1));
  };
  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
  expect(await look()).toEqual({
    _aws: {
      Timestamp: expect.any(Number),
      CloudWatchMetrics: [
        { Namespace: "factorfold", Dimensions: [["Stack", "Schedule"]], Metrics: [{ Name: "Overdue" }] },
      ],
    },
    ...{ Stack: "Desk", Schedule: "watched", Overdue: 0 },
  });
  s3.objects.get(`${BUCKET}/results/watched/work/watched.json`).modified = daysAgo(4.1);
  expect((await look()).Overdue).toBe(1);

  await run({ ...JOB, out: "results/watched" });
  await expect.poll(() => steps.logs.at(-1)).toContain("published");
  const path = `${BUCKET}/results/watched/latest/manifest.json`;
  const manifest = JSON.parse(`${s3.objects.get(path).bytes}`);
  for (const [days, Overdue] of [
    [3.9, 0],
    [4.1, 1],
  ]) {
    manifest.summary.panel.last = daysAgo(6).toISOString().slice(0, 10);
    s3.put(path, Buffer.from(JSON.stringify({ ...manifest, finishedAt: daysAgo(days) })));
    expect(await look()).toMatchObject({ Overdue, DataAgeDays: 6 });
  }
});
