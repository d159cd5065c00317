import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import * as lambda from "aws-cdk-lib/aws-lambda";
import { LogGroup, type RetentionDays } from "aws-cdk-lib/aws-logs";
import type { Construct } from "constructs";
import type { DEFAULT_SIZES } from "../shared/cloud/deployment.ts";
import { LAMBDA_SECONDS } from "../shared/cloud/deployment.ts";
import type { Stage } from "../shared/workflow/resource-estimate.ts";
import { SIZE_OF_STAGE } from "../shared/workflow/resource-estimate.ts";

export type Functions = Record<Stage, lambda.Function>;

/** A function for each stage, from the bundles that ship in the package. Each may write its own log, and nothing else yet. */
export function createFunctions(
  scope: Construct,
  memory: typeof DEFAULT_SIZES.memory,
  retention: RetentionDays,
): Functions {
  const root = dirname(createRequire(import.meta.url).resolve("factorfold/package.json"));
  const code = lambda.Code.fromAsset(join(root, "dist/lambda"));
  const create = (step: Stage, id: string): lambda.Function => {
    const logGroup = new LogGroup(scope, `${id}Log`, { retention, removalPolicy: RemovalPolicy.DESTROY });
    const role = new Role(scope, `${id}Role`, { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
    logGroup.grantWrite(role);
    return new lambda.Function(scope, `${id}Function`, {
      description: `factorfold ${step}`,
      code,
      handler: `${step}.handler`,
      runtime: lambda.Runtime.NODEJS_26_X,
      architecture: lambda.Architecture.ARM_64,
      memorySize: memory[SIZE_OF_STAGE[step]],
      timeout: Duration.seconds(LAMBDA_SECONDS),
      loggingFormat: lambda.LoggingFormat.JSON,
      logGroup,
      role,
    });
  };
  return {
    plan: create("plan", "Plan"),
    fit: create("fit", "Fit"),
    orient: create("orient", "Orient"),
    encode: create("encode", "Encode"),
    reduce: create("reduce", "Reduce"),
  };
}
