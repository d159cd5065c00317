import type { Column, Columns } from "../columns.ts";

/** Numbers the texts of a run, such as assets and signals, so that every column of a table can hold numbers. */
export class Labels {
  readonly texts: string[] = [];
  private readonly codes = new Map<string, number>();

  private last: { texts: string[]; codes: Int32Array } = { texts: [], codes: new Int32Array(0) };

  codeOf(text: string): number {
    return this.codes.get(text) ?? this.codes.getOrInsert(text, this.texts.push(text) - 1);
  }

  /** Neighbouring tasks mostly have the same assets, and comparing them is faster than looking them up. */
  codesOf(texts: string[]): Int32Array {
    if (texts.length !== this.last.texts.length || texts.some((text, at) => text !== this.last.texts[at]))
      this.last = { texts, codes: Int32Array.from(texts, (text) => this.codeOf(text)) };
    return this.last.codes;
  }
}

/** The rows of a table that have not been written yet, by column. Text is a label's code, and NaN is null. */
export class Rows {
  length = 0;
  private arrays: Float64Array[];
  readonly columns: Column[];

  constructor(columns: Column[]) {
    this.columns = columns;
    this.arrays = columns.map(() => new Float64Array(256));
  }

  /** One value for each column. Undefined is null too. */
  add(...values: (number | undefined)[]): void {
    this.reserve(1);
    for (let column = 0; column < values.length; column++) this.arrays[column][this.length] = values[column] ?? NaN;
    this.length++;
  }

  /** `count` rows: for each column their values, or one value for all of them. */
  addMany(count: number, ...values: (ArrayLike<number> | number)[]): void {
    this.reserve(count);
    values.forEach((value, column) => {
      if (typeof value === "number") this.arrays[column].fill(value, this.length, this.length + count);
      else this.arrays[column].set(value, this.length);
    });
    this.length += count;
  }

  /** Views of the rows from `start` on, valid until another row is added. */
  view(start = 0): Float64Array[] {
    return this.arrays.map((array) => array.subarray(start, this.length));
  }

  toColumns({ texts }: Labels): Columns {
    const arrays = this.view();
    const decode = (codes: Float64Array): string[] => {
      const decoded = new Array<string>(codes.length);
      for (let i = 0; i < codes.length; i++) decoded[i] = texts[codes[i]];
      return decoded;
    };
    return Object.fromEntries(
      this.columns.map(({ name, type }, c) => [name, type === "text" ? decode(arrays[c]) : arrays[c]]),
    );
  }

  private reserve(count: number): void {
    if (this.length + count <= this.arrays[0].length) return;
    this.arrays = this.view().map((values) => {
      const larger = new Float64Array(2 * (this.length + count));
      larger.set(values);
      return larger;
    });
  }
}
