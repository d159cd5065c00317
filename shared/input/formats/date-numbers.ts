// Dates that are written as counts: Unix times, days from some program's first, and pandas' periods.

import { InputError } from "../../errors.ts";
import { monthOf } from "../../panel/calendar.ts";
import { type InputLog, quoted } from "../../panel/input-log.ts";
import { DAY } from "../../panel/panel.ts";
import { DAY_ZERO, EPOCH_UNITS } from "./vendors.ts";

export type Program = keyof typeof DAY_ZERO;

/** From 1980 to 2033, in any unit. Each number has its own, so a file may mix them. */
export function timeOfEpoch(text: string): number | undefined {
  const [, whole] = /^(1\d{9}(?:\d{3}){0,3}|[3-9]\d{8}(?:\d{3}){0,3})(\.\d+)?$/.exec(text) ?? [];
  const unit = whole && EPOCH_UNITS.find(([digits]) => whole.length <= digits);
  return unit ? Math.floor(Number(text) / unit[1] + 1e-3) : undefined;
}

/** Unless a program is named, a number of four digits is a year. A fraction is a time of day. */
export const isDayNumber = (text: string, program?: Program): boolean =>
  (program ? /^-?\d{1,5}(\.\d+)?$/ : /^[1-5]\d{4}(\.\d+)?$/).test(text);

const LATEST = Date.UTC(2045, 0);

const isWeekday = (time: number): boolean => new Date(time).getUTCDay() % 6 > 0;

/** By the named program's count, or else by the only one under which they are past dates on a market's calendar. */
export function timesOfDayNumbers(days: number[], program: Program | undefined, log: InputLog): number[] {
  const timesBy = (name: Program): number[] =>
    days.map((day) => 1000 * Math.round(((day + DAY_ZERO[name]) * DAY) / 1000));
  const programs = program ? [program] : (Object.keys(DAY_ZERO) as Program[]);
  const past = programs.filter((name) => program || timesBy(name).every((time) => time < LATEST));
  const calendars = [
    isWeekday,
    (time: number) => time === monthOf(time),
    (time: number) => time === monthOf(time - DAY) + DAY,
  ];
  const regular = past.filter((name) => days.length >= 10 && calendars.some((fits) => timesBy(name).every(fits)));
  const [only, ...others] = past.length > 1 && regular.length > 0 ? regular : past;
  if (only && others.length === 0) return timesBy(only);
  return log.refuse(
    `has dates such as ${days[0]}, which count days from a start that the file does not show. ` +
      "Add --date-format excel, stata (for SAS too) or unix (for R too).",
  );
}

/** Gives the last day of a pandas period from its number. `frequency` is such as `M` or `Q-DEC`. */
export function periodEnds(frequency: string, location: string): (period: number) => number {
  const months = { M: 1, "Q-DEC": 3, "A-DEC": 12, "Y-DEC": 12 }[frequency];
  if (months) return (period) => Date.UTC(1970, (period + 1) * months, 0);
  if (frequency === "D") return (period) => period * DAY;
  // Week 0 ends in the seven days from Sunday, 28 December 1969.
  const weekday = ["W-SUN", "W-MON", "W-TUE", "W-WED", "W-THU", "W-FRI", "W-SAT"].indexOf(frequency);
  if (weekday >= 0) return (period) => (7 * period + weekday - 4) * DAY;
  throw new InputError(
    `${location} is dated by pandas periods of ${quoted(frequency)}. Save it after to_timestamp(how="end").`,
  );
}
