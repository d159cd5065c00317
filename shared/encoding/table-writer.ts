import type { Column } from "../columns.ts";
import { type Labels, Rows } from "../recording/rows.ts";
import { groupRowsOf, type ParquetWriter } from "./parquet-writer.ts";

/** Rows are passed on when they fill a row group or, in a wide table, 2 MB. */
const BATCH_VALUES = 2 ** 18;

/** The rows of one table on their way out: to Parquet, if there is a writer, and to whoever else reads them. */
export class TableWriter {
  readonly rows: Rows;
  private readonly labels: Labels;
  private readonly parquet?: ParquetWriter;
  private readonly onFlush?: (rows: Rows) => void;
  private readonly batchRows: number;

  constructor(columns: Column[], labels: Labels, parquet?: ParquetWriter, onFlush?: (rows: Rows) => void) {
    this.rows = new Rows(columns);
    this.labels = labels;
    this.parquet = parquet;
    this.onFlush = onFlush;
    this.batchRows = Math.min(groupRowsOf(columns), BATCH_VALUES / columns.length);
  }

  get isFull(): boolean {
    return this.rows.length >= this.batchRows;
  }

  async flush(): Promise<void> {
    this.onFlush?.(this.rows);
    await this.parquet?.write(this.rows.view(), this.labels.texts);
    this.rows.length = 0;
  }

  /** Returns the number of rows in the file, once it is stored. */
  async close(): Promise<number | undefined> {
    await this.flush();
    this.parquet?.end();
    return this.parquet?.stored();
  }

  /** Drops the file if it is unfinished. */
  async abandon(): Promise<void> {
    await this.parquet?.abandon();
  }
}
