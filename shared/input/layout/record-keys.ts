import { type DecodedRecords, Dictionary, type KeyColumn } from "../formats/frame.ts";
import type { RecordKeys } from "./column-cells.ts";
import { joinDateParts } from "./date-columns.ts";
import type { Layout } from "./layout.ts";

/** Value columns that share their dates, by their places in the layout. */
export interface KeyedColumns extends RecordKeys {
  slots: number[];
}

/** The columns of a file to decode as keys, and what a batch of them says of its records' dates and assets. */
export function recordKeys(
  { date: parts, asset, values }: Layout,
  dates: Dictionary,
  assets: Dictionary,
): { keys: KeyColumn[]; of(batch: DecodedRecords): KeyedColumns[] } {
  if (parts.length === 0) {
    const groups = [...Map.groupBy(values.keys(), (slot) => values[slot].dates as number)];
    return {
      keys: groups.map(([column]) => ({ column, dictionary: dates, isDate: true })),
      of: (batch) => groups.map(([, slots], at) => ({ dates: batch.keys[at], slots })),
    };
  }
  const isSplit = parts.length > 1;
  const keys = parts.flatMap(({ index: column }, at): KeyColumn[] =>
    column === undefined
      ? []
      : [{ column, dictionary: isSplit ? new Dictionary(dates.location, "rows") : dates, isDate: at === 0 }],
  );
  if (asset?.index !== undefined) keys.push({ column: asset.index, dictionary: assets, isAsset: true });
  const joined = new Map<string, number>();
  const datesOf = (batch: DecodedRecords): Int32Array => {
    if (parts[0].fixed !== undefined) return new Int32Array(batch.length).fill(dates.code(parts[0].fixed));
    if (!isSplit) return batch.keys[0];
    return batch.keys[0].map((_, record) => {
      const codes = parts.map((_, at) => batch.keys[at][record]);
      return joined.getOrInsertComputed(codes.join(), () =>
        dates.code(
          joinDateParts(
            parts,
            codes.map((code, at) => keys[at].dictionary.labels[code]),
          ),
        ),
      );
    });
  };
  const slots = [...values.keys()];
  return {
    keys,
    of: (batch) => [
      { dates: datesOf(batch), assets: asset?.index === undefined ? undefined : batch.keys.at(-1), slots },
    ],
  };
}
