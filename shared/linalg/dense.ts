import { allocate, type Indexes, part, type Vector, zeros } from "./arena.ts";
import { pick, place } from "./elements.ts";
import { kernels } from "./kernels.ts";
import { multiply } from "./vector.ts";

/** A row-major matrix in the arena. A set of vectors, such as loadings, has one in each row. */
export class Dense {
  readonly rows: number;
  readonly columns: number;
  readonly values: Vector;

  constructor(rows: number, columns: number, values: Vector = allocate(rows * columns)) {
    this.rows = rows;
    this.columns = columns;
    this.values = values;
  }

  static zeros(rows: number, columns: number): Dense {
    return new Dense(rows, columns, zeros(rows * columns));
  }

  row(index: number): Vector {
    return part(this.values, index * this.columns, this.columns);
  }

  /** A view of `count` rows from `start`. */
  slice(start: number, count: number): Dense {
    return new Dense(count, this.columns, part(this.values, start * this.columns, count * this.columns));
  }

  /** A x: the dot product of each row with x. */
  project(x: Vector, out = allocate(this.rows)): Vector {
    kernels.project(out, this.values, x, this.rows, this.columns);
    return out;
  }

  /** y + alpha A'w, in place: the rows, weighted. */
  combine(weights: Vector, alpha = 1, y = zeros(this.columns)): Vector {
    kernels.combine(y, alpha, this.values, weights, this.rows, this.columns);
    return y;
  }

  /** A B': the dot product of each row with each row of B. */
  dots(other: Dense): Dense {
    const out = new Dense(this.rows, other.rows);
    kernels.multiplyTransposed(out.values, this.values, other.values, this.rows, other.rows, this.columns);
    return out;
  }

  /** A B: for each row, the rows of B weighted by it. */
  times(other: Dense, out = new Dense(this.rows, other.columns)): Dense {
    kernels.multiplyMatrices(out.values, this.values, other.values, this.rows, this.columns, other.columns);
    return out;
  }

  /** B A'A */
  normalProducts({ rows, values }: Dense): Dense {
    const out = new Dense(rows, this.columns);
    kernels.normalProducts(out.values, this.values, values, this.rows, rows, this.columns, allocate(4));
    return out;
  }

  /** A diag(x): each row times x, element by element. */
  timesDiagonal(x: Vector): Dense {
    const out = new Dense(this.rows, this.columns);
    for (let row = 0; row < this.rows; row++) multiply(this.row(row), x, out.row(row));
    return out;
  }

  /** Element by element. */
  squared(): Dense {
    return new Dense(this.rows, this.columns, multiply(this.values, this.values));
  }

  /** These ascending columns. If they are all, it is this matrix itself. */
  picked(columns: Indexes): Dense {
    if (columns.length === this.columns) return this;
    const out = new Dense(this.rows, columns.length);
    for (let row = 0; row < this.rows; row++) pick(this.values, columns, row * this.columns, out.row(row));
    return out;
  }

  /** The same rows with their columns at these places of `width`, and 0 elsewhere. */
  spread(columns: Indexes, width: number): Dense {
    const out = Dense.zeros(this.rows, width);
    for (let row = 0; row < this.rows; row++) place(this.row(row), columns, out.row(row));
    return out;
  }

  transpose(): Dense {
    const out = new Dense(this.columns, this.rows);
    kernels.transpose(out.values, this.values, this.rows, this.columns);
    return out;
  }
}
