/** Raised whenever a reader of the manifest or the tables could misread what is written. */
export const FORMAT_VERSION = 2;

/** Every Parquet file that factorfold writes has this in its last bytes. */
export const PARQUET_SIGNATURE = "factorfold format version ";

/** What a Parquet file says of itself. A table of a run also has the run's id. */
export const parquetLabels = (runId?: string): [key: string, value: string][] =>
  Object.entries({ "factorfold.format_version": `${FORMAT_VERSION}`, ...(runId && { "factorfold.run_id": runId }) });
