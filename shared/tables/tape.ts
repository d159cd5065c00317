/** Numbers written one after another. */
export class Tape {
  length = 0;
  private buffer: Float64Array;

  constructor(capacity = 1024) {
    this.buffer = new Float64Array(capacity);
  }

  push(...values: number[]): void {
    if (this.length + values.length > this.buffer.length) this.reserve(2 * (this.length + values.length));
    for (let i = 0; i < values.length; i++) this.buffer[this.length++] = values[i];
  }

  append(values: ArrayLike<number>): void {
    if (this.length + values.length > this.buffer.length) this.reserve(2 * (this.length + values.length));
    this.buffer.set(values, this.length);
    this.length += values.length;
  }

  /** Makes room for this many in all. Room that is never used costs nothing. */
  reserve(length: number): void {
    if (length <= this.buffer.length) return;
    const larger = new Float64Array(length);
    larger.set(this.values());
    this.buffer = larger;
  }

  values(): Float64Array {
    return this.buffer.subarray(0, this.length);
  }
}

/** Reads back what was written to a tape, in the same order. */
export class Cursor {
  private readonly values: Float64Array;
  private at: number;
  private readonly end: number;

  constructor(values: Float64Array, at: number, end: number) {
    this.values = values;
    this.at = at;
    this.end = end;
  }

  get done(): boolean {
    return this.at >= this.end;
  }

  next(): number {
    return this.values[this.at++];
  }

  /** A view of the next `count` numbers, by default all that are left. */
  take(count = this.end - this.at): Float64Array {
    this.at += count;
    return this.values.subarray(this.at - count, this.at);
  }
}
