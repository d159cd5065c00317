import { type Column, columnsOf } from "../columns.ts";
import { type Panel, valueAt } from "../panel/panel.ts";
import { Rows } from "../recording/rows.ts";

/** A table that is passed on a batch at a time. Batches are columns of numbers, as `Rows` holds them. */
export interface TableStream {
  columns: Column[];
  intraday: boolean;
  /** What the codes in text columns stand for. It may grow as batches are read. */
  texts: string[];
  batches(): AsyncIterable<Float64Array[]> | Iterable<Float64Array[]>;
}

/** About 8 MB. */
export const BATCH_VALUES = 2 ** 20;

/** A date column, then a column for each asset. */
export function wideTable({ times, intraday, assets, series }: Panel): TableStream {
  const size = Math.max(1024, Math.ceil(BATCH_VALUES / assets.length));
  return {
    columns: columnsOf({ date: "time" }, assets),
    intraday,
    texts: [],
    *batches() {
      for (let start = 0; start < times.length; start += size) {
        const dates = times.subarray(start, start + size);
        yield [dates, ...series.map((one) => dates.map((_, row) => valueAt(one, start + row)))];
      }
    },
  };
}

/** Date, asset, then a column for each of the panels, which have the same rows and assets. */
export function longTable(fields: Record<string, Panel>): TableStream {
  const panels = Object.values(fields);
  const { times, intraday, assets } = panels[0];
  const columns = columnsOf({ date: "time", asset: "text" }, Object.keys(fields));
  return {
    columns,
    intraday,
    texts: assets,
    *batches() {
      const rows = new Rows(columns);
      for (let row = 0; row < times.length; row++) {
        for (let asset = 0; asset < assets.length; asset++) {
          const cells = panels.map(({ series }) => valueAt(series[asset], row));
          if (!cells.every(Number.isNaN)) rows.add(times[row], asset, ...cells);
        }
        if (rows.length * columns.length < BATCH_VALUES && row < times.length - 1) continue;
        yield rows.view();
        rows.length = 0;
      }
    },
  };
}
