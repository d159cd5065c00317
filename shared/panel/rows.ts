import { part, scoped, vectorOf, zeros } from "../linalg/arena.ts";
import { presence } from "../linalg/elements.ts";
import { addScaled } from "../linalg/vector.ts";
import { type Panel, type Series, trimmed } from "./panel.ts";

/** The number of values in each row. */
export function countValues({ times, series }: Panel): Int32Array {
  return scoped(() => {
    const counts = zeros(times.length);
    for (const { first, values } of series)
      scoped(() => addScaled(part(counts, first, values.length), 1, presence(vectorOf(values))));
    return new Int32Array(counts);
  });
}

/** The panel with only the rows that pass. Values are moved in place, so the panel given is spent. */
export function keepRows(panel: Panel, passes: (row: number) => boolean): Panel {
  const rows = panel.times.length;
  /** The number of rows kept before each. */
  const before = new Int32Array(rows + 1);
  for (let row = 0; row < rows; row++) before[row + 1] = before[row] + Number(passes(row));
  const series = panel.series.map(({ first, values }): Series => {
    const length = before[first + values.length] - before[first];
    for (let at = 0, to = 0; length < values.length && to < length; at++) {
      if (before[first + at + 1] > before[first + at]) values[to++] = values[at];
    }
    return trimmed(values.subarray(0, length), before[first]);
  });
  return { ...panel, times: panel.times.filter((_, row) => before[row + 1] > before[row]), series };
}
