import { deviation, group, max, mean, min } from "d3-array";
import { type Columns, type RowOf, rowsOf } from "../../columns.ts";
import type { seeds } from "../../tables/seeds.ts";
import { decimals, type NumberFormat, percents } from "../draw/format.ts";
import { type Field, grid } from "../draw/grid.ts";
import { type Content, html } from "../draw/markup.ts";
import { figure } from "../draw/page.ts";

type SeedRow = RowOf<typeof seeds>;

const SPREAD: Record<string, (values: number[]) => number | undefined> = {
  Mean: mean,
  "Standard deviation": deviation,
  Lowest: min,
  Highest: max,
};

/** A row for each seed, then their spread. */
export function seedFigure(table: Columns | undefined): Content {
  const rows = rowsOf<SeedRow>(table);
  const seeds = [...group(rows, ({ seed }) => seed)];
  const column = (heading: string, format: NumberFormat, of: (own: SeedRow[]) => number | undefined): Field<number> => {
    const values = seeds.map(([, own]) => of(own) ?? NaN);
    const spread = Object.values(SPREAD).map((statistic) => html`<b>${format(statistic(values))}</b>`);
    return [heading, (row) => (row < seeds.length ? format(values[row]) : spread[row - seeds.length])];
  };
  const names = [...seeds.map(([seed]) => seed), ...(seeds.length > 1 ? Object.keys(SPREAD) : [])];
  const fields: Field<number>[] = [
    ["Seed", (row) => names[row]],
    ...[...new Set(rows.map(({ horizon }) => horizon))].map((h) =>
      column(`IC, horizon ${h}`, decimals(4), (own) => own.find(({ horizon }) => horizon === h)?.ic),
    ),
    column("Left-out R²", percents(2), ([first]) => first.total_left_out),
    column("Total R²", percents(2), ([first]) => first.total_r_squared),
    column("Predictive R²", percents(3), ([first]) => first.predictive_r_squared),
  ];
  return figure(
    "Across seeds",
    "Each network on its own, out of sample. A result that is small beside the spread between seeds is luck.",
    grid([...names.keys()], fields),
    "seeds",
  );
}
