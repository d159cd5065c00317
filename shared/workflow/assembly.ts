import type { Columns } from "../columns.ts";
import type { Account, Omission } from "../panel/inputs.ts";
import { History } from "../report/history.ts";
import { Summarizer } from "../report/summarizer.ts";
import type { Summary } from "../report/summary.ts";
import type { Store } from "../store/store.ts";
import { FoldRecord, TaskRecord } from "../tables/fold-record.ts";
import { assembledTables } from "../tables/index.ts";
import { Orienter } from "../tables/orientation.ts";
import { Labels, Rows } from "../tables/rows.ts";
import type { Assembler, RunContext, Table } from "../tables/table.ts";
import { runFolder, tableFile } from "./layout.ts";
import type { ManifestTable } from "./manifest.ts";
import { groupRowsOf, ParquetWriter, type Sink } from "./parquet-writer.ts";
import type { Plan } from "./plan.ts";
import type { Task, TaskResult } from "./task.ts";

/** Rows are passed on when they fill a row group or, in a wide table, 2 MB. */
const BATCH_VALUES = 2 ** 18;

/** One table on its way out. */
interface Output {
  table: Table;
  rows: Rows;
  assembler: Assembler;
  /** Undefined if the table is only for the report or the summary. */
  writer?: ParquetWriter;
  batchRows: number;
  /** What the report is given, if it needs any. */
  reported?: Rows;
  history?: History;
}

export interface Assembled {
  written: Record<string, ManifestTable>;
  reported: Record<string, Columns>;
  histories: Record<string, History>;
  summary: Summary;
  /** The plan's, with what the tables added. */
  account: Account;
}

/** Turns the results of a run's tasks, given in order, into its tables. */
export class Assembly {
  private readonly labels = new Labels();
  private readonly account: Account;
  private readonly orienter: Orienter;
  private readonly summarizer: Summarizer;
  private readonly outputs: Output[];
  private readonly plan: Plan;

  constructor(store: Store, plan: Plan) {
    this.plan = plan;
    const { job, referenceNames, characteristicNames, panel } = plan;
    const { labels } = this;
    const account = structuredClone(plan.account);
    this.account = account;
    const warn = (sentence: string): void => void account.warnings.push(sentence);
    const omit = (omission: Omission): void => void account.omissions.push(omission);
    const groups = new Map(plan.groups);
    const run: RunContext = {
      job,
      labels,
      panel,
      assets: plan.assets,
      referenceNames,
      characteristicNames,
      groups,
      warn,
      omit,
    };
    this.summarizer = new Summarizer(job, panel);
    this.orienter = new Orienter(job);
    this.outputs = assembledTables(job).map((table) => {
      const columns = table.columns(job);
      const rows = new Rows(columns);
      const sink: Sink = (bytes) => store.write(this.keyOf(table), bytes);
      const writer = job.tables.includes(table.name) ? new ParquetWriter(sink, columns, panel.intraday) : undefined;
      const batchRows = Math.min(groupRowsOf(columns), BATCH_VALUES / columns.length);
      const output: Output = { table, rows, writer, batchRows, assembler: table.assemble(rows, run) };
      if (job.report && table.reported) output.reported = new Rows(columns);
      const dates = columns[0].name === "as_of" ? plan.folds : panel.rows;
      if (job.report && table.charted) output.history = new History(columns, table.charted, labels.texts, dates);
      return output;
    });
  }

  async add(task: Task, { header, arrays }: TaskResult): Promise<void> {
    const record = new TaskRecord(
      arrays,
      Int32Array.from(header.assets, (asset) => this.labels.codeOf(asset)),
    );
    for (let index = 0; index < task.folds; index++) {
      const fold = new FoldRecord(record, index, this.plan.job, this.orienter);
      const isToday = task.index === this.plan.tasks.length - 1 && index === task.folds - 1;
      for (const output of this.outputs) {
        const { table, rows, assembler, reported } = output;
        const start = rows.length;
        assembler.fold?.(fold);
        if (isToday && table.reported === "last-fold") reported?.addMany(rows.length - start, ...rows.view(start));
        if (rows.length >= output.batchRows) await this.flush(output);
      }
    }
    this.orienter.endTask(record);
    for (const { assembler } of this.outputs) assembler.task?.(record);
  }

  async finish(): Promise<Assembled> {
    for (const { assembler } of this.outputs) await assembler.finish?.();
    const assembled: Omit<Assembled, "summary"> = { written: {}, reported: {}, histories: {}, account: this.account };
    for (const output of this.outputs) {
      const { table, writer, reported, history } = output;
      await this.flush(output);
      if (reported) assembled.reported[table.name] = reported.toColumns(this.labels);
      if (history) assembled.histories[table.name] = history;
      writer?.end();
    }
    for (const { table, writer } of this.outputs) {
      if (writer)
        assembled.written[table.name] = { path: this.keyOf(table), rows: await writer.stored(), key: table.key };
    }
    return { ...assembled, summary: this.summarizer.summary() };
  }

  /** Drops every file that is still unfinished. */
  async abandon(): Promise<void> {
    await Promise.all(this.outputs.map(({ writer }) => writer?.abandon()));
  }

  private keyOf(table: Table): string {
    return runFolder(this.plan.runId) + tableFile(table.name);
  }

  private async flush({ table, rows, writer, reported, history }: Output): Promise<void> {
    this.summarizer.takers[table.name]?.(rows.toColumns(this.labels));
    history?.add(rows.view());
    if (table.reported === "all") reported?.addMany(rows.length, ...rows.view());
    await writer?.write(rows.view(), this.labels.texts);
    rows.length = 0;
  }
}
