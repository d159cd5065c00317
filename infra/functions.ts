import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IKey } from "aws-cdk-lib/aws-kms";
import * as lambda from "aws-cdk-lib/aws-lambda";
import { LogGroup, type RetentionDays } from "aws-cdk-lib/aws-logs";
import type { Construct } from "constructs";
import type { DEFAULT_SIZES } from "../shared/cloud/deployment.ts";
import { SIZE_OF_STAGE, type Stage } from "../shared/workflow/resource-estimate.ts";

export type Functions = Record<Stage, lambda.Function>;

/** What all functions have in common. */
export interface FunctionSettings extends Pick<lambda.FunctionProps, "vpc" | "vpcSubnets" | "securityGroups"> {
  readonly logRetention: RetentionDays;
  readonly encryptionKey?: IKey;
}

/** What Lambda needs to put a function in a VPC. These cannot be held to resources. */
const NETWORK_ACTIONS =
  "CreateNetworkInterface DescribeNetworkInterfaces DescribeSubnets DeleteNetworkInterface AssignPrivateIpAddresses UnassignPrivateIpAddresses"
    .split(" ")
    .map((action) => `ec2:${action}`);

/** From the bundle of that name, which ships in the package. It may write its own log, and nothing else yet. */
export function createFunction(
  scope: Construct,
  name: string,
  { logRetention: retention, encryptionKey, ...network }: FunctionSettings,
  props: Partial<lambda.FunctionProps>,
): lambda.Function {
  const root = dirname(createRequire(import.meta.url).resolve("factorfold/package.json"));
  const id = name[0].toUpperCase() + name.slice(1);
  const logGroup = new LogGroup(scope, `${id}Log`, { retention, encryptionKey, removalPolicy: RemovalPolicy.DESTROY });
  const role = new Role(scope, `${id}Role`, { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
  logGroup.grantWrite(role);
  if (network.vpc) role.addToPrincipalPolicy(new PolicyStatement({ actions: NETWORK_ACTIONS, resources: ["*"] }));
  return new lambda.Function(scope, `${id}Function`, {
    description: `factorfold ${name}`,
    code: lambda.Code.fromAsset(join(root, "dist/lambda")),
    handler: `${name}.handler`,
    runtime: lambda.Runtime.NODEJS_26_X,
    architecture: lambda.Architecture.ARM_64,
    loggingFormat: lambda.LoggingFormat.JSON,
    logGroup,
    role,
    ...network,
    ...props,
  });
}

export function createStages(
  scope: Construct,
  settings: FunctionSettings,
  memory: typeof DEFAULT_SIZES.memory,
  seconds: number,
): Functions {
  const stages = Object.entries(SIZE_OF_STAGE).map(([stage, size]) => [
    stage,
    createFunction(scope, stage, settings, { memorySize: memory[size], timeout: Duration.seconds(seconds) }),
  ]);
  return Object.fromEntries(stages);
}
