import { PublishCommand, SNSClient } from "@aws-sdk/client-sns";
import { ADHOC, OUTPUTS } from "../shared/cloud/deployment.ts";
import { describe, explain } from "../shared/cloud/execution.ts";
import { emitMetrics } from "../shared/cloud/metrics.ts";
import { connect } from "../shared/cloud/stack.ts";
import { MONITORING, type Monitoring, type NotifyEvent, type Published } from "../shared/cloud/states.ts";
import { InputError } from "../shared/errors.ts";
import { describeStale } from "../shared/panel/freshness.ts";

/** SNS takes a subject of under 100 characters, and a message of 256 KiB. */
const [SUBJECT_LENGTH, MESSAGE_LENGTH] = [99, 20_000];

/** Sends one message for a run that failed or that used stale data, and counts the tasks of one that succeeded. */
export async function handler({ stateMachineArn, name }: NotifyEvent): Promise<void> {
  const { stack, alarmTopicArn, schedules }: Monitoring = JSON.parse(`${process.env[MONITORING]}`);
  const machine = connect(stack, stateMachineArn);
  const execution = await describe(machine, name);
  const out = `${JSON.parse(execution.input ?? "null")?.out}`.replace(/^s3:\/\/[^/]+\//, "");
  const schedule = schedules.find((one) => out === OUTPUTS + one);
  const tell = (trouble: string, details: string): Promise<unknown> => {
    const headline = `factorfold ${stack}: ${schedule ? `the schedule ${schedule}` : "a run"} ${trouble}`;
    const [Subject, Message] = [
      headline.slice(0, SUBJECT_LENGTH),
      `${headline}.\n\n${details}`.slice(0, MESSAGE_LENGTH),
    ];
    return new SNSClient().send(new PublishCommand({ TopicArn: alarmTopicArn, Subject, Message }));
  };
  // A description can lag behind the event. Lambda calls again after a minute.
  if (execution.status === "RUNNING") throw new Error(`The run ${name} is not yet seen to have ended.`);
  if (execution.status !== "SUCCEEDED") {
    const error = await explain(machine, execution);
    const next =
      error instanceof InputError ? `\nOnce that is put right: factorfold resume ${name} --stack ${stack}` : "";
    await tell("failed", error.message + next);
    return;
  }
  const { tasks, freshness, out: folder }: Published = JSON.parse(`${execution.output}`);
  if (freshness?.isStale)
    await tell("ran on stale data", `${describeStale(freshness)}\n\nTo see since when: factorfold runs ${folder}`);
  emitMetrics(stack, schedule ?? ADHOC, { TasksComputed: tasks.computed, TasksReused: tasks.reused });
}
