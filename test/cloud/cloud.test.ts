import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { DAY } from "../../shared/panel/panel.ts";
import { S3Store } from "../../shared/store/s3-store.ts";
import { expectSameTables, factorfold } from "../functions/helpers.ts";
import { storeContract } from "../store/contract.ts";
import { csvOf, market, timeOf } from "../support/runs.ts";
import { BUCKET, refusals, resourcesOf } from "../support/template.ts";
import { type OfflineCloud, startOfflineCloud } from "./offline-cloud.ts";

/** 141 folds in 3 tasks. */
const JOB = "market.parquet --window 60 --factors 3 --folds-per-task 50";

/** The arguments of `simulate`. */
const PANELS = [
  "market.parquet --rows 200 --assets 30 --gaps 0.01 --churn 0.1 --planted planted.csv",
  "moving.parquet --rows 200 --assets 40 --exposures linear --characteristics traits.parquet",
];

/** The arguments of `run`. Each is run in the cloud and locally, and the results are compared. */
const CASES = {
  default: "market.parquet --window 60 --reference planted.csv",
  signals: "moving.parquet --window 80 --folds-per-task 50 --signals traits.parquet --cost-bps 2",
  "fold-a-lambda": "market.parquet --window 140 --folds-per-task 1",
  "rp-pca": `${JOB} --method rp-pca --tables folds,factors,predictions,residuals,risk`,
  ipca: "moving.parquet --characteristics traits.parquet --method ipca --window 80 --step 10 --folds-per-task 5",
  autoencoder: "market.parquet --method autoencoder --window 80 --seeds 3 --folds-per-task 2",
};

let cloud: OfflineCloud;
const cli = (line) => factorfold(line, cloud.folder);
const outOf = (name) => `s3://${BUCKET}/results/${name}`;
const runInCloud = (job, name) => cli(`run ${job} --cloud --out results/${name}`);
const invoked = (step) => cloud.lambdas.invocations.filter((invocation) => invocation.step === step);
const expectBaseline = (name) => expectSameTables(outOf(name), join(cloud.folder, "baseline"));
const putMarket = (name) =>
  new S3Store(`s3://${BUCKET}/inputs`).write(name, readFileSync(join(cloud.folder, "market.parquet")));

beforeAll(async () => {
  const nightly = {
    cron: "30 18 ? * MON-FRI *",
    timeZone: "America/New_York",
    onArrival: true,
    job: { panel: "inputs/a.parquet", window: 60, foldsPerTask: 50 },
  };
  cloud = await startOfflineCloud({
    concurrency: 4,
    schedules: { nightly },
    inputs: [{ bucket: "vendor", prefix: "crsp/" }],
  });
  for (const panel of PANELS) await cli(`simulate ${panel}`);
  await cli(`run ${JOB} --out baseline`);
});
afterEach(() => {
  Object.assign(cloud.script, { invoke: undefined, deny: undefined });
  cloud.lambdas.invocations.length = 0;
  // Nothing here enforces IAM, so each test's requests are held against the synthesized policies.
  expect(refusals(cloud.template, cloud.requests.splice(0))).toEqual([]);
});
afterAll(() => cloud?.close());

