import { Stack, TimeZone } from "aws-cdk-lib";
import { CfnDatabase, CfnTable } from "aws-cdk-lib/aws-glue";
import { Schedule, ScheduleExpression, ScheduleTargetInput } from "aws-cdk-lib/aws-scheduler";
import { StepFunctionsStartExecution } from "aws-cdk-lib/aws-scheduler-targets";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { ADHOC, type Deployment, OUTPUTS, placeJob } from "../shared/cloud/deployment.ts";
import type { ColumnType } from "../shared/columns.ts";
import { InputError, messageOf } from "../shared/errors.ts";
import type { Job, JobInput } from "../shared/job/schema.ts";
import { LATEST } from "../shared/output/layout.ts";
import { TABLES } from "../shared/tables/index.ts";
import { parseJob } from "../shared/workflow/parse-job.ts";
import { checkNames } from "./checks.ts";

export interface ScheduleProps {
  /** Minute, hour, day of month, month, day of week and year, such as `30 18 ? * MON-FRI *`. */
  readonly cron: string;
  /** Such as `America/New_York`. @default "UTC" */
  readonly timeZone?: string;
  /** A location without `s3://` is a key in the bucket, such as `inputs/returns.parquet`. */
  readonly job: Omit<JobInput, "out">;
  /** Whether the panel has times of day, which makes the catalog's dates timestamps. @default false */
  readonly intraday?: boolean;
}

/** Returns the job to start. */
function check(name: string, props: ScheduleProps, deployment: Deployment): JobInput {
  const { cron, timeZone, job } = props;
  try {
    checkNames(props, ["cron", "timeZone", "job", "intraday"]);
    if (!/^[a-z][a-z0-9-]{0,63}$/.test(name) || name === ADHOC) {
      throw new Error(`Its name must be of lower-case letters, digits and hyphens, and not "${ADHOC}".`);
    }
    const fields = `${cron}`.trim().split(/\s+/);
    if (fields.length !== 6 || (fields[2] === "?") === (fields[4] === "?")) {
      throw new Error(
        `Its cron needs six fields with ? for one of the two days, such as "30 18 ? * MON-FRI *", not "${cron}".`,
      );
    }
    new Intl.DateTimeFormat("en", { timeZone }); // throws for an unknown zone
    parseJob(job);
    if ("out" in job) throw new Error(`It writes to ${OUTPUTS}${name}, so its job takes no out.`);
    return placeJob({ ...job, out: OUTPUTS + name }, deployment);
  } catch (error) {
    throw new InputError(`The schedule ${name} cannot be used. ${messageOf(error)}`);
  }
}

/** A Glue database with a table for each that the job writes, over `latest/`. */
function createCatalog(scope: Construct, databaseName: string, job: Job, intraday: boolean): void {
  const time = intraday ? "timestamp" : "date";
  const types: Record<ColumnType, string> = { time, int: "int", float: "double", bool: "boolean", text: "string" };
  const catalogId = Stack.of(scope).account;
  const database = new CfnDatabase(scope, "Database", { catalogId, databaseInput: { name: databaseName } });
  for (const table of TABLES.filter(({ name }) => job.tables.includes(name))) {
    new CfnTable(database, table.name, {
      catalogId,
      databaseName: database.ref,
      tableInput: {
        name: table.name,
        description: table.about,
        tableType: "EXTERNAL_TABLE",
        parameters: { classification: "parquet" },
        storageDescriptor: {
          location: `${job.out}/${LATEST}${table.name}/`,
          columns: table.columns(job).map(({ name, type }) => ({ name, type: types[type] })),
          inputFormat: "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
          outputFormat: "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
          serdeInfo: { serializationLibrary: "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe" },
        },
      },
    });
  }
}

/** Runs a job on a timetable, into `results/<name>`, and describes its tables to Athena. */
export function createSchedule(
  parent: Construct,
  name: string,
  props: ScheduleProps,
  stack: { name: string; deployment: Deployment; stateMachine: IStateMachine },
): void {
  const job = check(name, props, stack.deployment);
  const scope = new Construct(parent, `Schedule-${name}`);
  new Schedule(scope, "Timetable", {
    description: `factorfold ${name}`,
    schedule: ScheduleExpression.expression(`cron(${props.cron})`, TimeZone.of(props.timeZone ?? "UTC")),
    target: new StepFunctionsStartExecution(stack.stateMachine, { input: ScheduleTargetInput.fromObject(job) }),
  });
  const database = `${stack.name}_${name}`.toLowerCase().replace(/\W/g, "_");
  createCatalog(scope, database, parseJob(job), props.intraday ?? false);
}
