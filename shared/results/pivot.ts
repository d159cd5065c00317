import type { Column } from "../columns.ts";
import { InputError } from "../errors.ts";
import { BATCH_VALUES, type TableStream } from "./table-stream.ts";

const MAX_COLUMNS = 250_000;

/**
 * One row for each value of the first key, and a column for each number and each combination of the other keys, such
 * as `score_1`. If there is only one number, the combination alone names it. The table is read twice and never held.
 */
export async function pivot(table: TableStream, key: string[]): Promise<TableStream> {
  const { columns, texts } = table;
  const [index, ...across] = key.map((name) => columns.findIndex((column) => column.name === name));
  const numbers = [...columns.keys()].filter(
    (c) => !key.includes(columns[c].name) && !["time", "text"].includes(columns[c].type),
  );
  if (across.length === 0 || numbers.length === 0) return table;
  const idOf = (arrays: Float64Array[], row: number): string | number =>
    across.length === 1 ? arrays[across[0]][row] : across.map((c) => arrays[c][row]).join();

  const found = new Map<string | number, (string | number)[]>();
  for await (const arrays of table.batches()) {
    for (let row = 0; row < arrays[0].length; row++) {
      const id = idOf(arrays, row);
      if (!found.has(id))
        found.set(
          id,
          across.map((c) => (columns[c].type === "text" ? texts[arrays[c][row]] : arrays[c][row])),
        );
    }
  }
  if (found.size * numbers.length > MAX_COLUMNS) {
    throw new InputError(
      `--wide would make ${found.size * numbers.length} columns, over ${MAX_COLUMNS}. Pick fewer with --columns.`,
    );
  }
  const sorted = [...found].sort(
    ([, a], [, b]) => a.map((value, i) => Number(value > b[i]) - Number(value < b[i])).find(Boolean) ?? 0,
  );
  const positions = new Map(sorted.map(([id], position) => [id, position]));
  // An asset may be called `date`, and no two columns may have one name.
  const names = new Set([columns[index].name]);
  const unique = (name: string): string => (names.size < names.add(name).size ? name : unique(`${name}_`));
  const wide = numbers.flatMap((c) =>
    sorted.map(
      ([, parts]): Column => ({
        ...columns[c],
        name: unique(`${numbers.length > 1 ? `${columns[c].name}_` : ""}${parts.join(":")}`),
      }),
    ),
  );

  const size = Math.max(64, Math.ceil(BATCH_VALUES / (1 + wide.length)));
  const blank = (): Float64Array[] => Array.from({ length: 1 + wide.length }, () => new Float64Array(size).fill(NaN));
  async function* batches(): AsyncGenerator<Float64Array[]> {
    let [out, last] = [blank(), -1];
    for await (const arrays of table.batches()) {
      for (let row = 0; row < arrays[0].length; row++) {
        if (arrays[index][row] !== out[0][last] && ++last === size) {
          yield out;
          [out, last] = [blank(), 0];
        }
        out[0][last] = arrays[index][row];
        const position = positions.get(idOf(arrays, row)) ?? 0;
        for (let n = 0; n < numbers.length; n++) out[1 + n * sorted.length + position][last] = arrays[numbers[n]][row];
      }
    }
    yield out.map((values) => values.subarray(0, last + 1));
  }
  return { ...table, columns: [columns[index], ...wide], batches };
}
