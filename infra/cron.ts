// EventBridge Scheduler checks an expression and a zone only when the stack is deployed. These are its rules.

const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");
const WEEKDAYS = "SUN MON TUE WED THU FRI SAT".split(" ");

interface Field {
  name: string;
  min: number;
  max: number;
  names?: string[];
}

const FIELDS: Field[] = [
  { name: "minute", min: 0, max: 59 },
  { name: "hour", min: 0, max: 23 },
  { name: "day of month", min: 1, max: 31 },
  { name: "month", min: 1, max: 12, names: MONTHS },
  { name: "day of week", min: 1, max: 7, names: WEEKDAYS },
  { name: "year", min: 1970, max: 2199 },
];

function refuse(text: string, { name, min, max, names }: Field): never {
  const spelled = names ? ` or ${names[0]} to ${names.at(-1)}` : "";
  throw new Error(`Its cron has "${text}" for the ${name}, which takes ${min} to ${max}${spelled}, with , - * and /.`);
}

function numberOf(text: string, field: Field): number {
  const number = /^\d+$/.test(text) ? Number(text) : 1 + (field.names?.indexOf(text) ?? -1) || NaN;
  return number >= field.min && number <= field.max ? number : refuse(text, field);
}

/** Of a list of values, ranges and steps. A range may wrap around, as `FRI-MON` does. */
function valuesOf(text: string, field: Field): Set<number> {
  const count = field.max - field.min + 1;
  const values = text.split(",").flatMap((item) => {
    const [, from, to, step] = /^(\*|\w+)(?:(?<!\*)-(\w+))?(?:\/([1-9]\d*))?$/.exec(item) ?? refuse(item, field);
    if (Number(step) > count) refuse(item, field);
    const first = from === "*" ? field.min : numberOf(from, field);
    const last = to ? numberOf(to, field) : from === "*" || step ? field.max : first;
    const offsets = Array.from({ length: ((last - first + count) % count) + 1 }, (_, offset) => offset);
    return offsets
      .filter((offset) => offset % Number(step ?? 1) === 0)
      .map((offset) => field.min + ((first - field.min + offset) % count));
  });
  return new Set(values);
}

type Test = (date: Temporal.PlainDate) => boolean;

/** The weekday that is nearest to a day, within its month. */
function nearestWeekday({ day, dayOfWeek, daysInMonth }: Temporal.PlainDate): number {
  if (dayOfWeek === 6) return day === 1 ? 3 : day - 1;
  return dayOfWeek === 7 ? (day === daysInMonth ? day - 2 : day + 1) : day;
}

function dayOfMonthTest(text: string): Test {
  const [special, back = "0", nth, weekday] = /^(?:L(?:-(\d\d?))?|(\d+)(?=W))(W)?$/.exec(text) ?? [];
  if (!special) {
    const days = valuesOf(text, FIELDS[2]);
    return ({ day }) => days.has(day);
  }
  const fixed = nth && numberOf(nth, FIELDS[2]);
  return (date) => {
    const day = fixed || date.daysInMonth - Number(back);
    return day >= 1 && day <= date.daysInMonth && date.day === (weekday ? nearestWeekday(date.with({ day })) : day);
  };
}

function dayOfWeekTest(text: string): Test {
  const [, weekday, which] = /^(\w+?)(L|#[1-5])$/.exec(text) ?? [];
  const days = weekday ? new Set([numberOf(weekday, FIELDS[4])]) : valuesOf(text === "L" ? "SAT" : text, FIELDS[4]);
  return ({ day, dayOfWeek, daysInMonth }) =>
    days.has((dayOfWeek % 7) + 1) &&
    (!which || (which === "L" ? day + 7 > daysInMonth : `#${Math.ceil(day / 7)}` === which));
}

/** The calendar repeats after 28 years. */
const CYCLE = { first: Temporal.PlainDate.from("2028-01-01"), days: 28 * 365.25 };

/** Checks an expression, and returns the most days from one day on which it fires to the next. */
export function longestGapOf(cron: string): number {
  const fields = `${cron}`.trim().toUpperCase().split(/\s+/);
  if (fields.length !== 6 || (fields[2] === "?") === (fields[4] === "?")) {
    throw new Error(
      `Its cron needs six fields with ? for one of the two days, such as "30 18 ? * MON-FRI *", not "${cron}".`,
    );
  }
  const [, , months, years] = [0, 1, 3, 5].map((at) => valuesOf(fields[at], FIELDS[at]));
  const isDay = fields[2] === "?" ? dayOfWeekTest(fields[4]) : dayOfMonthTest(fields[2]);
  const firings = Array.from({ length: CYCLE.days }, (_, days) => days).filter((days) => {
    const date = CYCLE.first.add({ days });
    return months.has(date.month) && isDay(date);
  });
  if (firings.length === 0 || Math.max(...years) < new Date().getUTCFullYear())
    throw new Error(`Its cron, "${cron}", names no day to come.`);
  return Math.max(...firings.map((day, at) => (firings[at + 1] ?? firings[0] + CYCLE.days) - day));
}

/** Scheduler takes the names of the IANA database as they are spelled there. JavaScript also takes offsets, in any case. */
export function checkTimeZone(zone: string): void {
  const advice = `Its timeZone must be an IANA time zone, such as "America/New_York", not "${zone}".`;
  try {
    if (/^[A-Z]/.test(zone) && Temporal.Now.zonedDateTimeISO(zone).timeZoneId === zone) return;
  } catch (cause) {
    throw new Error(advice, { cause });
  }
  throw new Error(advice);
}
