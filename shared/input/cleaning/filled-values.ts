import type { InputLog } from "../../panel/input-log.ts";
import type { Panel } from "../../panel/panel.ts";
import { countValues } from "../../panel/rows.ts";

/** An asset may stand still on this many rows while the market moves. After that its price is being carried on. */
const MAX_STILL_ROWS = 5;

/** The number of returns in each row that are exactly 0. */
function countZeros({ times, series }: Panel): Int32Array {
  const zeros = new Int32Array(times.length);
  for (const { first, values } of series) {
    for (let at = values.indexOf(0); at >= 0; at = values.indexOf(0, at + 1)) zeros[first + at]++;
  }
  return zeros;
}

/**
 * Blanks, in place, the zeros of assets whose price was carried past a delisting or a halt. Returns a test for the
 * days on which nothing moved, which are weekends and holidays that were filled in. `from` limits only what is counted.
 */
export function blankFilledValues(panel: Panel, from: number, log: InputLog): (row: number) => boolean {
  const zeros = countZeros(panel);
  if (!zeros.some(Boolean)) return () => false;
  const counts = countValues(panel);
  const isFilledRow = (row: number): boolean => !panel.intraday && zeros[row] > 0 && zeros[row] === counts[row];
  panel.series.forEach(({ first, values }, asset) => {
    let [still, blanked] = [0, 0];
    for (let at = values.indexOf(0); at >= 0 && at < values.length; at++) {
      const row = first + at;
      if (values[at] === 0) {
        still += Number(counts[row] > 2 * zeros[row]);
        if (still <= MAX_STILL_ROWS) continue;
        values[at] = NaN;
        blanked += Number(panel.times[row] >= from && !isFilledRow(row));
      } else if (!Number.isNaN(values[at])) still = 0;
    }
    log.omit("filled_values", panel.assets[asset], blanked);
  });
  return isFilledRow;
}
