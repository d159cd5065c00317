import { InputError } from "../../errors.ts";
import { DAY, formatTime } from "../../panel/panel.ts";

const MINUTE = 60_000;

/** Milliseconds ahead of UTC, from text that ends like `+09:00`, `-0500` or `+01`; 0 for `Z` or `GMT`. */
export function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-])(\d\d):?(\d\d)?:?(\d\d)?$/.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * ((Number(hours) * 60 + Number(minutes)) * MINUTE + Number(seconds) * 1000);
}

/** The time between two changes of a zone's clocks. If they went back, it starts with times that were shown before. */
function spanAround(instant: number, zone: string) {
  const at = (time: number) => Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);
  const offsetAt = (time: number): number => at(time).offsetNanoseconds / 1e6;
  const start = at(instant + 1).getTimeZoneTransition("previous")?.epochMilliseconds ?? -Infinity;
  const end = at(instant).getTimeZoneTransition("next")?.epochMilliseconds ?? Infinity;
  const offset = offsetAt(instant);
  return { start, end, offset, repeatsUntil: start > -Infinity ? start + offsetAt(start - 1) - offset : start };
}

/** Turns instants into what a clock in `zone` showed, so that midnight in Tokyo stays that date. */
export function wallClock(zone: string | undefined, location: string): (instant: number) => number {
  if (!zone) return Math.floor;
  /** The offset is the same from `start` up to `end`. Temporal is asked only for an instant outside them. */
  let span = { start: Infinity, end: -Infinity, offset: 0, repeatsUntil: 0 };
  return (instant) => {
    if (!(instant >= span.start && instant < span.end)) span = spanAround(Math.floor(instant), zone);
    const time = Math.floor(instant) + span.offset;
    if (time % DAY !== 0 && instant < span.repeatsUntil) {
      throw new InputError(
        `${location} has the time ${formatTime(time, true)}, which clocks in ${zone} showed twice. Save the times in UTC.`,
      );
    }
    return time;
  };
}
