// The hottest loops are `do … while`. In a loop that tests first, V8 recomputes a splat from outside it on every turn.

/** The address of element i. */
export function at(array: usize, i: i32): usize {
  return array + ((i as usize) << 3);
}

export function get(array: usize, i: i32): f64 {
  return load<f64>(at(array, i));
}

export function set(array: usize, i: i32, value: f64): void {
  store<f64>(at(array, i), value);
}

export function getInt(array: usize, i: i32): i32 {
  return load<i32>(array + ((i as usize) << 2));
}

export function setInt(array: usize, i: i32, value: i32): void {
  store<i32>(array + ((i as usize) << 2), value);
}

/** sum + a b, lane by lane. Fused into one rounding, on any processor that can. */
export function madd(sum: v128, a: v128, b: v128): v128 {
  return f64x2.relaxed_madd(a, b, sum);
}

export function total(lanes: v128): f64 {
  return f64x2.extract_lane(lanes, 0) + f64x2.extract_lane(lanes, 1);
}

/** The `total` of each, side by side. */
export function totals(a: v128, b: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

/** The values at two addresses. */
export function pair(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}

export function isGap(value: f64): bool {
  return !(abs(value) >= 0);
}

/** `madd` on four f32 lanes. */
export function madd32(sum: v128, a: v128, b: v128): v128 {
  return f32x4.relaxed_madd(a, b, sum);
}

/** sum - a b, likewise. */
export function msub32(sum: v128, a: v128, b: v128): v128 {
  return f32x4.relaxed_nmadd(a, b, sum);
}

/** The sum of four f32 lanes. */
export function total32(lanes: v128): f32 {
  const halves = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 1);
}

/** The sum of each one's four lanes, side by side in f64. */
export function totals32(a: v128, b: v128): v128 {
  const halves = f32x4.add(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(a, b, 2, 6, 3, 7));
  return f64x2.promote_low_f32x4(f32x4.add(halves, v128.shuffle<f64>(halves, halves, 1, 1)));
}
