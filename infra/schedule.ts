import { Stack, TimeZone, Token } from "aws-cdk-lib";
import { Rule, RuleTargetInput } from "aws-cdk-lib/aws-events";
import { SfnStateMachine } from "aws-cdk-lib/aws-events-targets";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import { Schedule, ScheduleExpression, ScheduleTargetInput } from "aws-cdk-lib/aws-scheduler";
import { StepFunctionsStartExecution } from "aws-cdk-lib/aws-scheduler-targets";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import { ADHOC, type Deployment, OUTPUTS, placeJob } from "../shared/cloud/deployment.ts";
import { InputError, messageOf } from "../shared/errors.ts";
import type { JobInput } from "../shared/job/schema.ts";
import { isS3 } from "../shared/store/open-store.ts";
import { parseJob } from "../shared/workflow/parse-job.ts";
import { checkNames, checkRange } from "./checks.ts";
import { checkTimeZone, longestGapOf } from "./cron.ts";

export interface ScheduleProps {
  /** Minute, hour, day of month, month, day of week and year, such as `30 18 ? * MON-FRI *`. @default no timetable */
  readonly cron?: string;
  /** Such as `America/New_York`. @default "UTC" */
  readonly timeZone?: string;
  /**
   * Also start when the panel is stored or, if it is a folder, when `_SUCCESS` is stored in it. A location names
   * another object to wait for. @default false
   */
  readonly onArrival?: boolean | string;
  /**
   * A location without `s3://` is a key in the bucket, such as `inputs/returns.parquet`. Its `maxAge` is `auto` unless
   * it has a `to`.
   */
  readonly job: Omit<JobInput, "out">;
  /** Raise the alarm after so many days without a success. @default a day more than the cron's longest gap, or else than the job's `maxAge` */
  readonly maxSilenceDays?: number;
  /** Whether the panel has times of day, which makes the catalog's dates timestamps. @default false */
  readonly intraday?: boolean;
}

/** A schedule that has been checked. */
export interface Scheduled extends ScheduleProps {
  name: string;
  job: JobInput & { out: string };
  /** The objects whose arrival starts it. */
  arrival?: { bucket: IBucket; keys: string[] };
}

function arrivalOf(scope: Construct, marker: true | string, panel: string, deployment: Deployment, buckets: IBucket[]) {
  const address = marker === true ? panel : isS3(marker) ? marker : deployment.bucket + marker;
  if (address.startsWith(deployment.bucket + OUTPUTS)) {
    throw new Error(
      `It cannot start on ${OUTPUTS}, where runs write: one run would start the next without end. Give it a cron.`,
    );
  }
  const bucket = buckets.find(({ bucketName }) => address.startsWith(`s3://${bucketName}/`));
  if (!bucket)
    throw new Error(`Its onArrival, ${marker}, is in none of the stack's buckets. Add it to the construct's inputs.`);
  if (isElsewhere(bucket, scope)) {
    throw new Error(`S3 tells of an arrival only in the bucket's own region, ${bucket.env.region}. Give it a cron.`);
  }
  const key = address.slice(`s3://${bucket.bucketName}/`.length);
  const keys = marker === true ? [key, `${key.replace(/([^/])$/, "$1/")}_SUCCESS`] : [key];
  // An event may spell a key as a form does.
  const encoded = keys.map((one) => encodeURIComponent(one).replaceAll("%2F", "/").replaceAll("%20", "+"));
  const objects = [...new Set([...keys, ...encoded])].filter((one) => !/(^|\/)$/.test(one));
  if (objects.length === 0) throw new Error(`Its onArrival must name one object, such as ${marker}_SUCCESS.`);
  return { bucket, keys: objects };
}

/** Whether the bucket is known, before a deploy, to be in another region than the stack. */
export function isElsewhere({ env }: IBucket, scope: Construct): boolean {
  const regions = [env.region, Stack.of(scope).region];
  return !regions.some(Token.isUnresolved) && regions[0] !== regions[1];
}

export function checkSchedule(
  scope: Construct,
  name: string,
  props: ScheduleProps,
  deployment: Deployment,
  buckets: IBucket[],
): Scheduled {
  const { cron, timeZone, onArrival } = props;
  try {
    checkNames(props, ["cron", "timeZone", "onArrival", "job", "maxSilenceDays", "intraday"]);
    if (!/^[a-z][a-z0-9-]{0,63}$/.test(name) || name === ADHOC) {
      throw new Error(`Its name must be of lower-case letters, digits and hyphens, and not "${ADHOC}".`);
    }
    if (cron === undefined && !onArrival) throw new Error("Nothing starts it. Give it a cron, onArrival, or both.");
    const gap = cron === undefined ? undefined : longestGapOf(cron);
    if (timeZone !== undefined) checkTimeZone(timeZone);
    const { maxSilenceDays = gap && gap + 1 } = props;
    if (maxSilenceDays !== undefined) checkRange("Its maxSilenceDays", maxSilenceDays, 1, 100_000);
    const { to } = parseJob(props.job);
    if ("out" in props.job) throw new Error(`It writes to ${OUTPUTS}${name}, so its job takes no out.`);
    const job = placeJob({ ...(to ? {} : { maxAge: "auto" as const }), ...props.job, out: OUTPUTS + name }, deployment);
    const arrival = onArrival ? arrivalOf(scope, onArrival, job.panel, deployment, buckets) : undefined;
    return { ...props, name, job, maxSilenceDays, arrival };
  } catch (error) {
    throw new InputError(`The schedule ${name} cannot be used. ${messageOf(error)}`);
  }
}

/** Starts the job on its timetable and on its arrivals. A start that cannot be delivered goes to the queue. */
export function createTriggers(
  scope: Construct,
  schedule: Scheduled,
  machine: IStateMachine,
  deadLetterQueue: IQueue,
): void {
  const { name, cron, timeZone = "UTC", arrival, job } = schedule;
  if (cron) {
    const conditions = { StringEquals: { "aws:SourceAccount": Stack.of(scope).account } };
    const role = new Role(scope, "Role", {
      assumedBy: new ServicePrincipal("scheduler.amazonaws.com", { conditions }),
    });
    // The target's own grant leaves out the queue's key.
    deadLetterQueue.grantSendMessages(role);
    new Schedule(scope, "Timetable", {
      description: `factorfold ${name}`,
      schedule: ScheduleExpression.expression(`cron(${cron.trim()})`, TimeZone.of(timeZone)),
      target: new StepFunctionsStartExecution(machine, {
        input: ScheduleTargetInput.fromObject(job),
        deadLetterQueue,
        role,
      }),
    });
  }
  if (!arrival) return;
  arrival.bucket.enableEventBridgeNotification();
  new Rule(scope, "Arrival", {
    description: `factorfold ${name}`,
    eventPattern: {
      source: ["aws.s3"],
      detailType: ["Object Created"],
      detail: { bucket: { name: [arrival.bucket.bucketName] }, object: { key: arrival.keys } },
    },
    targets: [new SfnStateMachine(machine, { input: RuleTargetInput.fromObject(job), deadLetterQueue })],
  });
}
