import { Stack } from "aws-cdk-lib";
import { CfnWorkGroup } from "aws-cdk-lib/aws-athena";
import { CfnDatabase, CfnTable } from "aws-cdk-lib/aws-glue";
import type { Construct } from "constructs";
import type { ColumnType } from "../shared/columns.ts";
import type { Job } from "../shared/job/schema.ts";
import { LATEST } from "../shared/output/layout.ts";
import { TABLES } from "../shared/tables/index.ts";

/** A Glue database with a table for each that the job writes, over `latest/`. */
export function createDatabase(scope: Construct, databaseName: string, job: Job, intraday: boolean): void {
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

/** A new account's own workgroup has nowhere to put results, so no query runs in it. */
export function createWorkGroup(scope: Construct, name: string, outputLocation: string): void {
  new CfnWorkGroup(scope, "WorkGroup", {
    name,
    recursiveDeleteOption: true,
    workGroupConfiguration: { enforceWorkGroupConfiguration: true, resultConfiguration: { outputLocation } },
  });
}
