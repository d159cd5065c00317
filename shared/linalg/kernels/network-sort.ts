// Batcher's bitonic sort of u32, which never branches on the data. The values lie in a power of two of vectors, at
// least 4. Each lane is first sorted by itself, so the result runs down lane 0, then down lane 1, and so on.

/** Sorts each lane of the vectors at four addresses: two stages of the network for one trip to memory. */
function sortFour(p: usize, q: usize, r: usize, s: usize): void {
  const a = v128.load(p);
  const b = v128.load(q);
  const c = v128.load(r);
  const d = v128.load(s);
  const lowAb = i32x4.min_u(a, b);
  const highAb = i32x4.max_u(a, b);
  const lowCd = i32x4.min_u(c, d);
  const highCd = i32x4.max_u(c, d);
  const second = i32x4.max_u(lowAb, lowCd);
  const third = i32x4.min_u(highAb, highCd);
  v128.store(p, i32x4.min_u(lowAb, lowCd));
  v128.store(q, i32x4.min_u(second, third));
  v128.store(r, i32x4.max_u(second, third));
  v128.store(s, i32x4.max_u(highAb, highCd));
}

/** Sorts each run of `size` bytes, which is bitonic in every lane. */
function settleRuns(start: usize, end: usize, size: usize): void {
  for (; size > 16; size >>= 2) {
    const gap = max<usize>(16, size >> 2);
    let run = start;
    do {
      let p = run;
      do {
        inline.always(sortFour(p, p + gap, p + 2 * gap, p + 3 * gap));
        p += 16;
      } while (p < run + gap);
      run += 4 * gap;
    } while (run < end);
  }
}

/** Runs that start at `end` or later hold only padding. */
function sortLanes(start: usize, end: usize): void {
  settleRuns(start, end, 64);
  for (let size: usize = 128; size >> 1 < end - start; size <<= 1) {
    const gap = size >> 2;
    // Setting one sorted half against the other, reversed, leaves bitonic runs.
    for (let run = start; run < end; run += size) {
      for (let p = run, s = run + size - 16; p < run + gap; p += 16, s -= 16)
        inline.always(sortFour(p, p + gap, s - gap, s));
    }
    settleRuns(start, end, gap);
  }
}

/** Lanes 0 and 2 take the lesser of themselves and their neighbours, and lanes 1 and 3 the greater. */
function orderNeighbours(own: v128, other: v128): v128 {
  return v128.shuffle<u32>(i32x4.min_u(own, other), i32x4.max_u(own, other), 0, 5, 2, 7);
}

function swapNeighbours(lanes: v128): v128 {
  return v128.shuffle<u32>(lanes, lanes, 1, 0, 3, 2);
}

/** After the first n values, all must be the largest u32. */
export function sortByNetwork(start: usize, vectors: i32, n: i32): void {
  const size = (vectors as usize) << 4;
  const end = start + size;
  sortLanes(start, start + 4 * n);
  for (let p = start, q = end - 16; p < q; p += 16, q -= 16) {
    const a = v128.load(p);
    const b = v128.load(q);
    v128.store(p, orderNeighbours(a, swapNeighbours(b)));
    v128.store(q, orderNeighbours(b, swapNeighbours(a)));
  }
  settleRuns(start, end, size);
  for (let p = start, q = end - 16; p < q; p += 16, q -= 16) {
    const a = v128.load(p);
    const b = v128.shuffle<u32>(v128.load(q), v128.load(q), 3, 2, 1, 0);
    const low = i32x4.min_u(a, b);
    const high = i32x4.max_u(a, b);
    const first = v128.shuffle<u32>(low, high, 0, 1, 6, 7);
    const second = v128.shuffle<u32>(low, high, 3, 2, 5, 4);
    v128.store(p, orderNeighbours(first, swapNeighbours(first)));
    v128.store(q, orderNeighbours(second, swapNeighbours(second)));
  }
  settleRuns(start, end, size);
}
