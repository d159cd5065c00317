import { Duration, RemovalPolicy, Stack, Token, Validations } from "aws-cdk-lib";
import { type ISecurityGroup, type IVpc, SecurityGroup, type SubnetSelection } from "aws-cdk-lib/aws-ec2";
import { type IGrantable, type IManagedPolicy, PermissionsBoundary, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IKey } from "aws-cdk-lib/aws-kms";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import { BlockPublicAccess, Bucket, BucketEncryption, type IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { DefinitionBody, StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import {
  DEFAULT_SIZES,
  type Deployment,
  INPUTS,
  LAMBDA_SECONDS,
  limitsOf,
  QUERIES,
  UPLOAD_DAYS,
  UPLOADS,
} from "../shared/cloud/deployment.ts";
import { CODE_VERSION } from "../shared/cloud/states.ts";
import { InputError } from "../shared/errors.ts";
import { parseJob } from "../shared/workflow/parse-job.ts";
import { createDatabase, createWorkGroup } from "./catalog.ts";
import { checkNames, checkRange } from "./checks.ts";
import { createDashboard } from "./dashboard.ts";
import { createStages, type FunctionSettings } from "./functions.ts";
import { grantAccess, grantMonitoring, grantQueries, grantResults, type InputLocation } from "./grants.ts";
import { Monitor } from "./monitor.ts";
import { checkSchedule, createTriggers, isElsewhere, type ScheduleProps } from "./schedule.ts";
import { defineWorkflow } from "./workflow.ts";

export interface FactorfoldProps {
  /** The state machine's name, which is what `--stack` takes. @default the stack's name */
  readonly name?: string;
  /** Holds `inputs/` and `results/`. @default a new private, encrypted, TLS-only bucket that outlives the stack */
  readonly bucket?: IBucket;
  /** Other places that jobs may read. @default none */
  readonly inputs?: InputLocation[];
  /** In MB. The encode function has as much as fit, and orient as much as reduce. @default { plan: 3008, fit: 1769, reduce: 3008 } */
  readonly memory?: { readonly plan?: number; readonly fit?: number; readonly reduce?: number };
  /** How many tasks one run fits at once. @default 8, since a new account may be held to 10 functions at once */
  readonly concurrency?: number;
  /** For one call of a function, and for a whole run. @default { callSeconds: 900, runHours: 24 } */
  readonly timeouts?: { readonly callSeconds?: number; readonly runHours?: number };
  /** Jobs that start by themselves, by name. Each gets `results/<name>`, a Glue database and an Athena workgroup. @default none */
  readonly schedules?: Record<string, ScheduleProps>;
  /** Addresses to tell when a run fails or uses stale data, or a schedule does not run. @default none */
  readonly alarmEmails?: string[];
  /** @default one month */
  readonly logRetention?: RetentionDays;
  /** Whether to make a CloudWatch dashboard. @default true */
  readonly dashboard?: boolean;
  /** Encrypts the new bucket, the logs, the topics and the queues. The functions may also use it on a bucket of your own. @default keys that AWS manages */
  readonly encryptionKey?: IKey;
  /** For every role. @default none */
  readonly permissionsBoundary?: IManagedPolicy;
  /** Where the functions run. It must reach S3, Step Functions and SNS. @default none */
  readonly vpc?: IVpc;
  /** @default the VPC's private subnets */
  readonly vpcSubnets?: SubnetSelection;
  /** @default a new one, which lets nothing in */
  readonly securityGroups?: ISecurityGroup[];
}

const PROP_NAMES: (keyof FactorfoldProps)[] = [
  "name",
  "bucket",
  "inputs",
  "memory",
  "concurrency",
  "timeouts",
  "schedules",
  "alarmEmails",
  "logRetention",
  "dashboard",
  "encryptionKey",
  "permissionsBoundary",
  "vpc",
  "vpcSubnets",
  "securityGroups",
];

/** The findings of cdk-nag that are by design. */
const ACKNOWLEDGED = {
  "AwsSolutions-IAM5": "Keys under a granted prefix, executions and network interfaces are named at run time.",
  "AwsSolutions-S1": "Access logs need a second bucket and a line for every chunk read. Pass your own bucket for them.",
  "AwsSolutions-SF1":
    "Step Functions keeps each execution's history, and delivering logs needs rights on all resources.",
  "AwsSolutions-SF2": "X-Ray also needs rights on all resources, and the history already times every step.",
  "AwsSolutions-L1": "The runtime is the one that the bundles are tested on.",
};

function createBucket(scope: Construct, encryptionKey?: IKey): Bucket {
  return new Bucket(scope, "Bucket", {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    ...(encryptionKey ? { encryptionKey, bucketKeyEnabled: true } : { encryption: BucketEncryption.S3_MANAGED }),
    enforceSSL: true,
    removalPolicy: RemovalPolicy.RETAIN,
    lifecycleRules: [
      { abortIncompleteMultipartUploadAfter: Duration.days(1) },
      ...[UPLOADS, QUERIES].map((prefix) => ({ prefix, expiration: Duration.days(UPLOAD_DAYS) })),
    ],
  });
}

function sizesOf(props: FactorfoldProps) {
  const { concurrency = DEFAULT_SIZES.concurrency } = props;
  const memory = { ...DEFAULT_SIZES.memory, ...props.memory };
  const timeouts = { callSeconds: LAMBDA_SECONDS, runHours: 24, ...props.timeouts };
  checkNames(memory, ["plan", "fit", "reduce"]);
  checkNames(timeouts, ["callSeconds", "runHours"]);
  checkRange("concurrency", concurrency, 1, 10_000);
  for (const [step, megabytes] of Object.entries(memory)) checkRange(`memory.${step}`, megabytes, 256, 10_240);
  checkRange("timeouts.callSeconds", timeouts.callSeconds, 30, LAMBDA_SECONDS);
  // Pruning spares an unfinished run's pieces for 14 days.
  checkRange("timeouts.runHours", timeouts.runHours, 1, 14 * 24);
  return { concurrency, memory, ...timeouts };
}

function settingsOf(scope: Construct, props: FactorfoldProps): FunctionSettings {
  const { vpc, vpcSubnets, encryptionKey, logRetention = RetentionDays.ONE_MONTH } = props;
  if (!vpc && (vpcSubnets || props.securityGroups))
    throw new InputError("vpcSubnets and securityGroups need a vpc. Give that too.");
  const { region, account } = Stack.of(scope);
  const logs = { ArnLike: { "kms:EncryptionContext:aws:logs:arn": `arn:*:logs:${region}:${account}:log-group:*` } };
  encryptionKey?.grantEncryptDecrypt(new ServicePrincipal(`logs.${region}.amazonaws.com`, { conditions: logs }));
  for (const service of ["cloudwatch", "events"])
    encryptionKey?.grantEncryptDecrypt(new ServicePrincipal(`${service}.amazonaws.com`));
  const securityGroups = props.securityGroups ?? (vpc && [new SecurityGroup(scope, "SecurityGroup", { vpc })]);
  return { vpc, vpcSubnets, securityGroups, encryptionKey, logRetention };
}

/** A state machine that takes a job as its input, fits the folds on Lambda and publishes the tables to S3. */
export class Factorfold extends Construct {
  readonly bucket: IBucket;
  readonly stateMachine: StateMachine;
  /** Told when a run fails or uses stale data, or a schedule does not run. */
  readonly alarmTopic: ITopic;
  /** Told when a run has been published. */
  readonly resultTopic: ITopic;
  /** The bucket, with the key that its objects need. */
  private readonly keyedBucket: IBucket;
  /** By schedule. */
  private readonly databases = new Map<string, string>();

  constructor(scope: Construct, id: string, props: FactorfoldProps = {}) {
    super(scope, id);
    checkNames(props, PROP_NAMES);
    const { name = Stack.of(this).stackName, encryptionKey } = props;
    if (Token.isUnresolved(name))
      throw new InputError("This stack's name is not known yet, so Factorfold needs a name.");
    const { concurrency, memory, callSeconds, runHours } = sizesOf(props);
    if (props.bucket && isElsewhere(props.bucket, this)) {
      throw new InputError(
        `The bucket is in ${props.bucket.env.region}, and Step Functions reads only from its own region. Deploy there, or list the bucket under inputs.`,
      );
    }

    this.bucket = props.bucket ?? createBucket(this, encryptionKey);
    const { bucketName } = this.bucket;
    const bucket =
      encryptionKey && !this.bucket.encryptionKey
        ? Bucket.fromBucketAttributes(this, "KeyedBucket", { bucketName, encryptionKey })
        : this.bucket;
    this.keyedBucket = bucket;
    const inputs = [{ bucket, prefix: INPUTS }, ...(props.inputs ?? [])];
    const deployment: Deployment = {
      bucket: `s3://${bucketName}/`,
      readable: inputs.map(({ bucket, prefix = "" }) => `s3://${bucket.bucketName}/${prefix}`),
      limits: limitsOf(memory, callSeconds),
    };
    const buckets = [this.bucket, ...inputs.map((input) => input.bucket)];
    const schedules = Object.entries(props.schedules ?? {}).map(([name, given]) =>
      checkSchedule(this, name, given, deployment, buckets),
    );
    const names = schedules.map((schedule) => schedule.name);

    const settings = settingsOf(this, props);
    const functions = createStages(this, settings, memory, callSeconds);
    const machine = new StateMachine(this, "StateMachine", {
      stateMachineName: name,
      // New code makes a new definition, which is how `resume` knows of a deploy.
      comment: `factorfold ${CODE_VERSION}`,
      definitionBody: DefinitionBody.fromChainable(defineWorkflow(this, functions, deployment, concurrency)),
      timeout: Duration.hours(runHours),
    });
    this.stateMachine = machine;
    grantAccess(functions, machine, bucket, inputs);

    const monitor = new Monitor(this, { stack: name, machine, schedules, emails: props.alarmEmails ?? [], settings });
    [this.alarmTopic, this.resultTopic] = [monitor.alarmTopic, monitor.resultTopic];
    grantMonitoring(monitor, bucket, name, names);
    if (props.dashboard ?? true) createDashboard(this, name, machine, functions, names);

    for (const schedule of schedules) {
      const own = new Construct(this, `Schedule-${schedule.name}`);
      createTriggers(own, schedule, machine, monitor.watchSchedule(own, schedule));
      const database = `${name}_${schedule.name}`.toLowerCase().replace(/\W/g, "_");
      createDatabase(own, database, parseJob(schedule.job), schedule.intraday ?? false);
      createWorkGroup(own, database, `${deployment.bucket}${QUERIES}${schedule.name}/`);
      this.databases.set(schedule.name, database);
    }
    this.governRoles(props.permissionsBoundary);
  }

  /** Lets someone read a schedule's published results, in S3 and through Athena. Without a name, those of every job. */
  grantRead(grantee: IGrantable, schedule?: string): void {
    if (schedule !== undefined && !this.databases.has(schedule))
      throw new InputError(
        `There is no schedule ${schedule}. There are ${[...this.databases.keys()].join(", ") || "none"}.`,
      );
    grantResults(grantee, this.keyedBucket, schedule ?? "*");
    for (const [name, database] of this.databases) {
      if (name === (schedule ?? name)) grantQueries(this, grantee, this.keyedBucket, name, database);
    }
  }

  /** The CDK puts the function that turns on a bucket's events beside the construct. */
  private governRoles(boundary?: IManagedPolicy): void {
    const beside = Stack.of(this).node.children.filter(({ node }) => node.id.startsWith("BucketNotificationsHandler"));
    for (const scope of [this, ...beside]) if (boundary) PermissionsBoundary.of(scope).apply(boundary);
    for (const [id, reason] of Object.entries(ACKNOWLEDGED)) Validations.of(this).acknowledge({ id, reason });
    for (const scope of beside)
      Validations.of(scope).acknowledge({
        id: "AwsSolutions-IAM4",
        reason: "The CDK's own handler may write its log.",
      });
  }
}
