import { isDaily, spacingOf } from "../../panel/calendar.ts";
import { DAY, type Panel, valueAt } from "../../panel/panel.ts";

/** Friday, Saturday and Sunday, as `getUTCDay` numbers them: the days on which some markets are shut every week. */
const WEEKEND = [5, 6, 0];
/** Gaps are taken for a calendar once chance would give them less often than e to this power. */
const LOG_CHANCE = -25;
/** So many five-day assets, all without a value, make a holiday. */
const HOLIDAY_ASSETS = 3;

/** What the rows so far show of one asset. */
interface TradingDays {
  lastSeen: number;
  /** Kept rows since its first value, and those of them on which it had one. */
  rows: number;
  values: number;
  /** For each day of `WEEKEND`: one up for a gap, and four down for a value. */
  absences: number[];
  hasShortWeek: boolean;
}

/** Learns, row by row, which assets of a daily panel trade on fewer days of the week than the others. */
class Calendars {
  private readonly panel: Panel;
  private readonly histories: TradingDays[];
  /** Of the kept rows, among assets that were trading. The first two keep the rate of gaps off 0 and 1. */
  private cells = 2;
  private gaps = 1;
  /** The first row on a Saturday or a Sunday. Until then all assets have one week. */
  private readonly firstWeekend: number;

  constructor(panel: Panel, firstWeekend: number) {
    this.firstWeekend = firstWeekend;
    this.panel = panel;
    this.histories = panel.series.map(() => ({
      lastSeen: -Infinity,
      rows: 0,
      values: 0,
      absences: [0, 0, 0],
      hasShortWeek: false,
    }));
  }

  /** For each row in turn that is no stray: whether it is the weekend or a holiday of some of the assets. */
  isClosedForSome(row: number): boolean {
    const { times, series } = this.panel;
    const day = WEEKEND.indexOf(new Date(times[row]).getUTCDay());
    const absent: TradingDays[] = [];
    let [trading, shortWeeks, shortWeeksOpen, absences] = [0, 0, 0, 0];
    this.histories.forEach((history, asset) => {
      if (!this.isTrading(history, row)) return;
      const isOpen = !Number.isNaN(valueAt(series[asset], row));
      trading++;
      shortWeeks += Number(history.hasShortWeek);
      shortWeeksOpen += Number(history.hasShortWeek && isOpen);
      if (day < 0) return;
      history.absences[day] = Math.max(-20, Math.min(20, history.absences[day] + (isOpen ? -4 : 1)));
      // One missed Friday is as likely a holiday.
      if (isOpen || history.absences[day] < (day === 0 ? 2 : 1)) return;
      absent.push(history);
      absences += history.absences[day];
    });
    // The ways to choose so many assets, times the chance of all their gaps.
    const logChance =
      absent.length * (1 + Math.log(trading / absent.length)) + absences * Math.log(this.gaps / this.cells);
    if (!(row >= this.firstWeekend && logChance < LOG_CHANCE))
      return shortWeeks >= HOLIDAY_ASSETS && shortWeeksOpen === 0;
    for (const history of absent) history.hasShortWeek = true;
    return true;
  }

  keep(row: number): void {
    const { times, series } = this.panel;
    this.histories.forEach((history, asset) => {
      const isOpen = !Number.isNaN(valueAt(series[asset], row));
      if (this.isTrading(history, row)) {
        this.cells++;
        this.gaps += Number(!isOpen);
      }
      if (isOpen) history.lastSeen = times[row];
      history.values += Number(isOpen);
      history.rows += Number(history.values > 0);
    });
  }

  /** A fund that is valued once a week must not make the panel weekly. */
  private isTrading({ lastSeen, rows, values }: TradingDays, row: number): boolean {
    return this.panel.times[row] - lastSeen < 7 * DAY && values >= 0.6 * rows;
  }
}

/** Undefined if the panel cannot mix calendars: it is not daily, or has no Saturday or Sunday. */
export function calendarsOf(panel: Panel): Calendars | undefined {
  const firstWeekend = panel.times.findIndex((time) => WEEKEND.indexOf(new Date(time).getUTCDay()) > 0);
  return firstWeekend >= 0 && isDaily(spacingOf(panel.times)) ? new Calendars(panel, firstWeekend) : undefined;
}
