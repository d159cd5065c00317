import validateAsl from "asl-validator";
import { App, Stack } from "aws-cdk-lib";
import { Match, Template } from "aws-cdk-lib/assertions";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { AccountRootPrincipal, ManagedPolicy, Role } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { AwsSolutionsChecks } from "cdk-nag";
import { describe, expect, it } from "vitest";
import { longestGapOf } from "../../infra/cron.ts";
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
      expect(errors).toEqual(
        expect.arrayContaining(["Lambda.TooManyRequestsException", "Sandbox.Timedout", "Runtime.OutOfMemory"]),
      );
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
      ["notify.handler", 256],
      ["watch.handler", 256],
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
        LifecycleConfiguration: {
          Rules: [{ ExpirationInDays: Match.absent() }, { Prefix: "inputs/uploads/" }, { Prefix: "queries/" }],
        },
      },
    });
    template.hasResourceProperties("AWS::S3::BucketPolicy", {
      PolicyDocument: { Statement: [{ Effect: "Deny", Condition: { Bool: { "aws:SecureTransport": "false" } } }] },
    });
  });

  it("tell of each run that ends, of a start that is lost, and of a schedule without a success", () => {
    for (const status of [["SUCCEEDED"], ["SUCCEEDED", "FAILED", "TIMED_OUT"]])
      template.hasResourceProperties("AWS::Events::Rule", { EventPattern: { detail: { status } } });
    const alarms = resourcesOf(json, "AWS::CloudWatch::Alarm");
    expect(alarms.map(({ MetricName }) => MetricName).sort()).toEqual([
      ...Array(2).fill("ApproximateNumberOfMessagesVisible"),
      "Overdue",
    ]);
    expect(alarms.filter(({ AlarmDescription }) => AlarmDescription.includes("The schedule us-daily"))).toHaveLength(2);
    const topic = { Ref: alarms[0].AlarmActions[0] };
    template.hasResourceProperties("AWS::SNS::Subscription", { Endpoint: "desk@example.com", TopicArn: topic });
    const policy = resourcesOf(json, "AWS::SNS::TopicPolicy").find(({ Topics }) => Topics[0] === topic.Ref);
    expect(
      policy.PolicyDocument.Statement.filter(({ Principal }) => Principal.Service === "cloudwatch.amazonaws.com"),
    ).toHaveLength(3);
    template.hasResourceProperties("AWS::Scheduler::Schedule", { Target: { DeadLetterConfig: Match.anyValue() } });
    const hourly = resourcesOf(json, "AWS::Events::Rule").find((rule) => rule.ScheduleExpression === "rate(1 hour)");
    expect(JSON.parse(hourly.Targets[0].Input).schedules).toEqual({
      "us-daily": { out: "s3://factorfold/results/us-daily", maxSilenceDays: 4 },
    });
  });

  it("have a dashboard of what the functions report", () => {
    const { widgets } = JSON.parse(resourcesOf(json, "AWS::CloudWatch::Dashboard")[0].DashboardBody);
    const metrics = widgets.flatMap(({ properties }) => properties.metrics);
    expect(metrics.map(([, name]) => name)).toEqual(
      expect.arrayContaining(["ExecutionsFailed", "ExecutionTime", "TasksComputed", "TasksReused", "Throttles"]),
    );
    expect(metrics.at(-1).slice(0, 6)).toEqual(["factorfold", "DataAgeDays", "Schedule", "us-daily", "Stack", "Quant"]);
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
    ["notify", "s3:GetObject", "results/a/latest/loadings/data.parquet"],
    ["watch", "s3:GetObject", "results/us-daily/latest/loadings/data.parquet"],
    ["watch", "s3:PutObject", "results/us-daily/latest/manifest.json"],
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

  it("put every function in a VPC, every role under a boundary, and all that is stored under a key", () => {
    const app = new App();
    const strict = synthesize(
      (stack) => ({
        vpc: Vpc.fromVpcAttributes(stack, "Vpc", {
          vpcId: "vpc-0123456789abcdef0",
          availabilityZones: ["a"],
          privateSubnetIds: ["subnet-0123456789abcdef0"],
        }),
        encryptionKey: new Key(stack, "Key", { enableKeyRotation: true }),
        permissionsBoundary: ManagedPolicy.fromManagedPolicyName(stack, "Boundary", "boundary"),
        timeouts: { callSeconds: 300, runHours: 2 },
        schedules: { nightly: { ...NIGHTLY, onArrival: true } },
      }),
      app,
    );
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
    const own = resourcesOf(strict.toJSON(), "AWS::Lambda::Function").filter((one) => one.Architectures);
    expect(own.map(({ VpcConfig }) => VpcConfig.SubnetIds[0])).toEqual(Array(7).fill("subnet-0123456789abcdef0"));
    strict.allResourcesProperties("AWS::IAM::Role", { PermissionsBoundary: Match.anyValue() });
    for (const [type, key] of [
      ["SNS::Topic", "KmsMasterKeyId"],
      ["SQS::Queue", "KmsMasterKeyId"],
      ["Logs::LogGroup", "KmsKeyId"],
    ])
      strict.allResourcesProperties(`AWS::${type}`, { [key]: Match.anyValue() });
    expect(JSON.stringify(strict.findResources("AWS::S3::Bucket"))).toContain("aws:kms");
    expect(JSON.stringify(strict.findResources("AWS::KMS::Key"))).toMatch(/logs\..*cloudwatch\..*events\./);
    const { TimeoutSeconds, States } = definitionOf(strict.toJSON());
    expect([own[0].Timeout, TimeoutSeconds, States.Plan.Parameters.Payload.deployment.limits.fit.seconds]).toEqual([
      300, 7200, 150,
    ]);
  });

  it("let the functions use the key of a bucket that is known by name alone", () => {
    const named = synthesize((stack) => ({
      bucket: Bucket.fromBucketName(stack, "Mine", "mine"),
      encryptionKey: Key.fromKeyArn(
        stack,
        "Key",
        "arn:aws:kms:us-east-1:123456789012:key/12345678-1234-1234-1234-123456789012",
      ),
    }));
    const policies = Object.entries(named.findResources("AWS::IAM::Policy"));
    const keyed = policies.filter(([, policy]) => JSON.stringify(policy).includes("kms:Decrypt"));
    expect(
      keyed
        .map(([id]) => /^Engine(\w+)RoleDefault/.exec(id)[1])
        .sort()
        .join(" "),
    ).toBe("Encode Fit Notify Orient Plan Reduce StateMachine");
  });

  it("refuse a bucket that is known to be in another region", () => {
    const stack = new Stack(new App(), "Quant", { env: { region: "us-east-1" } });
    const bucket = Bucket.fromBucketAttributes(stack, "Far", { bucketName: "far", region: "eu-west-1" });
    expect(() => new Factorfold(stack, "Own", { bucket })).toThrow("is in eu-west-1");
    const schedules = { far: { onArrival: true, job: { panel: "s3://far/a.csv" } } };
    expect(() => new Factorfold(stack, "Read", { inputs: [{ bucket }], schedules })).toThrow(
      "only in the bucket's own region",
    );
  });

  it.each([
    [{ concurrency: 0 }, "concurrency must be a whole number from 1"],
    [{ concurency: 50 }, "Did you mean concurrency?"],
    [{ timeouts: { callSeconds: 901 } }, "timeouts.callSeconds must be"],
    [{ securityGroups: [] }, "need a vpc"],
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
      maxAge: "auto",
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

  it.each([
    [true, "inputs/us", ["inputs/us", "inputs/us/_SUCCESS"]],
    [true, "inputs/us/", ["inputs/us/_SUCCESS"]],
    ["inputs/us/all done", "inputs/us/", ["inputs/us/all done", "inputs/us/all+done"]],
  ])("with onArrival %j on %s starts on those objects alone", (onArrival, panel, key) => {
    const arriving = synthesize(() => ({ schedules: { us: { onArrival, job: { panel } } } }));
    arriving.resourceCountIs("AWS::Scheduler::Schedule", 0);
    arriving.hasResourceProperties("Custom::S3BucketNotifications", {
      NotificationConfiguration: { EventBridgeConfiguration: {} },
    });
    const rule = resourcesOf(arriving.toJSON(), "AWS::Events::Rule").find(
      ({ EventPattern }) => EventPattern?.source[0] === "aws.s3",
    );
    expect(rule.EventPattern.detail).toEqual({ bucket: { name: ["factorfold"] }, object: { key } });
    expect(rule.Targets[0].DeadLetterConfig).toBeDefined();
  });

  it("can be read, through its own workgroup, by those who are granted it", () => {
    const stack = new Stack(new App(), "Quant");
    const role = new Role(stack, "Reader", { assumedBy: new AccountRootPrincipal() });
    role.node.defaultChild.overrideLogicalId("ReaderRole");
    new Factorfold(stack, "Engine", { schedules: { us: NIGHTLY, eu: NIGHTLY } }).grantRead(role, "us");
    const granted = Template.fromStack(stack).toJSON();
    const [{ Name, WorkGroupConfiguration }] = resourcesOf(granted, "AWS::Athena::WorkGroup");
    expect([Name, WorkGroupConfiguration.ResultConfiguration.OutputLocation]).toEqual([
      "quant_us",
      "s3://factorfold/queries/us/",
    ]);
    const keys = [
      "results/us/latest/a",
      "results/us/runs/r/a",
      "queries/us/a",
      "results/eu/latest/a",
      "queries/eu/a",
      "results/us/work/chunks/a",
      "inputs/a",
    ];
    const allowed = (action) => keys.filter((key) => policyOf(granted)("reader", action, `factorfold/${key}`));
    expect([allowed("s3:GetObject"), allowed("s3:PutObject")]).toEqual([keys.slice(0, 3), ["queries/us/a"]]);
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
    ["nightly", { timeZone: "+05:00" }, "time zone"],
    ["nightly", { timeZone: "america/new_york" }, "time zone"],
    ["nightly", { cron: "0 25 ? * MON *" }, '"25" for the hour'],
    ["nightly", { cron: undefined }, "Nothing starts it"],
    ["nightly", { onArrival: "results/nightly/latest/manifest.json" }, "one run would start the next"],
    ["nightly", { onArrival: "s3://elsewhere/_SUCCESS" }, "none of the stack's buckets"],
    ["nightly", { onArrival: "inputs/daily/" }, "must name one object"],
    ["US daily", {}, "Its name must be"],
  ])("is refused at synth: %s %j", (name, change, message) => {
    expect(() => synthesize(() => ({ schedules: { [name]: { ...NIGHTLY, ...change } } }))).toThrow(message);
  });
});

describe("a cron expression", () => {
  it.each([
    ["30 18 * * ? *", 1],
    ["30 18 ? * MON-FRI *", 3],
    ["0/30 20-2 ? * fri-mon *", 4],
    ["0 8 ? * 2 *", 7],
    ["0 8 L * ? *", 31],
    ["0 8 1W * ? *", 33],
    ["0 8 LW * ? *", 33],
    ["0 8 ? * 6L 2026-2199", 35],
    ["0 8 ? * 3#2 *", 35],
    ["0 8 1 1/3 ? *", 92],
    ["0 8 29 FEB ? *", 1461],
  ])("%s is silent for at most %i days", (cron, days) => {
    expect(longestGapOf(cron)).toBe(days);
  });

  it.each([
    "60 8 * * ? *",
    "0 8 32 * ? *",
    "0 8 0 * ? *",
    "0 8 * 13 ? *",
    "0 8 ? * 0 *",
    "0 8 ? * MONDAY *",
    "0 8 * * ? 2200",
    "0/0 8 * * ? *",
    "0 ? * * ? *",
    "0 L * * ? *",
    "0 8 ? * 3#1,6#3 *",
    "0 8 ? * 3#6 *",
    "0 8 30 FEB ? *",
    "0 8 * * ? 2020",
    "0, 8 * * ? *",
  ])("%s is refused", (cron) => {
    expect(() => longestGapOf(cron)).toThrow("Its cron");
  });
});
