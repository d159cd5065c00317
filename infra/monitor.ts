import { Duration, Validations } from "aws-cdk-lib";
import { Metric, type MetricOptions, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { EventField, type IRuleTarget, Rule, RuleTargetInput, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction, SnsTopic } from "aws-cdk-lib/aws-events-targets";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { Function as LambdaHandler } from "aws-cdk-lib/aws-lambda";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import type { StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import { dimensionsOf, type MetricName, NAMESPACE } from "../shared/cloud/metrics.ts";
import { MONITORING, type Monitoring, type WatchEvent } from "../shared/cloud/states.ts";
import { createFunction, type FunctionSettings } from "./functions.ts";
import type { Scheduled } from "./schedule.ts";

export const metricOf = (stack: string, schedule: string, metricName: MetricName, options: MetricOptions): Metric =>
  new Metric({ namespace: NAMESPACE, metricName, dimensionsMap: dimensionsOf(stack, schedule), ...options });

interface MonitorProps {
  stack: string;
  machine: StateMachine;
  schedules: Scheduled[];
  emails: string[];
  settings: FunctionSettings;
}

/** Tells of every run that is published, fails or uses stale data, and of every schedule that does not run. */
export class Monitor {
  readonly alarmTopic: Topic;
  readonly resultTopic: Topic;
  readonly notify: LambdaHandler;
  /** If there are schedules. */
  readonly watch?: LambdaHandler;
  private readonly props: MonitorProps;

  constructor(scope: Construct, props: MonitorProps) {
    const { stack, machine, schedules, settings } = props;
    this.props = props;
    const topic = (id: string): Topic => new Topic(scope, id, { enforceSSL: true, masterKey: settings.encryptionKey });
    [this.alarmTopic, this.resultTopic] = [topic("AlarmTopic"), topic("ResultTopic")];
    for (const email of props.emails) this.alarmTopic.addSubscription(new EmailSubscription(email));

    const deadLetterQueue = this.deadLetters(
      scope,
      "A run could not be reported, or the schedules could not be checked. Look at `factorfold status`, and at the logs of the notify and watch functions.",
    );
    const monitoring: Monitoring = {
      stack,
      alarmTopicArn: this.alarmTopic.topicArn,
      schedules: schedules.map(({ name }) => name),
    };
    const environment = { [MONITORING]: JSON.stringify(monitoring) };
    const create = (name: string): LambdaHandler =>
      createFunction(scope, name, settings, {
        memorySize: 256,
        timeout: Duration.minutes(2),
        environment,
        deadLetterQueue,
      });
    const onEnd = (id: string, status: string[], target: IRuleTarget): Rule =>
      new Rule(scope, id, {
        eventPattern: {
          source: ["aws.states"],
          detailType: ["Step Functions Execution Status Change"],
          detail: { stateMachineArn: [machine.stateMachineArn], status },
        },
        targets: [target],
      });

    onEnd("ResultRule", ["SUCCEEDED"], new SnsTopic(this.resultTopic));
    this.notify = create("notify");
    this.alarmTopic.grantPublish(this.notify);
    const event = RuleTargetInput.fromObject({
      stateMachineArn: EventField.fromPath("$.detail.stateMachineArn"),
      name: EventField.fromPath("$.detail.name"),
    });
    onEnd(
      "NotifyRule",
      ["SUCCEEDED", "FAILED", "TIMED_OUT"],
      new LambdaFunction(this.notify, { event, deadLetterQueue }),
    );
    if (schedules.length === 0) return;

    // An alarm looks back seven days at most, and a monthly schedule is silent for longer.
    this.watch = create("watch");
    const watched = schedules.map(({ name, job, maxSilenceDays }) => [name, { out: job.out, maxSilenceDays }]);
    const input = RuleTargetInput.fromObject({ schedules: Object.fromEntries(watched) } satisfies WatchEvent);
    new Rule(scope, "WatchRule", {
      schedule: Schedule.rate(Duration.hours(1)),
      targets: [new LambdaFunction(this.watch, { event: input, deadLetterQueue })],
    });
  }

  /** Adds a schedule's two alarms. Returns the queue for its starts that could not be delivered. */
  watchSchedule(scope: Construct, { name, job }: Scheduled): Queue {
    const { stack } = this.props;
    const overdue = metricOf(stack, name, "Overdue", { statistic: "Maximum", period: Duration.hours(2) });
    this.alarm(
      scope,
      "Overdue",
      overdue,
      `The schedule ${name} has had no success for too long. Run \`factorfold runs ${job.out}\` and \`factorfold status --stack ${stack}\`.`,
    );
    return this.deadLetters(
      scope,
      `The schedule ${name} could not be started. The message in its dead-letter queue says why.`,
    );
  }

  private deadLetters(scope: Construct, meaning: string): Queue {
    const { encryptionKey } = this.props.settings;
    const encryption = encryptionKey
      ? { encryptionMasterKey: encryptionKey }
      : { encryption: QueueEncryption.SQS_MANAGED };
    const queue = new Queue(scope, "DeadLetters", {
      enforceSSL: true,
      retentionPeriod: Duration.days(14),
      ...encryption,
    });
    Validations.of(queue).acknowledge({ id: "AwsSolutions-SQS3", reason: "This is the dead-letter queue." });
    const waiting = queue.metricApproximateNumberOfMessagesVisible();
    this.alarm(scope, "Undelivered", waiting, `${meaning} Then purge ${queue.queueUrl}, so that the next one is told.`);
    return queue;
  }

  private alarm(scope: Construct, id: string, metric: Metric, meaning: string): void {
    const alarm = metric.createAlarm(scope, id, {
      alarmDescription: `factorfold ${this.props.stack}: ${meaning}`,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
    alarm.addAlarmAction(new SnsAction(this.alarmTopic));
    // Enforcing TLS replaces the topic's default policy, which is what lets an alarm publish.
    const conditions = { ArnEquals: { "aws:SourceArn": alarm.alarmArn } };
    this.alarmTopic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
        actions: ["sns:Publish"],
        resources: [this.alarmTopic.topicArn],
        conditions,
      }),
    );
  }
}
