import { type InputLog, quoted } from "../../panel/input-log.ts";
import { DAY, type Panel } from "../../panel/panel.ts";
import type { Label } from "../formats/frame.ts";

/** In place of a row or an asset: a date after `--to`, and an empty cell. */
export const LATE = -1;
export const BLANK = -2;

/** The rows and assets of a source, and the row or asset that each code stands for. */
export interface Axes extends Omit<Panel, "series"> {
  rowOf: Int32Array;
  /** For each code of a date: how many codes from it on stand for consecutive rows. At least 1. */
  rowsFrom: Int32Array;
  assetOf: Int32Array;
}

/** Text that was not UTF-8 has lost characters, so that two names may have become one. */
export function cleanName(label: Label, log: InputLog): string {
  const name = String(label).trim().normalize();
  if (name.includes("\uFFFD"))
    log.refuse(`has the name ${quoted(name)}, which is not UTF-8 text. Save the file as UTF-8.`);
  if (/\p{Cc}/u.test(name)) {
    log.refuse(
      `has the name ${quoted(name)}, with a line break or a control character. Correct it, or close its quote.`,
    );
  }
  return name;
}

/** Ids such as BCpC and BCPC are different securities, so look-alikes are pointed out, never merged. */
function warnOfLookAlikes(assets: string[], log: InputLog): void {
  const byLook = new Map<string, string>();
  const pairs = assets.flatMap((asset) => {
    const look = asset.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    const other = byLook.get(look);
    byLook.set(look, asset);
    return other ? [other, asset] : [];
  });
  if (pairs.length === 0) return;
  log.warnings.push(
    `${log.location} has names that look alike and were read as different assets: ${quoted(...pairs.slice(0, 10))}. ` +
      "If they are one asset, spell it one way.",
  );
}

/** `timeOf` is by date code, NaN for an empty date. Rows at or after `until` are left out. `meant` has the asset that each label stands for. */
export function axesOf(timeOf: Float64Array, labels: Label[], until: number, log: InputLog, meant = labels): Axes {
  const distinct = timeOf.toSorted().filter((time, at, all) => !Number.isNaN(time) && time !== all[at - 1]);
  const times = distinct.filter((time) => time < until);
  log.omit("rows_after_to", undefined, distinct.length - times.length);
  const names = meant.map((label) => cleanName(label, log));
  const assets = [...new Set(names)].filter(Boolean).sort();
  const seen = new Set<string>();
  for (const [at, name] of names.entries())
    if (name && meant[at] === labels[at] && seen.size === seen.add(name).size) log.mergedNames.add(name);
  for (const name of log.mergedNames) log.omit("merged_names", name);
  warnOfLookAlikes(assets, log);
  const indices = <T>(items: Iterable<T>) => new Map(Array.from(items, (item, index) => [item, index]));
  const [rows, positions] = [indices(times), indices(assets)];
  const rowOf = Int32Array.from(timeOf, (time) => rows.get(time) ?? (Number.isNaN(time) ? BLANK : LATE));
  const rowsFrom = new Int32Array(rowOf.length).fill(1);
  for (let code = rowOf.length - 2; code >= 0; code--) {
    if (rowOf[code] >= 0 && rowOf[code + 1] === rowOf[code] + 1) rowsFrom[code] += rowsFrom[code + 1];
  }
  return {
    times,
    intraday: times.some((time) => time % DAY !== 0),
    assets,
    rowOf,
    rowsFrom,
    assetOf: Int32Array.from(names, (name) => positions.get(name) ?? BLANK),
  };
}
