import { Duration, RemovalPolicy, Stack, Token, Validations } from "aws-cdk-lib";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import { BlockPublicAccess, Bucket, BucketEncryption, type IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { DefinitionBody, StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { DEFAULT_SIZES, type Deployment, INPUTS, limitsOf, UPLOAD_DAYS, UPLOADS } from "../shared/cloud/deployment.ts";
import { InputError } from "../shared/errors.ts";
import { checkNames, checkRange } from "./checks.ts";
import { createFunctions } from "./functions.ts";
import { grantAccess, type InputLocation } from "./grants.ts";
import { createAlarmTopic, createResultTopic } from "./notifications.ts";
import { createSchedule, type ScheduleProps } from "./schedule.ts";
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
  /** Jobs to run on a timetable, by name. Each gets `results/<name>` and a Glue database. @default none */
  readonly schedules?: Record<string, ScheduleProps>;
  /** Addresses to tell when a run fails or times out. @default none */
  readonly alarmEmails?: string[];
  /** @default one month */
  readonly logRetention?: RetentionDays;
}

/** The findings of cdk-nag that are by design. */
const ACKNOWLEDGED = {
  "AwsSolutions-IAM5": "Keys under a granted prefix, and executions of this state machine, are named at run time.",
  "AwsSolutions-S1": "Access logs need a second bucket and a line for every chunk read. Pass your own bucket for them.",
  "AwsSolutions-SF1":
    "Step Functions keeps each execution's history, and delivering logs needs rights on all resources.",
  "AwsSolutions-SF2": "X-Ray also needs rights on all resources, and the history already times every step.",
  "AwsSolutions-L1": "The runtime is the one that the bundles are tested on.",
};

function createBucket(scope: Construct): Bucket {
  return new Bucket(scope, "Bucket", {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    encryption: BucketEncryption.S3_MANAGED,
    enforceSSL: true,
    removalPolicy: RemovalPolicy.RETAIN,
    lifecycleRules: [
      { abortIncompleteMultipartUploadAfter: Duration.days(1) },
      { prefix: UPLOADS, expiration: Duration.days(UPLOAD_DAYS) },
    ],
  });
}

/** A state machine that takes a job as its input, fits the folds on Lambda and publishes the tables to S3. */
export class Factorfold extends Construct {
  readonly bucket: IBucket;
  readonly stateMachine: StateMachine;
  /** Told when a run fails or times out. */
  readonly alarmTopic: ITopic;
  /** Told when a run has been published. */
  readonly resultTopic: ITopic;

  constructor(scope: Construct, id: string, props: FactorfoldProps = {}) {
    super(scope, id);
    checkNames(props, [
      "name",
      "bucket",
      "inputs",
      "memory",
      "concurrency",
      "schedules",
      "alarmEmails",
      "logRetention",
    ]);
    const { name = Stack.of(this).stackName, concurrency = DEFAULT_SIZES.concurrency } = props;
    if (Token.isUnresolved(name))
      throw new InputError("This stack's name is not known yet, so Factorfold needs a name.");
    const memory = { ...DEFAULT_SIZES.memory, ...props.memory };
    checkNames(memory, ["plan", "fit", "reduce"]);
    checkRange("concurrency", concurrency, 1, 10_000);
    for (const [step, megabytes] of Object.entries(memory)) checkRange(`memory.${step}`, megabytes, 256, 10_240);

    this.bucket = props.bucket ?? createBucket(this);
    const inputs = [{ bucket: this.bucket, prefix: INPUTS }, ...(props.inputs ?? [])];
    const deployment: Deployment = {
      bucket: `s3://${this.bucket.bucketName}/`,
      readable: inputs.map(({ bucket, prefix = "" }) => `s3://${bucket.bucketName}/${prefix}`),
      limits: limitsOf(memory),
    };
    const functions = createFunctions(this, memory, props.logRetention ?? RetentionDays.ONE_MONTH);
    this.stateMachine = new StateMachine(this, "StateMachine", {
      stateMachineName: name,
      definitionBody: DefinitionBody.fromChainable(defineWorkflow(this, functions, deployment, concurrency)),
      timeout: Duration.days(1),
    });
    grantAccess(functions, this.stateMachine, this.bucket, inputs);

    this.alarmTopic = createAlarmTopic(this, this.stateMachine, props.alarmEmails ?? []);
    this.resultTopic = createResultTopic(this, this.stateMachine);
    for (const [schedule, settings] of Object.entries(props.schedules ?? {})) {
      createSchedule(this, schedule, settings, { name, deployment, stateMachine: this.stateMachine });
    }
    for (const [id, reason] of Object.entries(ACKNOWLEDGED)) Validations.of(this).acknowledge({ id, reason });
  }
}
