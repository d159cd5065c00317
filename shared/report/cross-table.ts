/** A matrix with rows in order of appearance and a column for each component; NaN where there is no cell. */
export function crossTable<Row>(
  cells: Row[],
  place: (cell: Row) => [row: string, component: number, value: number],
): { rows: string[]; columns: string[]; values: number[][] } {
  const placed = cells.map(place);
  const rows = [...new Set(placed.map(([row]) => row))];
  const components = [...new Set(placed.map(([, component]) => component))].sort((a, b) => a - b);
  const values = rows.map(() => components.map(() => NaN));
  for (const [row, component, value] of placed) values[rows.indexOf(row)][components.indexOf(component)] = value;
  return { rows, columns: components.map(String), values };
}
