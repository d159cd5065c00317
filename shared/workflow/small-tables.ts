import type { Columns } from "../columns.ts";
import { ParquetWriter, type Sink } from "../encoding/parquet-writer.ts";
import { TableWriter } from "../encoding/table-writer.ts";
import type { Job } from "../job/schema.ts";
import { runFolder, tableFile } from "../output/layout.ts";
import type { FoldRecord, TaskRecord } from "../recording/fold-record.ts";
import { Rows } from "../recording/rows.ts";
import type { Assembler, RunContext, Table } from "../recording/table.ts";
import { History } from "../report/history.ts";
import { Summarizer } from "../report/summarizer.ts";
import type { Store } from "../store/store.ts";
import { assembledTables, neededTables } from "../tables/index.ts";
import type { Plan } from "./stored-plan.ts";

/** One table on its way out. */
interface Output {
  table: Table;
  assembler: Assembler;
  writer: TableWriter;
  /** What the report is given, if it needs any. */
  reported?: Rows;
  history?: History;
}

/** What the report is drawn from, by table: the rows of each that is `reported`, and the series of each that is `charted`. */
export interface Drawn {
  tables: Record<string, Columns>;
  histories: Record<string, History>;
}

/** Turns a run's folds, given in order, into the tables that are not per asset, the summary and the report's data. */
export class SmallTables {
  readonly summarizer: Summarizer;
  private readonly run: RunContext;
  private readonly outputs: Output[];

  constructor(store: Store, plan: Plan, run: RunContext) {
    const { job, panel, runId } = plan;
    const { labels } = run;
    this.run = run;
    this.summarizer = new Summarizer(job, panel);
    this.outputs = assembledTables(job)
      .filter(({ isPerAsset }) => !isPerAsset)
      .map((table) => {
        const columns = table.columns(job);
        const reported = job.report && table.reported ? new Rows(columns) : undefined;
        const dates = columns[0].name === "as_of" ? plan.folds : plan.rows;
        const history =
          job.report && table.charted ? new History(columns, table.charted, labels.texts, dates) : undefined;
        const sink: Sink = (bytes) => store.write(runFolder(runId) + tableFile(table.name), bytes);
        const parquet = job.tables.includes(table.name)
          ? new ParquetWriter(sink, columns, panel.intraday, runId)
          : undefined;
        const writer = new TableWriter(columns, labels, parquet, (rows) => {
          this.summarizer.readers[table.name]?.(rows.toColumns(labels));
          history?.add(rows.view());
          if (table.reported === "all") reported?.addMany(rows.length, ...rows.view());
        });
        return { table, writer, reported, history, assembler: table.assemble(writer.rows, run) };
      });
  }

  /** `isLast` says that the task's last fold is today's. */
  async add(task: TaskRecord, isLast: boolean): Promise<void> {
    for (const fold of task.folds) {
      const isToday = isLast && fold === task.folds.at(-1);
      for (const { table, writer, assembler, reported } of this.outputs) {
        const start = writer.rows.length;
        assembler.fold?.(fold);
        if (isToday && table.reported === "last-fold")
          reported?.addMany(writer.rows.length - start, ...writer.rows.view(start));
        if (writer.isFull) await writer.flush();
      }
    }
    for (const { assembler } of this.outputs) assembler.task?.(task);
  }

  /** Returns the number of rows in each file. `today` needs its details if the report shows per-asset tables. */
  async finish(today: FoldRecord): Promise<{ rows: Record<string, number | undefined>; drawn: Drawn }> {
    const { job, labels } = this.run;
    for (const { assembler } of this.outputs) await assembler.finish?.();
    const counts = await Promise.all(this.outputs.map(async ({ table, writer }) => [table.name, await writer.close()]));
    const drawn: Drawn = { tables: {}, histories: {} };
    for (const { table, reported, history } of this.outputs) {
      if (reported) drawn.tables[table.name] = reported.toColumns(labels);
      if (history) drawn.histories[table.name] = history;
    }
    for (const table of perAssetInReport(job)) {
      const rows = new Rows(table.columns(job));
      table.assemble(rows, this.run).fold?.(today);
      drawn.tables[table.name] = rows.toColumns(labels);
    }
    return { rows: Object.fromEntries(counts), drawn };
  }

  /** Drops every file that is still unfinished. */
  async abandon(): Promise<void> {
    await Promise.all(this.outputs.map(({ writer }) => writer.abandon()));
  }
}

/** The report shows only today's fold of these. */
export const perAssetInReport = (job: Job): Table[] =>
  neededTables(job).filter(
    ({ isPerAsset, reported, isDrawn }) => job.report && isPerAsset && reported && (isDrawn?.(job) ?? true),
  );
