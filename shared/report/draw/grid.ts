import { max } from "d3-array";
import type { NumberFormat } from "./format.ts";
import { type Content, html } from "./markup.ts";
import { BLUE, GREY, ORANGE } from "./style.ts";

/** A column of a table: its heading, and what it shows of a row. */
export type Field<Row> = [heading: Content, cell: (row: Row) => Content];

/** Users' text in a narrow cell. It wraps if it is long. */
export const label = (text: string): Content => html`<span class="label">${text}</span>`;

/** Nothing, if there are no rows. A table wider than the screen scrolls by itself. */
export function grid<Row>(rows: Row[], fields: Field<Row>[], kind?: "prose" | "heat"): Content {
  const head = fields.map(([heading]) => html`<th>${heading}</th>`);
  const body = rows.map((row) => html`<tr>${fields.map(([, cell]) => html`<td>${cell(row)}</td>`)}</tr>`);
  const table = html`<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`;
  return rows.length > 0 && html`<div class="scroll ${kind}" tabindex="0">${table}</div>`;
}

/** A scale across a cell that holds zero and all of `values`. */
export class Track {
  private readonly low: number;
  private readonly span: number;

  constructor(values: number[]) {
    this.low = -(max([0, ...values], (value) => -value) ?? 0);
    this.span = (max([0, ...values]) ?? 0) - this.low || 1;
  }

  bar(value: number): Content {
    const bar = html`<i style="${this.between(Math.min(0, value), Math.max(0, value))}"></i>`;
    return Number.isFinite(value) && this.draw(bar, value < 0 ? ORANGE : BLUE);
  }

  /** A dot on its interval. */
  whisker(low: number, value: number, high: number, stressed: boolean): Content {
    const marks = html`<u style="${this.between(low, high)}"></u><b style="left:${this.at(value)}"></b>`;
    return Number.isFinite(low) && this.draw(marks, stressed ? BLUE : GREY);
  }

  private at(value: number): string {
    return `${(2 + (96 * (value - this.low)) / this.span).toFixed(1)}%`;
  }

  private between(from: number, to: number): string {
    return `left:${this.at(from)};right:calc(100% - ${this.at(to)})`;
  }

  private draw(marks: Content, colour: string): Content {
    return html`<div class="track" style="color:${colour}"><hr style="left:${this.at(0)}">${marks}</div>`;
  }
}

/** Blue above zero and orange below, deepest at `limit`. `values` is by row, then by column; NaN is left blank. */
export interface Heatmap {
  /** What the columns are. */
  across?: string;
  rows: string[];
  columns: string[];
  values: number[][];
  limit: number;
  format: NumberFormat;
}

export function heatmap({ across, rows, columns, values, limit, format }: Heatmap): Content {
  const cell = (value: number): Content => {
    if (!Number.isFinite(value)) return false;
    const depth = Math.min(1, Math.abs(value) / limit || 0).toFixed(2);
    return html`<div class="${value < 0 ? "under" : "over"}" style="--depth:${depth}">${format(value)}</div>`;
  };
  const fields = columns.map((name, column): Field<number> => [name, (row) => cell(values[row][column])]);
  return grid([...rows.keys()], [[across && `${across} →`, (row) => label(rows[row])], ...fields], "heat");
}
