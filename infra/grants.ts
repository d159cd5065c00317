import { ArnFormat, Stack } from "aws-cdk-lib";
import { Grant, type IGrantable, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IKey } from "aws-cdk-lib/aws-kms";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { Construct } from "constructs";
import { OUTPUTS, QUERIES } from "../shared/cloud/deployment.ts";
import { batchListKey, failuresFolder, taskListKey, WATCHED } from "../shared/cloud/states.ts";
import {
  CHUNKS,
  DETAILS,
  encodingKey,
  LATEST,
  MANIFEST,
  orientationsKey,
  PLANS,
  PUBLISHING,
  partsFolder,
  RESULTS,
  RUNS,
  writtenKey,
} from "../shared/output/layout.ts";
import type { Functions } from "./functions.ts";
import type { Monitor } from "./monitor.ts";

export interface InputLocation {
  readonly bucket: IBucket;
  /** Such as `vendor/returns/`. @default the whole bucket */
  readonly prefix?: string;
  /** The KMS key of its objects. @default the bucket's, if the CDK knows it */
  readonly encryptionKey?: IKey;
}

const ACTIONS = {
  read: ["s3:GetObject"],
  write: ["s3:PutObject", "s3:AbortMultipartUpload"],
  delete: ["s3:DeleteObject"],
  // A copy takes its source's tags along, if something has tagged it.
  readTags: ["s3:GetObjectTagging"],
  writeTags: ["s3:PutObjectTagging"],
};

/** Patterns of keys. */
type Access = Partial<Record<keyof typeof ACTIONS | "list", string[]>>;

function grant(grantee: IGrantable, bucket: IBucket, { list, ...access }: Access): void {
  const allow = (actions: string[], resources: string[], conditions?: Record<string, unknown>) =>
    grantee.grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
  for (const [verb, patterns] of Object.entries(access)) {
    allow(
      ACTIONS[verb as keyof typeof ACTIONS],
      patterns.map((pattern) => bucket.arnForObjects(pattern)),
    );
  }
  // Without ListBucket, S3 answers 403 for a missing key. A GET has no `s3:prefix`, hence IfExists.
  if (list) allow(["s3:ListBucket"], [bucket.bucketArn], { StringLikeIfExists: { "s3:prefix": list } });
  if (access.write) bucket.encryptionKey?.grantEncrypt(grantee);
  bucket.encryptionKey?.grantDecrypt(grantee);
}

/** These folders of any job's output. */
const under = (...folders: string[]): string[] => folders.map((folder) => `${OUTPUTS}*/${folder}*`);

/** All that the workflow may do in S3. */
export function grantAccess(functions: Functions, machine: IGrantable, bucket: IBucket, inputs: InputLocation[]): void {
  for (const { bucket, prefix = "", encryptionKey } of inputs) {
    grant(functions.plan, bucket, { list: [`${prefix}*`], read: [`${prefix}*`] });
    encryptionKey?.grantDecrypt(functions.plan);
  }
  // Plan also looks at `out` itself, to refuse an object of that name.
  grant(functions.plan, bucket, { list: [`${OUTPUTS}*`], read: [`${OUTPUTS}*`], write: under(PLANS, CHUNKS) });
  grant(machine, bucket, { read: [taskListKey("*"), batchListKey("*")].map((key) => `${OUTPUTS}*/${key}`) });
  // Each stage may delete what it reads, since it discards a piece that fails its checksum.
  grant(functions.fit, bucket, {
    list: under(CHUNKS),
    read: under(CHUNKS),
    write: under(RESULTS, DETAILS, failuresFolder("*")),
    delete: under(CHUNKS),
  });
  grant(functions.orient, bucket, {
    list: under(PLANS, RESULTS, DETAILS, RUNS),
    read: under(PLANS, RESULTS, DETAILS, RUNS),
    write: [encodingKey("*"), orientationsKey("*"), batchListKey("*")].map((key) => `${OUTPUTS}*/${key}`),
    delete: under(RESULTS, DETAILS),
  });
  grant(functions.encode, bucket, {
    list: under(PLANS, RESULTS, DETAILS),
    read: under(PLANS, RESULTS, DETAILS),
    write: under(RESULTS, partsFolder("*")),
    delete: under(RESULTS, DETAILS, orientationsKey("*")),
  });
  grant(functions.reduce, bucket, {
    list: under("work/", RUNS, LATEST),
    read: under(PLANS, RESULTS, DETAILS, PUBLISHING, RUNS, LATEST),
    write: under(RUNS, LATEST, PUBLISHING, writtenKey("*")),
    delete: under(PLANS, CHUNKS, RESULTS, DETAILS, PUBLISHING, RUNS, LATEST),
    readTags: under(RUNS),
    writeTags: under(RUNS, LATEST),
  });
}

/** Enough to say why a run failed, and when each schedule last succeeded. */
export function grantMonitoring(
  { notify, watch }: Monitor,
  bucket: IBucket,
  machineName: string,
  schedules: string[],
): void {
  const arnOf = (resource: string, rest: string): string =>
    Stack.of(notify).formatArn({
      service: "states",
      resource,
      resourceName: machineName + rest,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
  // The items of a Map are executions of `name/label`.
  const executions = [arnOf("execution", ":*"), arnOf("execution", "/*")];
  Grant.addToPrincipal({
    grantee: notify,
    actions: ["states:DescribeExecution", "states:GetExecutionHistory"],
    resourceArns: executions,
  });
  Grant.addToPrincipal({ grantee: notify, actions: ["states:ListExecutions"], resourceArns: [arnOf("mapRun", "/*")] });
  grant(notify, bucket, { list: under(PLANS, RESULTS), read: under(failuresFolder("*"), taskListKey("*")) });
  if (!watch) return;
  const [manifests, notes] = [LATEST + MANIFEST, WATCHED].map((key) =>
    schedules.map((name) => `${OUTPUTS}${name}/${key}`),
  );
  grant(watch, bucket, { list: [...manifests, ...notes], read: [...manifests, ...notes], write: notes });
}

/** The published files of the outputs under `results/` that match `name`. */
export function grantResults(grantee: IGrantable, bucket: IBucket, name: string): void {
  const published = [LATEST, RUNS].map((folder) => `${OUTPUTS}${name}/${folder}*`);
  grant(grantee, bucket, { list: [`${OUTPUTS}${name}/*`], read: published });
}

/** Queries of one schedule's database, in its workgroup, which has the same name. */
export function grantQueries(
  scope: Construct,
  grantee: IGrantable,
  bucket: IBucket,
  schedule: string,
  database: string,
): void {
  const allow = (service: string, actions: string, ...resources: string[]): Grant =>
    Grant.addToPrincipal({
      grantee,
      actions: actions.split(" ").map((action) => `${service}:${action}`),
      resourceArns: resources.map((resource) => Stack.of(scope).formatArn({ service, resource })),
    });
  allow(
    "athena",
    "GetWorkGroup StartQueryExecution StopQueryExecution GetQueryExecution GetQueryResults",
    `workgroup/${database}`,
  );
  allow(
    "glue",
    "GetDatabase GetTable GetTables GetPartitions",
    "catalog",
    `database/${database}`,
    `table/${database}/*`,
  );
  Grant.addToPrincipal({ grantee, actions: ["s3:GetBucketLocation"], resourceArns: [bucket.bucketArn] });
  const answers = [`${QUERIES}${schedule}/*`];
  grant(grantee, bucket, { list: answers, read: answers, write: answers });
}
