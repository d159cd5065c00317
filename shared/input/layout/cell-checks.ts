import { type InputLog, quoted } from "../../panel/input-log.ts";
import { formatTime } from "../../panel/panel.ts";
import { type Axes, BLANK } from "./axes.ts";

/** What becomes of a value that has no place of its own in a panel: it is counted, or the file is refused. */
export class CellChecks {
  private readonly axes: Axes;
  private readonly log: InputLog;

  constructor(axes: Axes, log: InputLog) {
    this.axes = axes;
    this.log = log;
  }

  /** For values that lack an asset or a date. */
  meetBlank(asset: number, values: Float64Array): void {
    const count = values.filter((value) => !Number.isNaN(value)).length;
    if (asset === BLANK) this.log.omit("unnamed_values", undefined, count);
    else if (count > 0)
      this.log.refuse(`has a value for ${quoted(this.axes.assets[asset])} without a date. Give it one, or delete it.`);
  }

  meetAgain(asset: number, row: number, held: number, value: number): void {
    if (held === value) this.log.omit("repeated_values", this.axes.assets[asset]);
    else if (this.log.mergedNames.has(this.axes.assets[asset])) {
      this.log.refuse(
        `has two values for ${this.describe(asset, row)}: ${held} and ${value}. That name is given twice, or in spellings ` +
          "that differ only in spaces or in Unicode form. If they are two assets, rename one.",
      );
    } else {
      this.log.refuse(
        `has two values for ${this.describe(asset, row)}: ${held} and ${value}. ` +
          "Keep one or, if the columns were misread, name them with --date-column, --asset-column and --value-column.",
      );
    }
  }

  meetInfinite(asset: number, row: number): never {
    return this.log.refuse(
      `has an infinite value for ${this.describe(asset, row)}, as a division by a zero price gives. ` +
        "Correct it, or leave the cell empty.",
    );
  }

  private describe(asset: number, row: number): string {
    const { assets, times, intraday } = this.axes;
    return `${quoted(assets[asset])} on ${formatTime(times[row], intraday)}`;
  }
}
