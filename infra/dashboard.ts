import { Duration } from "aws-cdk-lib";
import { Dashboard, GraphWidget, type IMetric } from "aws-cdk-lib/aws-cloudwatch";
import type { StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import { ADHOC } from "../shared/cloud/deployment.ts";
import type { MetricName } from "../shared/cloud/metrics.ts";
import type { Functions } from "./functions.ts";
import { metricOf } from "./monitor.ts";

export function createDashboard(
  scope: Construct,
  stack: string,
  machine: StateMachine,
  functions: Functions,
  schedules: string[],
): Dashboard {
  const daily = (label: string, statistic = "Sum") => ({ label, statistic, period: Duration.days(1) });
  const graph = (title: string, left: IMetric[]): GraphWidget =>
    new GraphWidget({ title, left, width: 8, leftYAxis: { min: 0 } });
  const bySchedule = (names: string[], metric: MetricName, what: string, statistic?: string): IMetric[] =>
    names.map((name) => metricOf(stack, name, metric, daily(`${name} ${what}`, statistic)));
  const [stages, jobs] = [Object.entries(functions), [...schedules, ADHOC]];
  const widgets = [
    graph("Runs", [
      machine.metricSucceeded(daily("succeeded")),
      machine.metricFailed(daily("failed")),
      machine.metricTimedOut(daily("timed out")),
    ]),
    graph("Longest run", [machine.metricTime(daily("run", "Maximum"))]),
    graph(
      "Longest call",
      stages.map(([stage, one]) => one.metricDuration(daily(stage, "Maximum"))),
    ),
    graph("Tasks", [...bySchedule(jobs, "TasksComputed", "computed"), ...bySchedule(jobs, "TasksReused", "reused")]),
    graph("Throttles", [
      ...stages.map(([stage, one]) => one.metricThrottles(daily(stage))),
      machine.metricThrottled(daily("Step Functions")),
    ]),
    ...(schedules.length > 0
      ? [graph("Age of the last row, in days", bySchedule(schedules, "DataAgeDays", "data", "Maximum"))]
      : []),
  ];
  return new Dashboard(scope, "Dashboard", { defaultInterval: Duration.days(28), widgets: [widgets] });
}
