// Files that each hold one asset over one period, and are named for both.

import type { Label } from "../formats/frame.ts";
import { PERIOD_SUFFIX } from "../formats/vendors.ts";

/** A file that gives its asset its name, and the codes of its first and last dates. */
export interface NamedFile {
  name: string;
  ends: number[];
}

/**
 * The names without their intervals and periods, if that joins some files or takes off an interval. Files that would be
 * joined but have dates in common, as futures for different months do, keep their names.
 */
export function withoutPeriods(labels: Label[], files: NamedFile[], timeOf: Float64Array): Label[] {
  const shortened = (name: string): string => name.replace(PERIOD_SUFFIX, "") || name;
  const groups = [...Map.groupBy(files, ({ name }) => shortened(name)).values()];
  const isOneAsset = (group: NamedFile[]): boolean =>
    group
      .map(({ ends }) => ends.map((code) => timeOf[code]).sort((a, b) => a - b))
      .sort(([a], [b]) => a - b)
      .every(([start], at, spans) => at === 0 || start >= spans[at - 1][1]);
  const isJoined = (group: NamedFile[]): boolean => new Set(group.map(({ name }) => name)).size > 1;
  const hasPeriods = groups.some(isJoined) || files.every(({ name }) => PERIOD_SUFFIX.exec(name)?.groups?.interval);
  if (!hasPeriods || !groups.filter(isJoined).every(isOneAsset)) return labels;
  const names = new Set<Label>(files.map(({ name }) => name));
  return labels.map((label) => (names.has(label) ? shortened(`${label}`) : label));
}
