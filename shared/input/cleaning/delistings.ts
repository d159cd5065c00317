// A return on delisting is a holder's last. Without it, a panel shows only what survivors earned.

import type { InputLog } from "../../panel/input-log.ts";
import type { InputOptions } from "../../panel/input-options.ts";
import { type Panel, padded, trimmed, within } from "../../panel/panel.ts";
import { counted } from "../../text.ts";
import { blankCodes } from "./units.ts";

/** Each return on delisting compounds with its row's value, or stands alone. It is in the unit of the returns beside it. */
export function withDelistings(
  panel: Panel,
  delistings: Panel | undefined,
  unit: InputOptions["values"],
  log: InputLog,
): Panel {
  if (!delistings) return panel;
  const whole = unit === "percent" ? 100 : 1;
  blankCodes(delistings, unit === "percent" ? unit : "returns", log);
  if (unit !== "prices") blankCodes(panel, unit === "percent" ? unit : "returns", log);
  let count = 0;
  const series = panel.series.map((own, asset) => {
    const last = delistings.series[asset];
    if (!last.values.some(Number.isFinite)) return own;
    const first = own.values.length > 0 ? Math.min(own.first, last.first) : last.first;
    const end = Math.max(own.first + own.values.length, last.first + last.values.length);
    const values = padded(within(own, first, end), new Float64Array(end - first));
    last.values.forEach((gain, offset) => {
      if (Number.isNaN(gain)) return;
      const at = last.first + offset - first;
      const before = values[at] || 0;
      // A price cannot be 0, so a total loss leaves a trace of one.
      if (unit === "prices")
        values[at] = (values.subarray(0, at + 1).findLast(Number.isFinite) ?? NaN) * Math.max(1 + gain, 1e-12);
      else values[at] = before + gain + (before * gain) / whole;
      count++;
    });
    return trimmed(values, first);
  });
  if (log.source) log.source.reading += `; with ${counted(count, "return")} on delisting`;
  return { ...panel, series };
}
