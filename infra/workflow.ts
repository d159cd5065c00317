import { Duration } from "aws-cdk-lib";
import * as sfn from "aws-cdk-lib/aws-stepfunctions";
import { LambdaInvoke } from "aws-cdk-lib/aws-stepfunctions-tasks";
import type { Construct } from "constructs";
import type { Deployment } from "../shared/cloud/deployment.ts";
import type { Functions } from "./functions.ts";

const { JsonPath } = sfn;

const backoff = { interval: Duration.seconds(1), maxDelay: Duration.minutes(1), jitterStrategy: sfn.JitterType.FULL };

/** By name, so that bad input and a fold that cannot be fitted fail at once. */
const RETRIES: sfn.RetryProps[] = [
  {
    // The function never started. A busy account may throttle for as long as other functions run: about 15 minutes.
    errors: [
      "Lambda.TooManyRequestsException",
      "Lambda.ServiceException",
      "Lambda.AWSLambdaException",
      "Lambda.SdkClientException",
      "Lambda.ClientExecutionTimeoutException",
    ],
    maxAttempts: 36,
  },
  {
    // It was killed, S3 stayed down, or an input was overwritten while it was being read.
    errors: [
      "Lambda.Unknown",
      "Sandbox.Timedout",
      "Runtime.ExitError",
      "Runtime.OutOfMemory",
      "StorageError",
      "ChangedObjectError",
      "MissingObjectError",
    ],
    maxAttempts: 2,
  },
];

/** The five stages, and round again if the reducer finds a piece missing. Nothing catches, so a redrive resumes at the failure. */
export function defineWorkflow(
  scope: Construct,
  functions: Functions,
  deployment: Deployment,
  concurrency: number,
): sfn.IChainable {
  const invoke = (name: string, step: keyof Functions, outputPath: string, payload?: object): LambdaInvoke => {
    const task = new LambdaInvoke(scope, name, {
      lambdaFunction: functions[step],
      payload: payload && sfn.TaskInput.fromObject(payload),
      outputPath,
      retryOnServiceExceptions: false,
    });
    for (const retry of RETRIES) task.addRetry({ ...backoff, ...retry });
    return task;
  };

  const plan = invoke("Plan", "plan", "$.Payload", {
    deployment,
    job: JsonPath.executionInput,
    previous: JsonPath.entirePayload,
  });
  /** Calls a function for each item of the list that the state before it stored. */
  const fanOut = (name: string, step: keyof Functions, item: string): sfn.DistributedMap =>
    new sfn.DistributedMap(scope, name, {
      label: name,
      // An express execution ends after 5 minutes, and a task may take 15.
      mapExecutionType: sfn.StateMachineType.STANDARD,
      maxConcurrency: concurrency,
      // Given a bucket and not a path to its name, the CDK would let the state machine read all of it.
      itemReader: new sfn.S3JsonItemReader({
        bucketNamePath: JsonPath.stringAt("$.taskList.bucket"),
        key: JsonPath.stringAt("$.taskList.key"),
      }),
      itemSelector: {
        "runId.$": "$.runId",
        "engine.$": "$.engine",
        "job.$": "$.job",
        [`${item}.$`]: "$$.Map.Item.Value",
      },
      resultPath: JsonPath.DISCARD,
    }).itemProcessor(invoke(`${name} ${item}`, step, JsonPath.DISCARD));

  return new sfn.Pass(scope, "Start", { result: sfn.Result.fromObject({ round: 0 }) })
    .next(plan)
    .next(fanOut("Fit", "fit", "task"))
    .next(invoke("Orient", "orient", "$.Payload"))
    .next(fanOut("Encode", "encode", "batch"))
    .next(invoke("Reduce", "reduce", "$.Payload"))
    .next(
      new sfn.Choice(scope, "Complete?")
        .when(sfn.Condition.stringEquals("$.status", "incomplete"), plan)
        .otherwise(new sfn.Succeed(scope, "Published")),
    );
}
