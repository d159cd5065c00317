import validateAsl from "asl-validator";
import { App, Stack } from "aws-cdk-lib";
import { Match, Template } from "aws-cdk-lib/assertions";
import { Key } from "aws-cdk-lib/aws-kms";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { AwsSolutionsChecks } from "cdk-nag";
import { describe, expect, it } from "vitest";
import { Factorfold } from "../../infra/index.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { definitionOf, policyOf, resourcesOf } from "../support/template.ts";

const NIGHTLY = {
  cron: "30 18 ? * MON-FRI *",
  timeZone: "America/New_York",
  job: { panel: "inputs/returns.parquet", factors: 2, keepRuns: 30 },
};

function synthesize(props, app = new App()) {
  const stack = new Stack(app, "Quant");
  new Factorfold(stack, "Engine", props(stack));
  return Template.fromStack(stack);
}

const app = new App();
const template = synthesize(() => ({ schedules: { "us-daily": NIGHTLY }, alarmEmails: ["desk@example.com"] }), app);
const json = template.toJSON();
const { States } = definitionOf(json);

describe("the state machine", () => {
  it("is valid", () => {
    expect(validateAsl(definitionOf(json)).errors).toEqual([]);
  });

  it.each([
    ["Fit", "Fit task"],
    ["Encode", "Encode batch"],
  ])("fans out %s over a list in S3 and keeps no output", (map, call) => {
    expect(States[map]).toMatchObject({
      MaxConcurrency: 8,
      ResultPath: null,
      ItemReader: { ReaderConfig: { InputType: "JSON" } },
      ItemProcessor: {
        ProcessorConfig: { Mode: "DISTRIBUTED", ExecutionType: "STANDARD" },
        States: { [call]: { OutputPath: null } },
      },
    });
  });

  it("retries named faults with jitter, never bad input, and catches nothing", () => {
    for (const { Retry } of [
      States.Plan,
      States.Fit.ItemProcessor.States["Fit task"],
      States.Orient,
      States.Encode.ItemProcessor.States["Encode batch"],
      States.Reduce,
    ]) {
      const errors = Retry.flatMap(({ ErrorEquals }) => ErrorEquals);
      expect(errors).toEqual(expect.arrayContaining(["Lambda.TooManyRequestsException", "Sandbox.Timedout"]));
      expect(errors.filter((name) => /^States\.|InputError|ConvergenceError/.test(name))).toEqual([]);
      expect(Retry.map(({ JitterStrategy }) => JitterStrategy)).toEqual(["FULL", "FULL"]);
    }
    expect(JSON.stringify(States)).not.toContain('"Catch"');
  });
});