describe("a cloud run", () => {
  it("sends all the jobs of a comparison through one fan-out", async () => {
    const job = "compare market.parquet --window 40,60 --factors 1-3 --step 5 --by sharpe --json";
    const remote = await cli(`${job} --cloud --out results/compared`);
    expect(remote.code, remote.stderr).toBe(0);
    const [got, want] = [remote, await cli(`${job} --out compared`)].map(({ stdout }) => JSON.parse(stdout));
    expect([got.rows, got.walkForward]).toEqual([want.rows, want.walkForward]);
    expect(["plan", "fit", "reduce"].map((step) => invoked(step).length)).toEqual([1, 6, 1]);
  });

  it.each(Object.entries(CASES))("equals a local one: %s", async (name, job) => {
    const remote = await runInCloud(`${job} --json`, name);
    expect(remote.code, remote.stderr).toBe(0);
    const { tasks, summary } = JSON.parse(remote.stdout);
    expect(new Set(cloud.requests.map(({ caller }) => caller))).toEqual(
      new Set(["user", "plan", "states", "fit", "orient", "encode", "reduce"]),
    );
    expect(invoked("fit")).toHaveLength(job.includes("--folds-per-task 1") ? summary.folds.count : tasks.total);
    for (const { Handler, MemorySize } of resourcesOf(cloud.template, "AWS::Lambda::Function").filter(
      (one) => one.Architectures,
    )) {
      expect(invoked(Handler.split(".")[0]).at(-1)?.peakBytes ?? 0).toBeLessThan(MemorySize * 2 ** 20);
    }
    await cli(`run ${job} --out ${name}`);
    await expectSameTables(outOf(name), join(cloud.folder, name));
  });

  it("prints a local run's summary, and the second time fits and uploads nothing", async () => {
    const middle = ({ stdout }) => /^Panel.*^Tables/ms.exec(stdout)[0];
    const remote = await cli(`run ${JOB} --cloud`);
    expect(middle(remote)).toBe(middle(await cli(`run ${JOB} --out fresh`)));
    expect(remote.stdout).toContain(`${outOf("adhoc/market")}/latest/report.html`);
    expect((await cli(`run ${JOB} --cloud --keep-runs 1`)).stdout).toContain("0 computed, 3 reused");
    expect(invoked("fit")).toHaveLength(3);
    expect(cloud.requests.filter(({ caller, method }) => caller === "user" && method === "PUT")).toEqual([]);
  });

  it("starts from the bare job, twice at once, and is followed by status", async () => {
    await putMarket("market.parquet");
    const input = JSON.stringify({
      panel: "inputs/market.parquet",
      out: "results/twice",
      window: 60,
      factors: 3,
      foldsPerTask: 50,
    });
    const [{ stateMachineArn }] = (await cloud.sfn.listStateMachines()).stateMachines;
    const started = await Promise.all(
      ["one", "two"].map((name) => cloud.sfn.startExecution({ stateMachineArn, name, input })),
    );
    const [one, two] = await Promise.all(
      ["one", "two"].map(async (name) => JSON.parse((await cli(`status ${name} --json`)).stdout)),
    );
    expect(JSON.parse((await cloud.sfn.describeExecution(started[0])).output).manifest).toBe(
      `${outOf("twice")}/runs/${one.runId}/manifest.json`,
    );
    const latest = JSON.parse(Buffer.from(await new S3Store(outOf("twice")).read("latest/manifest.json")).toString());
    expect(latest.runId).toBe([one.runId, two.runId].sort()[1]);
    await expectBaseline("twice");
  });

  it("can be left and found again", async () => {
    let release: () => void;
    const held = new Promise<undefined>((resolve) => {
      release = resolve;
    });
    cloud.script.invoke = (_, { task }) => (task?.index === 2 ? held : undefined);
    const { execution } = JSON.parse((await runInCloud(`${JOB} --no-wait --json`, "left")).stdout);
    const glance = async () => (await cli("status --no-wait")).stdout;
    await expect
      .poll(glance, { timeout: 120_000 })
      .toContain(`2 of 3 tasks done. To follow it: factorfold status ${execution}`);
    release();
    expect((await cli("status")).stdout).toContain("3 computed, 0 reused");
  });
});

