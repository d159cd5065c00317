import type { S3Request } from "./s3-request.ts";

const ACCOUNT = "123456789012";
/** What the stack's own bucket is called offline. */
export const BUCKET = "factorfold";

interface Statement {
  Action: string | string[];
  Resource: string | string[];
  Condition?: { StringLikeIfExists: { "s3:prefix": string[] } };
}

/** The properties that the tests read, of any type of resource. */
interface Properties {
  Handler: string;
  MemorySize: number;
  Role: string;
  RoleArn: string;
  Roles: string[];
  PolicyDocument: { Statement: Statement[] };
  StateMachineName: string;
  DefinitionString: string;
  Environment?: { Variables: object };
}

export interface Template {
  Resources: Record<string, { Type: string; Properties?: object }>;
}

const PSEUDO: Record<string, string> = {
  "AWS::Partition": "aws",
  "AWS::Region": "us-east-1",
  "AWS::AccountId": ACCOUNT,
};

/** The properties of each resource of a type, with `Ref`, `Fn::GetAtt` and `Fn::Join` worked out. */
export function resourcesOf({ Resources }: Template, type: string): Properties[] {
  const isBucket = (id: string) => Resources[id].Type === "AWS::S3::Bucket";
  const arnOf = (id: string) => {
    const { Handler } = Resources[id].Properties as Properties;
    if (Handler) return `arn:aws:lambda:us-east-1:${ACCOUNT}:function:${Handler.split(".")[0]}`;
    return isBucket(id) ? `arn:aws:s3:::${BUCKET}` : `arn:aws:iam::${ACCOUNT}:role/${id}`;
  };
  const resources = Object.values(Resources).filter(({ Type }) => Type === type);
  return JSON.parse(JSON.stringify(resources.map(({ Properties }) => Properties)), (_, value) => {
    if (value?.Ref) return PSEUDO[value.Ref] ?? (isBucket(value.Ref) ? BUCKET : value.Ref);
    if (value?.["Fn::GetAtt"]) return arnOf(value["Fn::GetAtt"][0]);
    return value?.["Fn::Join"]?.[1].join(value["Fn::Join"][0]) ?? value;
  });
}

export function definitionOf(template: Template) {
  return JSON.parse(resourcesOf(template, "AWS::StepFunctions::StateMachine")[0].DefinitionString);
}

/** The action and the object, or for a list the prefix, of each right that a request needs. */
function needsOf({ operation, bucket, key, keys, source, status }: S3Request): [action: string, path: string][] {
  const path = `${bucket}/${key}`;
  // HeadBucket sends no prefix, so any list that a condition would allow stands for it.
  if (operation === "HeadBucket") return [["s3:ListBucket", `${bucket}/results/`]];
  if (operation === "ListObjectsV2") return [["s3:ListBucket", path]];
  if (operation === "DeleteObjects") return keys.map((key) => ["s3:DeleteObject", `${bucket}/${key}`]);
  if (operation === "AbortMultipartUpload") return [["s3:AbortMultipartUpload", path]];
  const tagRights: [string, string][] = [
    ["s3:GetObjectTagging", `${source}`],
    ["s3:PutObjectTagging", path],
  ];
  if (source)
    return [["s3:PutObject", path], ["s3:GetObject", source], ...(operation === "CopyObject" ? tagRights : [])];
  if (!["GetObject", "HeadObject"].includes(operation)) return [["s3:PutObject", path]];
  // Only a caller who may list is told that a key is missing.
  return (status === 404 ? ["s3:GetObject", "s3:ListBucket"] : ["s3:GetObject"]).map((action) => [action, path]);
}

const matches = (patterns: string | string[], text: string) =>
  [patterns]
    .flat()
    .some((pattern) => new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`).test(text));

/** Whether the role of a function, such as `plan`, or of the state machine (`states`), may do something. */
export function policyOf(template: Template): (caller: string, action: string, path: string) => boolean {
  const roles = Object.fromEntries([
    ...resourcesOf(template, "AWS::Lambda::Function").map(({ Handler, Role }) => [Handler.split(".")[0], Role]),
    ["reader", "/ReaderRole"],
    ["states", resourcesOf(template, "AWS::StepFunctions::StateMachine")[0].RoleArn],
  ]);
  const policies = resourcesOf(template, "AWS::IAM::Policy");
  return (caller, action, path) => {
    const [bucket, prefix] = path.split(/\/(.*)/s);
    const arn = `arn:aws:s3:::${action === "s3:ListBucket" ? bucket : path}`;
    return policies
      .filter(({ Roles }) => roles[caller].replace(/.*\//, "") === Roles[0])
      .flatMap(({ PolicyDocument }) => PolicyDocument.Statement)
      .filter(({ Action, Resource }) => matches(Action, action) && matches(Resource, arn))
      .some(({ Condition }) => !Condition || matches(Condition.StringLikeIfExists["s3:prefix"], prefix));
  };
}

/** What IAM would have refused among the requests that the stack's roles signed. */
export function refusals(template: Template, requests: S3Request[]): string[] {
  const allows = policyOf(template);
  return requests
    .filter(({ caller }) => ["plan", "fit", "orient", "encode", "reduce", "notify", "watch", "states"].includes(caller))
    .flatMap((request) => needsOf(request).map(([action, path]) => [request.caller, action, path] as const))
    .filter((need) => !allows(...need))
    .map((need) => need.join(" "));
}
