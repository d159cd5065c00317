export const NAMESPACE = "factorfold";

export type MetricName = "TasksComputed" | "TasksReused" | "DataAgeDays" | "Overdue";

/** `schedule` is a schedule's name, or `adhoc`. */
export const dimensionsOf = (stack: string, schedule: string) => ({ Stack: stack, Schedule: schedule });

/** Writes a log line in CloudWatch's embedded metric format. Lambda's `console` would wrap it, and hide it from CloudWatch. */
export function emitMetrics(stack: string, schedule: string, values: Partial<Record<MetricName, number>>): void {
  const dimensions = dimensionsOf(stack, schedule);
  const Metrics = Object.keys(values).map((Name) => ({ Name }));
  const CloudWatchMetrics = [{ Namespace: NAMESPACE, Dimensions: [Object.keys(dimensions)], Metrics }];
  process.stdout.write(
    `${JSON.stringify({ _aws: { Timestamp: Date.now(), CloudWatchMetrics }, ...dimensions, ...values })}\n`,
  );
}
