import { allocate, allocateIndexes, part, type Vector } from "./arena.ts";
import { Dense } from "./dense.ts";
import { filled, pick } from "./elements.ts";
import { kernels } from "./kernels.ts";

/** The lower half of A A', row after row. */
function gramTriangle({ rows, columns, values }: Dense): Vector {
  const out = allocate((rows * (rows + 1)) / 2);
  kernels.productTriangle(out, values, values, rows, columns);
  return out;
}

/** Solves A A'x = b, in place of b. If the rows of A are dependent, x is the shortest solution. */
export function gramSolver(a: Dense): (b: Vector) => Vector {
  const factor = gramTriangle(a);
  kernels.factorize(factor, a.rows);
  return (b) => {
    kernels.solve(factor, b, a.rows);
    return b;
  };
}

/** A queue of regressions of some r on the rows of some Z, each held as W = Z Z' and x = Z r. */
export class Regressions {
  /** In the layout of `solveInSpan`. */
  private readonly problems: Dense;
  /** How many it holds. */
  length = 0;
  readonly order: number;

  constructor(capacity: number, order: number) {
    this.order = order;
    this.problems = new Dense(capacity, order * (order + 1) + 1);
  }

  /** `fallback` stands in for the square of a row of Z that is all 0. `isRepeat` says that Z is the last one pushed. */
  push(z: Dense, r: Vector, fallback: number, isRepeat = false): void {
    const { order } = this;
    const { values, columns } = this.problems;
    const start = columns * this.length++;
    const repeats = isRepeat && start > 0;
    if (repeats) values.copyWithin(start, start - columns, start - columns + order * order);
    else kernels.unfold(values.byteOffset + 8 * start, gramTriangle(z), fallback, order);
    z.project(r, part(values, start + order * order, order));
    values[start + columns - 1] = Number(repeats);
  }

  /** Forgets the oldest. */
  drop(count: number): void {
    const { values, columns } = this.problems;
    values.copyWithin(0, count * columns, this.length * columns);
    this.length -= count;
  }

  /** The sums of W and of x x'. */
  pooled(): { w: Dense; xx: Dense } {
    const { order, length, problems } = this;
    const total = problems.slice(0, length).combine(filled(length, 1));
    const [x, starts] = [new Dense(order, length), allocateIndexes(length)];
    for (let t = 0; t < length; t++) starts[t] = t * problems.columns;
    for (let i = 0; i < order; i++) pick(problems.values, starts, order ** 2 + i, x.row(i));
    return { w: new Dense(order, order, part(total, 0, order * order)), xx: x.dots(x) };
  }

  /**
   * Solves each with its slopes confined to G'f: the f of each in a column, the sum of squares that they explain, and
   * half its gradient in G.
   */
  solveInSpan({ rows, columns, values }: Dense): { solutions: Dense; explained: number; gradient: Dense } {
    const [solutions, gradient] = [new Dense(this.length, rows), Dense.zeros(rows, columns)];
    const [f, slopes, problems] = [solutions.values, gradient.values, this.problems.values];
    const scratch = allocate((rows + 1) * (rows + columns) + 12);
    const explained = kernels.solveInSpan(f, slopes, problems, values, this.length, rows, columns, scratch);
    return { solutions: solutions.transpose(), explained, gradient };
  }
}
