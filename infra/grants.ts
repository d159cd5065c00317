import { type IGrantable, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import { OUTPUTS } from "../shared/cloud/deployment.ts";
import { batchListKey, failuresFolder, taskListKey } from "../shared/cloud/states.ts";
import {
  CHUNKS,
  DETAILS,
  encodingKey,
  LATEST,
  orientationsKey,
  PLANS,
  PUBLISHING,
  partsFolder,
  RESULTS,
  RUNS,
  writtenKey,
} from "../shared/output/layout.ts";
import type { Functions } from "./functions.ts";

export interface InputLocation {
  readonly bucket: IBucket;
  /** Such as `vendor/returns/`. @default the whole bucket */
  readonly prefix?: string;
}

const ACTIONS = {
  read: ["s3:GetObject"],
  write: ["s3:PutObject", "s3:AbortMultipartUpload"],
  delete: ["s3:DeleteObject"],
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
  for (const { bucket, prefix = "" } of inputs)
    grant(functions.plan, bucket, { list: [`${prefix}*`], read: [`${prefix}*`] });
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
  });
}
