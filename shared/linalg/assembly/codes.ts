// Arrays of i32 that stand for something else, such as the dates of a long file.
import { getInt, setInt } from "./access";

/** codes[i] = table[codes[i]]. It stops at a code outside the table's `size`, and returns whether there was none. */
export function lookUp(codes: usize, table: usize, size: u32, n: i32): bool {
  for (let i = 0; i < n; i++) {
    if ((getInt(codes, i) as u32) >= size) return false;
    setInt(codes, i, getInt(table, getInt(codes, i)));
  }
  return true;
}

/** Writes where each run of equal codes starts, and then n, which is over 0. Returns the number of runs. */
export function findRuns(out: usize, codes: usize, n: i32): i32 {
  let count = 1;
  setInt(out, 0, 0);
  for (let i = 1; i < n; i++) if (getInt(codes, i) !== getInt(codes, i - 1)) setInt(out, count++, i);
  setInt(out, count, n);
  return count;
}

/** The places of n codes, which are under `size`, in a stable order of code. `counts` is scratch for `size` + 1. */
export function orderCodes(out: usize, codes: usize, size: i32, n: i32, counts: usize): void {
  memory.fill(counts, 0, 4 * (size + 1));
  for (let i = 0; i < n; i++) setInt(counts, getInt(codes, i) + 1, getInt(counts, getInt(codes, i) + 1) + 1);
  for (let code = 1; code < size; code++) setInt(counts, code, getInt(counts, code) + getInt(counts, code - 1));
  for (let i = 0; i < n; i++) {
    const next = getInt(counts, getInt(codes, i));
    setInt(out, next, i);
    setInt(counts, getInt(codes, i), next + 1);
  }
}

export function largestCode(codes: usize, n: i32): i32 {
  let most = 0;
  for (let i = 0; i < n; i++) most = max(most, getInt(codes, i));
  return most;
}