describe("defaults", () => {
  it("pass cdk-nag", () => {
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
  });

  it("fit a new account, and keep JSON logs for a month", () => {
    const functions = resourcesOf(json, "AWS::Lambda::Function");
    expect(functions.map(({ Handler, MemorySize }) => [Handler, MemorySize])).toEqual([
      ["plan.handler", 3008],
      ["fit.handler", 1769],
      ["orient.handler", 3008],
      ["encode.handler", 1769],
      ["reduce.handler", 3008],
    ]);
    template.allResourcesProperties("AWS::Lambda::Function", {
      Runtime: "nodejs26.x",
      Architectures: ["arm64"],
      LoggingConfig: { LogFormat: "JSON" },
      ReservedConcurrentExecutions: Match.absent(),
    });
    template.allResourcesProperties("AWS::Logs::LogGroup", { RetentionInDays: 30 });
  });

  it("make a private, encrypted, TLS-only, retained bucket in which only uploads expire", () => {
    expect(resourcesOf(json, "AWS::S3::Bucket")).toHaveLength(1);
    template.hasResource("AWS::S3::Bucket", {
      DeletionPolicy: "Retain",
      Properties: {
        BucketEncryption: Match.anyValue(),
        PublicAccessBlockConfiguration: { BlockPublicAcls: true, BlockPublicPolicy: true, RestrictPublicBuckets: true },
        LifecycleConfiguration: { Rules: [{ ExpirationInDays: Match.absent() }, { Prefix: "inputs/uploads/" }] },
      },
    });
    template.hasResourceProperties("AWS::S3::BucketPolicy", {
      PolicyDocument: { Statement: [{ Effect: "Deny", Condition: { Bool: { "aws:SecureTransport": "false" } } }] },
    });
  });

  it("tell of a failed or timed-out run, and of a published one", () => {
    const [{ Metrics, AlarmActions }] = resourcesOf(json, "AWS::CloudWatch::Alarm");
    expect(Metrics.flatMap(({ MetricStat }) => MetricStat?.Metric.MetricName ?? [])).toEqual([
      "ExecutionsFailed",
      "ExecutionsTimedOut",
    ]);
    const topic = { Ref: AlarmActions[0] };
    template.hasResourceProperties("AWS::SNS::Subscription", { Endpoint: "desk@example.com", TopicArn: topic });
    template.hasResourceProperties("AWS::SNS::TopicPolicy", {
      Topics: [topic],
      PolicyDocument: {
        Statement: Match.arrayWith([Match.objectLike({ Principal: { Service: "cloudwatch.amazonaws.com" } })]),
      },
    });
    template.hasResourceProperties("AWS::Events::Rule", { EventPattern: { detail: { status: ["SUCCEEDED"] } } });
  });

  it.each([
    ["plan", "s3:GetObject", "private/returns.csv"],
    ["plan", "s3:ListBucket", "private/"],
    ["plan", "s3:PutObject", "inputs/returns.csv"],
    ["plan", "s3:PutObject", "results/a/latest/manifest.json"],
    ["plan", "s3:DeleteObject", "results/a/work/chunks/x"],
    ["fit", "s3:GetObject", "inputs/returns.csv"],
    ["fit", "s3:PutObject", "results/a/work/plans/r/plan.json"],
    ["fit", "s3:PutObject", "results/a/latest/manifest.json"],
    ["fit", "s3:DeleteObject", "results/a/work/results/x"],
    ["orient", "s3:GetObject", "inputs/returns.csv"],
    ["orient", "s3:PutObject", "results/a/work/results/x"],
    ["orient", "s3:PutObject", "results/a/work/plans/r/plan.json"],
    ["orient", "s3:DeleteObject", "results/a/runs/r/manifest.json"],
    ["encode", "s3:GetObject", "inputs/returns.csv"],
    ["encode", "s3:PutObject", "results/a/runs/r/loadings/data.parquet"],
    ["encode", "s3:PutObject", "results/a/latest/manifest.json"],
    ["encode", "s3:DeleteObject", "results/a/work/plans/r/plan.json"],
    ["reduce", "s3:GetObject", "inputs/returns.csv"],
    ["reduce", "s3:PutObject", "results/a/work/results/x"],
    ["reduce", "s3:DeleteObject", "results/a/notes.txt"],
    ["states", "s3:GetObject", "results/a/latest/manifest.json"],
  ])("do not let %s %s %s", (role, action, key) => {
    expect(policyOf(json)(role, action, `factorfold/${key}`)).toBe(false);
  });
});