describe("faults", () => {
  it("throttling and a killed function are retried", async () => {
    const faults = {
      plan: ["throttle"],
      fit: ["throttle", "kill", "throttle"],
      orient: ["throttle", "kill"],
      encode: ["kill", "throttle"],
      reduce: ["kill"],
    };
    cloud.script.invoke = (step) => faults[step].shift();
    expect((await runInCloud(JOB, "retried")).code).toBe(0);
    expect(Object.values(faults).flat()).toEqual([]);
    expect(cloud.lambdas.invocations.filter(({ error }) => error).map(({ step }) => step)).toEqual([
      "fit",
      "orient",
      "encode",
      "reduce",
    ]);
    await expectBaseline("retried");
  });

  it("a panel that is overwritten while it is read is read again", async () => {
    const panel = `s3://${BUCKET}/inputs/changing.parquet`;
    await cli(`simulate ${panel} --seed 2`);
    cloud.script.deny = async ({ operation, key }) => {
      if (operation === "GetObject" && key.startsWith("inputs/") && invoked("plan").length === 0)
        await putMarket("changing.parquet");
      return false;
    };
    expect((await runInCloud(JOB.replace("market.parquet", panel), "changing")).code).toBe(0);
    expect(invoked("plan").map(({ error }) => error?.errorType)).toEqual(["ChangedObjectError", undefined]);
    await expectBaseline("changing");
  });

  it.each([
    ["orient", "work/results/", 4],
    ["encode", "work/details/", 4],
    ["reduce", "/parts/", 3],
  ])("a piece that %s finds damaged in %s sends the run back to plan", async (stage, folder, fits) => {
    const store = new S3Store(outOf(`damaged-${stage}`));
    cloud.script.invoke = async (step) => {
      if (step !== stage || invoked(step).length > 0) return;
      const { key } = (await store.list("work/")).find(({ key }) => key.includes(folder));
      await store.write(key, Buffer.from("damaged"));
    };
    expect((await runInCloud(JOB, `damaged-${stage}`)).code).toBe(0);
    expect(["plan", "fit", "reduce"].map((step) => invoked(step).length)).toEqual([2, fits, 2]);
    await expectBaseline(`damaged-${stage}`);
  });

  it("a batch that keeps failing fails the run and says where to look, and resume fits nothing", async () => {
    cloud.script.deny = ({ caller, method }) => caller === "encode" && method === "PUT";
    expect(await runInCloud(JOB, "unencoded")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("the encode function's log"),
    });
    expect(await new S3Store(outOf("unencoded")).list("latest/")).toEqual([]);
    cloud.script.deny = undefined;
    expect((await cli("resume")).stdout).toContain("0 computed, 3 reused");
    await expectBaseline("unencoded");
  });

  it("a task that keeps failing fails the run and leaves latest/ alone, and resume fits only that task", async () => {
    const store = new S3Store(outOf("failing"));
    await runInCloud(`${JOB} --factors 2`, "failing");
    const before = await store.list("latest/");
    let doomed: { result: string; from: string; to: string };
    cloud.script.invoke = (_, { task }) => {
      if (task?.index === 1) doomed = task;
    };
    cloud.script.deny = ({ key }) => key.includes(doomed?.result);
    const failed = await runInCloud(JOB, "failing");
    expect(failed.code).toBe(1);
    expect(failed.stderr).toContain(`Task 1, the folds from ${doomed.from} to ${doomed.to}: Could not write`);
    expect(invoked("fit").filter(({ error }) => error)).toHaveLength(3);
    expect(await store.list("latest/")).toEqual(before);

    cloud.script.deny = undefined;
    expect((await cli("resume")).stdout).toContain("1 computed, 2 reused");
    await expectBaseline("failing");
  });

  it("bad input fails at once, with the message of a local run", async () => {
    const { code, stderr } = await runInCloud("market.parquet", "short");
    expect([code, cloud.lambdas.invocations.length]).toEqual([2, 1]);
    expect(stderr).toMatch(/^error: \S+market.parquet has 200 rows of returns, and the window needs 504/m);
  });

  it.each([
    [`${JOB} --cloud --stack Other`, "There is no stack Other in us-east-1"],
    [`${JOB} --cloud --out here`, "--out here is outside s3://factorfold/results/"],
    ["none.csv --cloud", "none.csv does not exist"],
    [`${JOB} --no-wait`, "need --cloud"],
  ])("run %s is refused before anything is sent", async (line, message) => {
    expect(await cli(`run ${line}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    expect(cloud.requests).toEqual([]);
  });
});

describe("a schedule", () => {
  /** Starts the job as its rule would, and then calls notify as the end of the execution would. */
  async function arrive() {
    const rule = resourcesOf(cloud.template, "AWS::Events::Rule").find(
      (one) => one.EventPattern?.source[0] === "aws.s3",
    );
    const [{ stateMachineArn }] = (await cloud.sfn.listStateMachines()).stateMachines;
    const name = randomUUID();
    await cloud.sfn.startExecution({ stateMachineArn, name, input: rule.Targets[0].Input });
    const status = await cli(`status ${name}`);
    expect((await cloud.lambdas.invoke("notify", { stateMachineArn, name })).error).toBeUndefined();
    return { name, status, messages: cloud.messages.splice(0) };
  }

  it("sends a message for each failure, with the schedule, the cause and the command", async () => {
    for (const _ of [1, 2]) {
      const { name, messages } = await arrive();
      expect(messages.map(({ Subject }) => Subject)).toEqual(["factorfold Factorfold: the schedule nightly failed"]);
      expect(messages[0].Message).toMatch(
        new RegExp(`inputs/a.parquet does not exist.*factorfold resume ${name}`, "s"),
      );
    }
  });

  it("names the task that failed", async () => {
    await putMarket("a.parquet");
    cloud.script.deny = ({ caller, key }) => caller === "fit" && key.includes("work/results/");
    expect((await arrive()).messages[0].Message).toMatch(
      /Task \d, the folds from.*Could not write.*factorfold resume/s,
    );
  });

  it("publishes old data, and says so in a message, the manifest, the exit code and the list of runs", async () => {
    await putMarket("a.parquet");
    const { status, messages } = await arrive();
    expect(status).toMatchObject({ code: 3, stderr: expect.stringContaining("The data is stale") });
    expect(messages.map(({ Subject }) => Subject)).toEqual([
      "factorfold Factorfold: the schedule nightly ran on stale data",
    ]);
    expect(messages[0].Message).toContain(`factorfold runs ${outOf("nightly")}`);
    expect((await cli(`runs ${outOf("nightly")}`)).stdout).toContain("STALE");
    await expect
      .poll(() => cloud.lambdas.logs.at(-1))
      .toContain('"Schedule":"nightly","TasksComputed":3,"TasksReused":0');
  });

  it("says nothing of fresh data, and shows a restatement the next morning", async () => {
    const rows = market({ rows: 100, assets: 12 });
    const today = Math.floor(Date.now() / DAY) * DAY;
    const put = () =>
      new S3Store(`s3://${BUCKET}/inputs`).write(
        "a.parquet",
        Buffer.from(
          csvOf(rows).replace(/^\d{4}-\d\d-\d\d/gm, (date) =>
            new Date(Date.parse(date) - timeOf(99) + today).toISOString().slice(0, 10),
          ),
        ),
      );
    await put();
    expect(await arrive()).toMatchObject({ status: { code: 0 }, messages: [] });
    rows[70][3] = 0.05;
    await put();
    await arrive();
    expect((await cli(`diff ${outOf("nightly")}`)).stdout).toMatch(/RESTATED: 1 changed.*A0003 +\S+ -> 0.05/s);
  });
});

describe("S3Store on SeaweedFS", () => storeContract(() => new S3Store(`s3://${BUCKET}/${randomUUID()}`)));

it("the template passes cfn-lint", async () => {
  const lint = ["-c", "from cfnlint.runner import main; main()", cloud.templateFile];
  // The CDK makes each function depend on its role, which this rule calls redundant.
  lint.push("--ignore-checks", "W3005");
  const { stdout, stderr } = await promisify(execFile)(cloud.tools.python, lint).catch((failure) => failure);
  // Its list of runtimes is older than the CDK's.
  expect((stdout + stderr).replace(/^E3030 'nodejs26\.x' is not one of .*\n.*\n/gm, "").trim()).toBe("");
});
