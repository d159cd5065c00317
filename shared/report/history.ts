import type { Column } from "../columns.ts";
import type { Charted } from "../recording/table.ts";

type Key = string | number;

/** The series that charts need of a table, in single precision, so that the table itself can go as it is written. */
export class History {
  private readonly dates: Float64Array;
  private length = 0;
  /** By the codes of `within` and of `by`: for each of the `values`, its series on `dates`. */
  private readonly held = new Map<number, Map<number, Float32Array[]>>();
  private readonly columns: Column[];
  private readonly charted: Charted;
  private readonly texts: string[];

  /** The first column must be the time, of which there are at most `capacity`. Text is a code into `texts`. */
  constructor(columns: Column[], charted: Charted, texts: string[], capacity: number) {
    this.columns = columns;
    this.charted = charted;
    this.texts = texts;
    this.dates = new Float64Array(capacity);
  }

  get times(): Float64Array {
    return this.dates.subarray(0, this.length);
  }

  /** The table's next rows, by column. */
  add(arrays: Float64Array[]): void {
    const { dates, charted } = this;
    const [times] = arrays;
    const columnOf = (name?: string): Float64Array => arrays[this.placeOf(name)] ?? new Float64Array(times.length);
    const [within, by, values] = [columnOf(charted.within), columnOf(charted.by), charted.values.map(columnOf)];
    for (let row = 0; row < times.length; row++) {
      if (this.length === 0 || times[row] !== dates[this.length - 1]) dates[this.length++] = times[row];
      const series = this.held.get(within[row])?.get(by[row]) ?? this.open(within[row], by[row]);
      for (let i = 0; i < values.length; i++) series[i][this.length - 1] = values[i][row];
    }
  }

  /** For each key of `by`, in order of appearance, a column on `times`, which hold all of its own; NaN is no row. */
  series<K extends Key = number>(value: string, times: Float64Array, within: Key = 0): Map<K, Float64Array> {
    const { dates, charted } = this;
    const chart = this.held.get(typeof within === "string" ? this.texts.indexOf(within) : within) ?? [];
    const isText = this.columns[this.placeOf(charted.by)]?.type === "text";
    const found = new Map<K, Float64Array>();
    for (const [code, series] of chart) {
      const [own, spread] = [series[charted.values.indexOf(value)], new Float64Array(times.length).fill(NaN)];
      for (let at = 0, place = 0; at < this.length; at++) {
        while (times[place] < dates[at]) place++;
        spread[place] = own[at];
      }
      found.set((isText ? this.texts[code] : code) as K, spread);
    }
    return found;
  }

  private placeOf(name?: string): number {
    return this.columns.findIndex((column) => column.name === name);
  }

  private open(within: number, by: number): Float32Array[] {
    const series = this.charted.values.map(() => new Float32Array(this.dates.length).fill(NaN));
    this.held.set(within, (this.held.get(within) ?? new Map()).set(by, series));
    return series;
  }
}
