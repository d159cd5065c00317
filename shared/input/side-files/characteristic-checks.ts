import { scoped } from "../../linalg/arena.ts";
import { Dense } from "../../linalg/dense.ts";
import { filled } from "../../linalg/elements.ts";
import { monthOf } from "../../panel/calendar.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import { DAY, type Panel } from "../../panel/panel.ts";
import type { DatedValues } from "./later-returns.ts";
import { describeSpan, findLaterReturns, SAMPLE_ASSETS, SAMPLE_DATES, spreadSample } from "./later-returns.ts";
import { snapshotsOfRows } from "./line-up.ts";
import type { Characteristics } from "./lined-up.ts";

// Refuses characteristics and signals that would let a run see the future.

/** Values this far apart are quarterly or slower. */
const SLOW_DAYS = 80;
/** A date this near a month's end, on either side, is a period's and not a filing's. */
const EDGE_DAYS = 4;

/** Calls `read` with the values of one row of the file, fields by assets. */
function withRow<T>({ records, fields }: Characteristics, row: number, read: (values: Dense) => T): T {
  return scoped(() => {
    const values = new Dense(fields.length, records.assets.length, filled(fields.length * records.assets.length, NaN));
    records.update(row, values);
    return read(values);
  });
}

const isPeriodEnd = (time: number): boolean =>
  monthOf(time) - time < EDGE_DAYS * DAY || new Date(time).getUTCDate() <= EDGE_DAYS;

/** Refuses a field that each asset reports quarterly or slower, dated by the period. Fiscal years may differ by asset. */
export function refusePeriodEndDates(source: Characteristics, log: InputLog): void {
  const { times, assets } = source.records;
  const sample = spreadSample([...assets.keys()], SAMPLE_ASSETS);
  const fields = source.fields.map((name) => ({ name, last: sample.map(() => NaN), gaps: 0, slow: 0 }));
  // Three gaps for each asset settle it, so a daily file is hardly read.
  for (let row = 0; row < times.length && fields.some(({ gaps }) => gaps < 3 * sample.length); row++) {
    const isEnd = isPeriodEnd(times[row]);
    withRow(source, row, ({ values, columns }) => {
      fields.forEach((field, at) => {
        sample.forEach((asset, i) => {
          if (Number.isNaN(values[at * columns + asset])) return;
          field.gaps += Number(!Number.isNaN(field.last[i]));
          field.slow += Number(isEnd && times[row] - field.last[i] >= SLOW_DAYS * DAY);
          field.last[i] = times[row];
        });
      });
    });
  }
  const slow = fields.filter(({ gaps, slow }) => slow > 0.6 * gaps).map(({ name }) => name);
  if (slow.length === 0) return;
  log.refuse(
    `has ${quoted(...slow)} once a quarter or less often, dated by the period. Such figures become public weeks after ` +
      `it ends. Add --${log.option}-lag with the days that this takes, such as 90, or 0 if they were known on their dates.`,
  );
}

/** Refuses a field that is a return of rows after those on which it would be used. */
export function refuseLaterReturns(source: Characteristics, panel: Panel, log: InputLog): void {
  const { records, positions, ofRow } = source;
  const dated = snapshotsOfRows(records, panel, 0);
  const rows = [...dated.keys()].filter((row) => dated[row] > (dated[row - 1] ?? -1) && row + 1 < dated.length);
  // A monthly field of a daily file has its values at month ends.
  const monthEnds = rows.filter((row) => monthOf(records.times[dated[row]]) !== monthOf(records.times[dated[row] + 1]));
  const chosen = new Set([rows, monthEnds].flatMap((some) => spreadSample(some, SAMPLE_DATES)));
  const assets = spreadSample(
    [...positions.keys()].filter((asset) => positions[asset] >= 0),
    SAMPLE_ASSETS,
  );
  const sample = [...chosen]
    .sort((a, b) => a - b)
    .map((row): DatedValues => {
      const known = ofRow.findIndex((snapshot) => snapshot >= dated[row]);
      const fields = withRow(source, dated[row], (values) =>
        source.fields.map((_, field) => {
          const own = values.row(field);
          return Float64Array.from(assets, (asset) => own[positions[asset]]);
        }),
      );
      return { row, knownRow: known < 0 ? Infinity : known, fields };
    });
  const spans = findLaterReturns({ ...panel, series: assets.map((asset) => panel.series[asset]) }, sample);
  const leaks = spans.flatMap((span, field) =>
    span ? `${quoted(source.fields[field])} is ${describeSpan(span)}` : [],
  );
  if (leaks.length === 0) return;
  log.refuse(
    `holds the future: ${leaks.join(", and ")}, so it would seem to predict perfectly. Remove ${leaks.length > 1 ? "those columns" : "that column"}.`,
  );
}
