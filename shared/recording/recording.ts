/** A set of arrays that are written and read together. */
export interface NamedFields<Field extends string = string> {
  name: string;
  fields: readonly Field[];
}

export type Arrays = Record<string, Float64Array>;

export class GrowingArray {
  length = 0;
  private buffer = new Float64Array(64);

  push(value: number): void {
    if (this.length === this.buffer.length) this.reserve(2 * this.length);
    this.buffer[this.length++] = value;
  }

  append(values: ArrayLike<number>): void {
    if (this.length + values.length > this.buffer.length) this.reserve(2 * (this.length + values.length));
    this.buffer.set(values, this.length);
    this.length += values.length;
  }

  /** Makes room for this many in all. Untouched pages are not committed, so spare room takes no memory. */
  reserve(length: number): void {
    if (length <= this.buffer.length) return;
    const larger = new Float64Array(length);
    larger.set(this.values());
    this.buffer = larger;
  }

  at(index: number): number {
    return this.buffer[index];
  }

  values(): Float64Array {
    return this.buffer.subarray(0, this.length);
  }
}

/** The arrays of some fields, each cut into a slot for every fold and a last slot for the whole. */
export class Recording<Field extends string = string> {
  readonly out: Record<Field, GrowingArray>;
  private readonly source: NamedFields<Field>;
  private readonly folds: number;
  /** Slots by fields: where each slot ends. */
  private readonly ends = new GrowingArray();

  constructor(source: NamedFields<Field>, folds: number) {
    this.source = source;
    this.folds = folds;
    this.out = Object.fromEntries(source.fields.map((field) => [field, new GrowingArray()])) as typeof this.out;
  }

  endSlot(): void {
    const { fields } = this.source;
    const isSecond = this.ends.length === fields.length;
    for (let at = 0; at < fields.length; at++) {
      const array = this.out[fields[at]];
      this.ends.push(array.length);
      // The first fold also writes what a task needs once, so the second is the one that tells the size.
      if (isSecond)
        array.reserve(Math.ceil(array.length + 1.25 * this.folds * (array.length - this.ends.values()[at])));
    }
  }

  /** Ends the last slot, and gives the arrays by the names that `readSlot` looks for. */
  close(): Arrays {
    this.endSlot();
    const { name, fields } = this.source;
    const arrays = fields.map((field) => [`${name}.${field}`, this.out[field].values()]);
    return { [name]: this.ends.values(), ...Object.fromEntries(arrays) };
  }
}

/** The arrays of the fields, by that of the ends of their slots. Looking up a joined name takes longer than a view does. */
const fieldArrays = new WeakMap<Float64Array, Float64Array[]>();

/** Views of what each field holds in one slot. Fields among details that were not read are left out. */
export function readSlot<Field extends string>(
  arrays: Arrays,
  { name, fields }: NamedFields<Field>,
  slot: number,
): Record<Field, Float64Array> {
  const ends = arrays[name];
  const own = fieldArrays.getOrInsertComputed(ends, () => fields.map((field) => arrays[`${name}.${field}`]));
  const views = {} as Record<Field, Float64Array>;
  for (let at = 0, place = slot * fields.length; at < fields.length; at++, place++)
    if (own[at]) views[fields[at]] = own[at].subarray(slot && ends[place - fields.length], ends[place]);
  return views;
}

/** Each call gives the next so many values. */
export function reader(values: Float64Array): (count: number) => Float64Array {
  let end = 0;
  return (count) => {
    end += count;
    return values.subarray(end - count, end);
  };
}

/** Part `index` of an array that holds `count` parts of one length. */
export function partOf(values: Float64Array, index: number, count: number): Float64Array {
  const length = values.length / count;
  return values.subarray(index * length, (index + 1) * length);
}
