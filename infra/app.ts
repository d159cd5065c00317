import { App, CfnOutput, Stack } from "aws-cdk-lib";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { Factorfold } from "./index.ts";

const app = new App();
const stack = new Stack(app, app.node.tryGetContext("stack"));
// Context is an object in cdk.json and text on the command line. In both, an existing bucket is given by its name.
const context = app.node.tryGetContext("factorfold");
const props = JSON.parse(typeof context === "string" ? context : JSON.stringify(context), (key, value) =>
  key === "bucket" ? (stack.node.tryFindChild(value) ?? Bucket.fromBucketName(stack, value, value)) : value,
);
const factorfold = new Factorfold(stack, "Engine", props);

new CfnOutput(stack, "Bucket", { value: factorfold.bucket.bucketName });
new CfnOutput(stack, "StateMachine", { value: factorfold.stateMachine.stateMachineArn });
new CfnOutput(stack, "AlarmTopic", { value: factorfold.alarmTopic.topicArn });
new CfnOutput(stack, "ResultTopic", { value: factorfold.resultTopic.topicArn });
