// Compounds a panel to rows of a week or a month.

import { dayOf, describeSpacing, isDaily, PERIODS_A_YEAR, periodOf, spacingOf } from "../../panel/calendar.ts";
import type { InputLog } from "../../panel/input-log.ts";
import type { InputOptions } from "../../panel/input-options.ts";
import { DAY, formatTime, type Panel, type Series, trimmed } from "../../panel/panel.ts";

type Frequency = NonNullable<InputOptions["frequency"]>;

/** How the rows of a panel fall into periods. */
export interface Periods {
  /** The date of each period's last row. */
  times: Float64Array;
  /** The period of each row. Those of an unfinished last period are past the end of `times`. */
  ofRow: Int32Array;
}

const isWeekend = (time: number): boolean => new Date(time).getUTCDay() % 6 === 0;

/** Whether the next row, by the habits of the last ones, falls in a later period. A holiday is not foreseen. */
function endsWithPeriod(times: Float64Array, frequency: Frequency): boolean {
  const [last, spacing] = [times[times.length - 1], spacingOf(times)];
  const lastClose = times.findLast((time) => time < dayOf(last)) ?? last;
  if (!isDaily(spacing) && last % DAY < lastClose % DAY) return false;
  const daysOff = times.slice(-1000).filter(isWeekend).length < 0.05 * Math.min(1000, times.length);
  let next = last + Math.max(DAY, Math.min(spacing, 31 * DAY));
  while (daysOff && isWeekend(next)) next += DAY;
  return periodOf(next, frequency) > periodOf(last, frequency);
}

/** Whether rows are a period apart, or more. */
export const isAsSlowAs = (times: Float64Array, frequency: Frequency): boolean =>
  spacingOf(times) > (0.8 * 365.25 * DAY) / PERIODS_A_YEAR[frequency];

export function periodsOf({ times, intraday }: Panel, frequency: Frequency, log: InputLog): Periods {
  if (spacingOf(times) > (1.3 * 365.25 * DAY) / PERIODS_A_YEAR[frequency])
    log.refuse(
      `has ${describeSpacing(spacingOf(times))}, which --frequency ${frequency} cannot make finer. Leave it out.`,
    );
  const ends: number[] = [];
  const ofRow = Int32Array.from(times, (time, row) => {
    if (row === 0 || periodOf(time, frequency) !== periodOf(times[row - 1], frequency)) ends.push(0);
    ends[ends.length - 1] = dayOf(time);
    return ends.length - 1;
  });
  if (!isAsSlowAs(times, frequency) && !endsWithPeriod(times, frequency)) {
    ends.pop();
    for (const time of times.filter((_, row) => ofRow[row] === ends.length))
      log.omit("unfinished_period", formatTime(time, intraday));
  }
  if (ends.length === 0) log.refuse(`has no whole ${frequency}. Give a longer panel, or leave out --frequency.`);
  return { times: Float64Array.from(ends), ofRow };
}

/** Gaps are passed over, and a period without a value is a gap. The changes of levels are summed. */
export function compounded({ first, values }: Series, { times, ofRow }: Periods, areChanges = false): Series {
  const start = ofRow[first];
  const out = new Float64Array(Math.max(0, Math.min(times.length, ofRow[first + values.length - 1] + 1) - start)).fill(
    NaN,
  );
  values.forEach((value, at) => {
    const period = ofRow[first + at] - start;
    if (Number.isNaN(value) || period >= out.length) return;
    const before = out[period] || 0;
    out[period] = before + value + (areChanges ? 0 : before * value);
  });
  return trimmed(out, start);
}
