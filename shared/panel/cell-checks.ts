import { type Axes, BLANK } from "./axes.ts";
import { type Ledger, quoted } from "./ledger.ts";
import { formatTime } from "./panel.ts";

/** What becomes of a value that has no place of its own in a panel: it is counted, or the file is refused. */
export class CellChecks {
  private readonly axes: Axes;
  private readonly ledger: Ledger;

  constructor(axes: Axes, ledger: Ledger) {
    this.axes = axes;
    this.ledger = ledger;
  }

  /** For values that lack an asset or a date. */
  meetBlank(asset: number, values: Float64Array): void {
    const count = values.filter((value) => !Number.isNaN(value)).length;
    if (asset === BLANK) this.ledger.omit("unnamed_values", undefined, count);
    else if (count > 0)
      this.ledger.refuse(
        `has a value for ${quoted(this.axes.assets[asset])} without a date. Give it one, or delete it.`,
      );
  }

  meetAgain(asset: number, row: number, held: number, value: number): void {
    if (held === value) this.ledger.omit("repeated_values", this.axes.assets[asset]);
    else {
      this.ledger.refuse(
        `has two values for ${this.describe(asset, row)}: ${held} and ${value}. ` +
          "Keep one or, if the columns were misread, name them with --date-column, --asset-column and --value-column.",
      );
    }
  }

  meetInfinite(asset: number, row: number): never {
    return this.ledger.refuse(
      `has an infinite value for ${this.describe(asset, row)}, as a division by a zero price gives. ` +
        "Correct it, or leave the cell empty.",
    );
  }

  private describe(asset: number, row: number): string {
    const { assets, times, intraday } = this.axes;
    return `${quoted(assets[asset])} on ${formatTime(times[row], intraday)}`;
  }
}
