import { at, get, getInt, isGap, set, setInt } from "./access";
import { pick, sum } from "./elements";
import { sort } from "./sort";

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
  for (let start = 0; hasTies && start < ranked; ) {
    let end = start + 1;
    while (end < ranked && get(keys, end) - get(keys, end - 1) <= tie) end++;
    const average = lowest + 0.5 * ((start + end - 1) as f64);
    for (; start < end; start++) set(out, getInt(order, start), average);
  }
  return ranked;
}

/** For each row of A, in i32: 1 more than the number of smaller values, and 0 for NaN. `scratch` holds 5n + 8 values. */
export function placesInRows(out: usize, a: usize, rows: i32, n: i32, scratch: usize): void {
  const order = at(scratch, n);
  for (let r = 0; r < rows; r++, out += 4 * n) {
    const count = sort(scratch, order, at(a, r * n), n, at(order, n));
    if (count < n) memory.fill(out, 0, 4 * n);
    for (let i = 0, place = 0, before = NaN; i < count; i++) {
      place = select(place, i + 1, get(scratch, i) === before);
      before = get(scratch, i);
      setInt(out, getInt(order, i), place);
    }
  }
}

/**
 * Ranks from -0.5 to 0.5 by counting such places, where they are over 0 and `among` is not NaN; `out` is 0 elsewhere.
 * `scratch` holds 2n + 2 values.
 */
export function scaledRanks(out: usize, places: usize, among: usize, n: i32, scratch: usize): void {
  const counts = at(scratch, n + 1);
  const chosen = counts + 4 * (n + 1);
  memory.fill(counts, 0, 4 * (n + 1));
  for (let i = 0; i < n; i++) {
    const place = isGap(get(among, i)) ? 0 : max(0, getInt(places, i));
    setInt(chosen, i, place);
    setInt(counts, place, getInt(counts, place) + 1);
  }
  const ranked = n - getInt(counts, 0);
  const halfStep = 0.5 / (max(1, ranked - 1) as f64);
  set(scratch, 0, 0);
  // Twice the average rank, less twice the mean of all, is the count below a place less the count above it.
  for (let place = 1, balance = -ranked; place <= n; place++) {
    const count = getInt(counts, place);
    set(scratch, place, halfStep * ((balance + count) as f64));
    balance += 2 * count;
  }
  pick(out, chosen, scratch, n);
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
