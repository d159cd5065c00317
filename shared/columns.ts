/** A table in memory. A time is milliseconds since 1970, a boolean is 0 or 1, and NaN is null. */
export type Columns = Record<string, Float64Array | string[]>;

export type ColumnType = "time" | "int" | "float" | "bool" | "text";

export interface Column {
  name: string;
  /** A `time` is a DATE, or a TIMESTAMP for an intraday panel. */
  type: ColumnType;
}

/** Columns whose type also says what a row of them holds. */
export type TypedColumns<Types> = Column[] & {
  row?: { [Name in keyof Types]: Types[Name] extends "text" ? string : number };
};

/** A row of a table, as `rowsOf` gives it. */
export type RowOf<T extends { columns(job: never): { row?: unknown } }> = NonNullable<ReturnType<T["columns"]>["row"]>;

/** From `{ as_of: "time", n_assets: "int" }`, and then `floats`. An object would put a name such as `12` first. */
export function columnsOf<const Types extends Record<string, ColumnType>>(
  types: Types,
  floats: string[] = [],
): TypedColumns<Types> {
  const entries = [...Object.entries(types), ...floats.map((name) => [name, "float"] as const)];
  return entries.map(([name, type]) => ({ name, type }));
}

/** One object a row, for small tables. The caller names the type of a row. */
export function rowsOf<Row>(columns: Columns | undefined): Row[] {
  const entries = Object.entries(columns ?? {});
  return Array.from({ length: entries[0]?.[1].length ?? 0 }, (_, i) => {
    const row: Record<string, number | string> = {};
    for (const [name, values] of entries) row[name] = values[i];
    return row as Row;
  });
}

/** Of the values that are not NaN; NaN if there is none. */
export class Mean {
  private count = 0;
  private total = 0;

  add(value: number): void {
    if (Number.isNaN(value)) return;
    this.count++;
    this.total += value;
  }

  get value(): number {
    return this.total / this.count;
  }
}

export function meanOf(values: ArrayLike<number>): number {
  const mean = new Mean();
  for (let i = 0; i < values.length; i++) mean.add(values[i]);
  return mean.value;
}
