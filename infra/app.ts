import { App, CfnOutput, Stack } from "aws-cdk-lib";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { ManagedPolicy } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { Factorfold } from "./index.ts";

const app = new App();
const stack = new Stack(app, app.node.tryGetContext("stack"));

/** By prop: what its text, or its plain object, stands for. */
const EXISTING: Record<string, (id: string, given: never) => unknown> = {
  bucket: (id, name) => Bucket.fromBucketName(stack, id, name),
  encryptionKey: (id, arn) => Key.fromKeyArn(stack, id, arn),
  permissionsBoundary: (id, name) => ManagedPolicy.fromManagedPolicyName(stack, id, name),
  vpc: (id, attributes) => Vpc.fromVpcAttributes(stack, id, attributes),
};

// Context is an object in cdk.json and text on the command line.
const context = app.node.tryGetContext("factorfold");
const props = JSON.parse(typeof context === "string" ? context : JSON.stringify(context), (key, value) => {
  const id = typeof value === "string" ? value.replaceAll("/", "-") : key;
  return Object.hasOwn(EXISTING, key) ? (stack.node.tryFindChild(id) ?? EXISTING[key](id, value as never)) : value;
});
const factorfold = new Factorfold(stack, "Engine", props);

new CfnOutput(stack, "Bucket", { value: factorfold.bucket.bucketName });
new CfnOutput(stack, "StateMachine", { value: factorfold.stateMachine.stateMachineArn });
new CfnOutput(stack, "AlarmTopic", { value: factorfold.alarmTopic.topicArn });
new CfnOutput(stack, "ResultTopic", { value: factorfold.resultTopic.topicArn });
