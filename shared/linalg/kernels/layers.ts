// The layers of a ReLU network, all in f32. Activations are row-major, units by n cases, n a multiple of 8. A layer
// has a multiple of 4 units, and after them a row that carries the bias: 1 for a case, 0 for padding.
import { madd32, total32 } from "./access";

function accumulate(address: usize, lanes: v128): void {
  store<f32>(address, load<f32>(address) + total32(lanes));
}

/** Forwards, stores the positive part. Backwards, replaces an activation by its slope, or by 0 if it was not active. */
function gate(address: usize, value: v128, backwards: bool): void {
  v128.store(address, v128.and(value, f32x4.gt(backwards ? v128.load(address) : value, f32x4.splat(0))));
}

/** out = W a or, backwards, W'a, gated, in tiles of 4 rows by 8 cases. W has `width` columns, and a `inner` rows. */
function product(out: usize, w: usize, width: i32, a: usize, rows: i32, inner: i32, n: i32, backwards: bool): void {
  const stride = (n as usize) << 2;
  const down: usize = backwards ? 4 : 4 * width;
  const across: usize = backwards ? 4 * width : 4;
  const end = a + inner * stride;
  for (let r = 0; r < rows; r += 4, w += 4 * down, out += 4 * stride) {
    for (let i: usize = 0; i < stride; i += 32) {
      let s0 = f32x4.splat(0);
      let s1 = s0;
      let s2 = s0;
      let s3 = s0;
      let t0 = s0;
      let t1 = s0;
      let t2 = s0;
      let t3 = s0;
      let p = a + i;
      let q = w;
      do {
        const u = v128.load(p);
        const v = v128.load(p, 16);
        let weight = v128.load32_splat(q);
        s0 = madd32(s0, weight, u);
        t0 = madd32(t0, weight, v);
        weight = v128.load32_splat(q + down);
        s1 = madd32(s1, weight, u);
        t1 = madd32(t1, weight, v);
        weight = v128.load32_splat(q + 2 * down);
        s2 = madd32(s2, weight, u);
        t2 = madd32(t2, weight, v);
        weight = v128.load32_splat(q + 3 * down);
        s3 = madd32(s3, weight, u);
        t3 = madd32(t3, weight, v);
        p += stride;
        q += across;
      } while (p < end);
      const to = out + i;
      gate(to, s0, backwards);
      gate(to + 16, t0, backwards);
      gate(to + stride, s1, backwards);
      gate(to + stride + 16, t1, backwards);
      gate(to + 2 * stride, s2, backwards);
      gate(to + 2 * stride + 16, t2, backwards);
      gate(to + 3 * stride, s3, backwards);
      gate(to + 3 * stride + 16, t3, backwards);
    }
  }
}

/** out = max(0, W a), then the bias row. W is `units` by `inputs`, which counts the bias row of a. */
export function forward(out: usize, w: usize, a: usize, units: i32, inputs: i32, n: i32): void {
  inline.always(product(out, w, inputs, a, units, inputs, n, false));
  memory.copy(out + 4 * units * n, a + 4 * (inputs - 1) * n, 4 * n);
}

/** From the slopes of a layer's output to those of the layer before, which replace its activations a. */
export function backward(a: usize, w: usize, slopes: usize, units: i32, inputs: i32, n: i32): void {
  inline.always(product(a, w, inputs, slopes, inputs - 1, units, n, true));
}

/** gradient += slopes a', in tiles of 4 units by 2 inputs. */
export function addGradient(gradient: usize, slopes: usize, a: usize, units: i32, inputs: i32, n: i32): void {
  const stride = (n as usize) << 2;
  const down = (inputs as usize) << 2;
  for (let r = 0; r < units; r += 4, slopes += 4 * stride, gradient += 4 * down) {
    for (let c = 0; c < inputs; c += 2) {
      const next = c + 1 < inputs ? stride : 0;
      let s0 = f32x4.splat(0);
      let s1 = s0;
      let s2 = s0;
      let s3 = s0;
      let t0 = s0;
      let t1 = s0;
      let t2 = s0;
      let t3 = s0;
      for (let p = a + c * stride, q = slopes, end = p + stride; p < end; p += 16, q += 16) {
        const u = v128.load(p);
        const v = v128.load(p + next);
        let slope = v128.load(q);
        s0 = madd32(s0, slope, u);
        t0 = madd32(t0, slope, v);
        slope = v128.load(q + stride);
        s1 = madd32(s1, slope, u);
        t1 = madd32(t1, slope, v);
        slope = v128.load(q + 2 * stride);
        s2 = madd32(s2, slope, u);
        t2 = madd32(t2, slope, v);
        slope = v128.load(q + 3 * stride);
        s3 = madd32(s3, slope, u);
        t3 = madd32(t3, slope, v);
      }
      const to = gradient + 4 * c;
      accumulate(to, s0);
      accumulate(to + down, s1);
      accumulate(to + 2 * down, s2);
      accumulate(to + 3 * down, s3);
      if (!next) break;
      accumulate(to + 4, t0);
      accumulate(to + down + 4, t1);
      accumulate(to + 2 * down + 4, t2);
      accumulate(to + 3 * down + 4, t3);
    }
  }
}

/** errors = v'a - targets, where v has a weight for each unit and the bias row. Returns their sum of squares. */
export function readOut(errors: usize, v: usize, a: usize, targets: usize, units: i32, n: i32): f32 {
  const stride = (n as usize) << 2;
  let squares = f32x4.splat(0);
  for (let i: usize = 0; i < stride; i += 32) {
    let s = f32x4.neg(v128.load(targets + i));
    let t = f32x4.neg(v128.load(targets + i, 16));
    for (let p = a + i, q = v, last = v + 4 * units; q <= last; p += stride, q += 4) {
      const weight = v128.load32_splat(q);
      s = madd32(s, weight, v128.load(p));
      t = madd32(t, weight, v128.load(p, 16));
    }
    v128.store(errors + i, s);
    v128.store(errors + i, t, 16);
    squares = madd32(madd32(squares, s, s), t, t);
  }
  return total32(squares);
}

/** The slopes of half that sum of squares: those of a replace a, and those of v replace v. */
export function readBack(errors: usize, v: usize, a: usize, units: i32, n: i32): void {
  for (const last = v + 4 * units; v <= last; v += 4) {
    const weight = v128.load32_splat(v);
    let s = f32x4.splat(0);
    let t = s;
    for (let p = errors, end = p + 4 * n; p < end; p += 32, a += 32) {
      const first = v128.load(p);
      const second = v128.load(p, 16);
      s = madd32(s, first, v128.load(a));
      t = madd32(t, second, v128.load(a, 16));
      gate(a, f32x4.mul(weight, first), true);
      gate(a + 16, f32x4.mul(weight, second), true);
    }
    store<f32>(v, total32(f32x4.add(s, t)));
  }
}
