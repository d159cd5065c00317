import { at, get, getInt, madd, set, total } from "./access";

export function dot(x: usize, y: usize, n: i32): f64 {
  let s0 = f64x2.splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  let i = 0;
  for (; i + 8 <= n; i += 8) {
    const p = at(x, i);
    const q = at(y, i);
    s0 = madd(s0, v128.load(p), v128.load(q));
    s1 = madd(s1, v128.load(p, 16), v128.load(q, 16));
    s2 = madd(s2, v128.load(p, 32), v128.load(q, 32));
    s3 = madd(s3, v128.load(p, 48), v128.load(q, 48));
  }
  let sum = total(f64x2.add(f64x2.add(s0, s1), f64x2.add(s2, s3)));
  for (; i < n; i++) sum += get(x, i) * get(y, i);
  return sum;
}

/** y += alpha x */
export function addScaled(y: usize, alpha: f64, x: usize, n: i32): void {
  const a = f64x2.splat(alpha);
  for (let i = 0; i + 2 <= n; i += 2) v128.store(at(y, i), madd(v128.load(at(y, i)), a, v128.load(at(x, i))));
  if (n & 1) set(y, n - 1, get(y, n - 1) + alpha * get(x, n - 1));
}

/** out = alpha x */
export function scale(out: usize, alpha: f64, x: usize, n: i32): void {
  const a = f64x2.splat(alpha);
  for (let i = 0; i + 2 <= n; i += 2) v128.store(at(out, i), f64x2.mul(a, v128.load(at(x, i))));
  if (n & 1) set(out, n - 1, alpha * get(x, n - 1));
}

/** out = x y, element by element. */
export function multiply(out: usize, x: usize, y: usize, n: i32): void {
  for (let i = 0; i + 2 <= n; i += 2) v128.store(at(out, i), f64x2.mul(v128.load(at(x, i)), v128.load(at(y, i))));
  if (n & 1) set(out, n - 1, get(x, n - 1) * get(y, n - 1));
}

/** out[index[i]] = weight[i] x[i], for i32 indexes. */
export function scatter(out: usize, index: usize, weight: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i++) set(out, getInt(index, i), get(weight, i) * get(x, i));
}

/** out[i] = weight[i] x[index[i]], for i32 indexes. */
export function gather(out: usize, index: usize, weight: usize, x: usize, n: i32): void {
  for (let i = 0; i < n; i++) set(out, i, get(weight, i) * get(x, getInt(index, i)));
}

export function setBytes(address: usize, value: u8, bytes: usize): void {
  memory.fill(address, value, bytes);
}

/** Uniform on [-1, 1): SplitMix64 from the seed. */
export function noise(out: usize, seed: i32, n: i32): void {
  let state = (seed as u64) << 32;
  for (let i = 0; i < n; i++) {
    state += word(0x9e3779b9, 0x7f4a7c15);
    let z = (state ^ (state >> 30)) * word(0xbf58476d, 0x1ce4e5b9);
    z = (z ^ (z >> 27)) * word(0x94d049bb, 0x133111eb);
    set(out, i, ((z >> 32) as i32 as f64) / 2147483648.0);
  }
}

function word(high: u32, low: u32): u64 {
  return ((high as u64) << 32) | (low as u64);
}

/** (x, y) becomes (c x - s y, s x + c y). */
export function rotate(x: usize, y: usize, c: f64, s: f64, n: i32): void {
  const cosine = f64x2.splat(c);
  const sine = f64x2.splat(s);
  for (const end = at(x, n & ~1); x < end; x += 16, y += 16) {
    const u = v128.load(x);
    const v = v128.load(y);
    v128.store(x, f64x2.sub(f64x2.mul(cosine, u), f64x2.mul(sine, v)));
    v128.store(y, madd(f64x2.mul(sine, u), cosine, v));
  }
  if (!(n & 1)) return;
  const u = get(x, 0);
  set(x, 0, c * u - s * get(y, 0));
  set(y, 0, s * u + c * get(y, 0));
}