describe("props", () => {
  it("take existing buckets, with their keys, and sizes", () => {
    const custom = synthesize((stack) => ({
      name: "research",
      bucket: Bucket.fromBucketAttributes(stack, "Mine", { bucketName: "mine", encryptionKey: new Key(stack, "Key") }),
      inputs: [{ bucket: Bucket.fromBucketName(stack, "Vendor", "vendor"), prefix: "crsp/" }],
      memory: { fit: 4096 },
      concurrency: 500,
    }));
    custom.resourceCountIs("AWS::S3::Bucket", 0);
    custom.hasResourceProperties("AWS::StepFunctions::StateMachine", { StateMachineName: "research" });
    expect(JSON.stringify(custom.findResources("AWS::IAM::Policy")).match(/kms:GenerateDataKey/g)).toHaveLength(5);
    const { Plan, Fit } = definitionOf(custom.toJSON()).States;
    expect(Fit.MaxConcurrency).toBe(500);
    expect(Plan.Parameters.Payload.deployment).toEqual({
      bucket: "s3://mine/",
      readable: ["s3://mine/inputs/", "s3://vendor/crsp/"],
      limits: {
        plan: { seconds: 450, bytes: 3008 * 2 ** 20 },
        fit: { seconds: 450, bytes: 2 ** 32 },
        reduce: { seconds: 450, bytes: 3008 * 2 ** 20 },
      },
    });
    const allows = policyOf(custom.toJSON());
    expect(["vendor/crsp/a", "vendor/other/a"].map((path) => allows("plan", "s3:GetObject", path))).toEqual([
      true,
      false,
    ]);
  });

  it.each([
    [{ concurrency: 0 }, "concurrency must be a whole number from 1"],
    [{ concurency: 50 }, "Did you mean concurrency?"],
    [{ memory: { fit: 20_000 } }, "memory.fit must be"],
  ])("refuse %j", (props, message) => {
    expect(() => synthesize(() => props)).toThrow(message);
  });
});

describe("a schedule", () => {
  it("starts its job into its own folder", () => {
    const [schedule] = resourcesOf(json, "AWS::Scheduler::Schedule");
    expect(schedule).toMatchObject({
      ScheduleExpression: "cron(30 18 ? * MON-FRI *)",
      ScheduleExpressionTimezone: "America/New_York",
    });
    expect(JSON.parse(schedule.Target.Input)).toEqual({
      ...NIGHTLY.job,
      panel: "s3://factorfold/inputs/returns.parquet",
      out: "s3://factorfold/results/us-daily",
    });
  });

  it("has a Glue table for each that its job writes", () => {
    template.hasResourceProperties("AWS::Glue::Database", { DatabaseInput: { Name: "quant_us_daily" } });
    const tables = resourcesOf(json, "AWS::Glue::Table").map(({ TableInput }) => TableInput);
    expect(tables.map(({ Name }) => Name).sort()).toEqual(parseJob(NIGHTLY.job).tables.sort());
    const { Location, Columns } = tables.find(({ Name }) => Name === "loadings").StorageDescriptor;
    expect(Location).toBe("s3://factorfold/results/us-daily/latest/loadings/");
    expect(Columns.slice(0, 2)).toEqual([
      { Name: "as_of", Type: "date" },
      { Name: "asset", Type: "string" },
    ]);
    expect(Columns).toContainEqual({ Name: "loading_2", Type: "double" });
  });

  it("has timestamps for an intraday panel", () => {
    const intraday = synthesize(() => ({ schedules: { bars: { ...NIGHTLY, intraday: true } } }));
    const types = JSON.stringify(intraday.findResources("AWS::Glue::Table"));
    expect([types.includes('"Type":"timestamp"'), types.includes('"Type":"date"')]).toEqual([true, false]);
  });

  it.each([
    ["nightly", { job: { panel: "inputs/a.csv", windw: 60 } }, 'There is no option "windw". Did you mean window?'],
    ["nightly", { job: { panel: "s3://elsewhere/a.csv" } }, "The panel s3://elsewhere/a.csv is outside"],
    ["nightly", { job: { panel: "inputs/a.csv", out: "results/x" } }, "its job takes no out"],
    ["nightly", { cron: "30 18 * * 1-5" }, "six fields"],
    ["nightly", { timeZone: "New York" }, "time zone"],
    ["nightly", { timezone: "UTC" }, "Did you mean timeZone?"],
    ["US daily", {}, "Its name must be"],
  ])("is refused at synth: %s %j", (name, change, message) => {
    expect(() => synthesize(() => ({ schedules: { [name]: { ...NIGHTLY, ...change } } }))).toThrow(message);
  });
});
