// What differs between two versions of dated figures, up to the last date of the earlier version.

/** Some rows of a table, or of a panel. A row is known by its time and the rest of its key. */
export interface DatedRows {
  times: ArrayLike<number>;
  keys: string[];
  /** By column, then by row. */
  values: ArrayLike<number>[];
}

export interface ChangedCell {
  time: number;
  key: string;
  column: string;
  /** NaN is no value. */
  before: number;
  after: number;
}

/** Relative, and absolute. Smaller differences are those of the solver's tolerance, or of rounding. */
const TOLERANCE = { relative: 1e-5, absolute: 1e-8 };
const CELLS_KEPT = 5;

const sizeOf = ({ before, after }: ChangedCell): number => Math.abs((after || 0) - (before || 0));

export class Changes {
  /** Counts of rows. */
  readonly rows = { changed: 0, added: 0, removed: 0 };
  first = Infinity;
  last = -Infinity;
  /** The largest differences, largest first. */
  largest: ChangedCell[] = [];
  /** The rests of the keys of the rows that differ. */
  readonly keys = new Set<string>();
  private readonly columns: string[];

  constructor(columns: string[]) {
    this.columns = columns;
  }

  compare(time: number, key: string, before?: number[], after?: number[]): void {
    let differs = false;
    for (let at = 0; at < this.columns.length; at++) {
      const [a, b] = [before?.[at] ?? NaN, after?.[at] ?? NaN];
      if (Object.is(a, b) || Math.abs(a - b) <= TOLERANCE.absolute + TOLERANCE.relative * Math.abs(a)) continue;
      differs = true;
      const cell = { time, key, column: this.columns[at], before: a, after: b };
      if (this.largest.length < CELLS_KEPT || sizeOf(cell) > sizeOf(this.largest[CELLS_KEPT - 1]))
        this.largest = [...this.largest, cell].sort((x, y) => sizeOf(y) - sizeOf(x)).slice(0, CELLS_KEPT);
    }
    if (!differs) return;
    this.rows[before ? (after ? "changed" : "removed") : "added"]++;
    [this.first, this.last] = [Math.min(this.first, time), Math.max(this.last, time)];
    this.keys.add(key);
  }
}

/**
 * Walks both versions together, and holds only the rows that the other has not reached. `seriesOf` names the series
 * that a key belongs to: a later row of a series than the earlier version had is then news, not a change.
 */
export async function pastChanges(
  columns: string[],
  versions: [before: AsyncIterator<DatedRows>, after: AsyncIterator<DatedRows>],
  seriesOf?: (key: string) => string,
): Promise<Changes> {
  const changes = new Changes(columns);
  const waiting = versions.map(() => new Map<number, Map<string, number[]>>());
  const reached = [-Infinity, -Infinity];
  const ends = new Map<string, number>();
  while (Math.min(...reached) < Infinity) {
    const side = Number(reached[1] < reached[0]);
    const next = await versions[side].next();
    if (next.done) reached[side] = Infinity;
    const { times, keys, values }: DatedRows = next.value ?? { times: [], keys: [], values: [] };
    for (let row = 0; row < keys.length; row++) {
      const [time, key, own] = [times[row], keys[row], values.map((column) => column[row])];
      const others = waiting[1 - side].get(time);
      const other = others?.get(key);
      if (side === 0 && seriesOf) ends.set(seriesOf(key), time);
      reached[side] = time;
      if (!other) waiting[side].getOrInsertComputed(time, () => new Map()).set(key, own);
      else changes.compare(time, key, side ? other : own, side ? own : other);
      others?.delete(key);
    }
  }
  const end = Math.max(...ends.values());
  for (const [time, rows] of waiting[0])
    for (const [key, values] of rows) changes.compare(time, key, values, undefined);
  for (const [time, rows] of waiting[1]) {
    for (const [key, values] of rows)
      if (!seriesOf || time <= (ends.get(seriesOf(key)) ?? end)) changes.compare(time, key, undefined, values);
  }
  return changes;
}
