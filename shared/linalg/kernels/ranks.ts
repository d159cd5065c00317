import { at, get, getInt, isGap, set, setInt } from "./access";
import { sum } from "./elements";

/**
 * Ranks, less their mean, of the sorted values whose entry of `among` is not NaN; `out` is 0 elsewhere. Neighbours
 * within `tie` of each other share their average rank. Returns how many were ranked. `scratch` holds 2 `count` values.
 */
export function rank(
  out: usize,
  keys: usize,
  order: usize,
  count: i32,
  among: usize,
  tie: f64,
  n: i32,
  scratch: usize,
): i32 {
  let ranked = count;
  if (isGap(sum(among, n))) {
    const chosen = at(scratch, count);
    ranked = 0;
    for (let i = 0; i < count; i++) {
      const index = getInt(order, i);
      set(scratch, ranked, get(keys, i));
      setInt(chosen, ranked, index);
      ranked += !isGap(get(among, index)) as i32;
    }
    keys = scratch;
    order = chosen;
  }
  if (ranked < n) memory.fill(out, 0, 8 * n);
  const lowest = 0.5 * ((1 - ranked) as f64);
  let hasTies = false;
  for (let i = 0, next = lowest, before = NaN; i < ranked; i++, next++) {
    set(out, getInt(order, i), next);
    if (get(keys, i) - before <= tie) hasTies = true;
    before = get(keys, i);
  }
  for (let start = 0; hasTies && start < ranked;) {
    let end = start + 1;
    while (end < ranked && get(keys, end) - get(keys, end - 1) <= tie) end++;
    const average = lowest + 0.5 * ((start + end - 1) as f64);
    for (; start < end; start++) set(out, getInt(order, start), average);
  }
  return ranked;
}

/** The i32 group of each rank from `rank`, of `groups` equal ones from the lowest up; -1 where `among` is NaN. */
export function groupRanks(out: usize, ranks: usize, among: usize, count: f64, groups: f64, n: i32): void {
  for (let i = 0; i < n; i++) {
    setInt(out, i, isGap(get(among, i)) ? -1 : (((groups * (get(ranks, i) + count / 2)) / count) as i32));
  }
}

/** For each group, in i32: how many are in it `now`, and how many of those were not `before`. A negative group is none. */
export function countMoves(out: usize, before: usize, now: usize, groups: i32, n: i32): void {
  memory.fill(out, 0, 8 * groups);
  for (let i = 0; i < n; i++) {
    const group = getInt(now, i);
    if (group < 0) continue;
    store<u64>(at(out, group), load<u64>(at(out, group)) + 1 + (((getInt(before, i) !== group) as u64) << 32));
  }
}
