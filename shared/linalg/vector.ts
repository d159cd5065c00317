import { allocate, type Vector } from "./arena.ts";
import { kernels } from "./kernels.ts";

export function dot(x: Vector, y: Vector): number {
  return kernels.dot(x, y, x.length);
}

export function norm(x: Vector): number {
  return Math.sqrt(dot(x, x));
}

/** y += alpha x */
export function addScaled(y: Vector, alpha: number, x: Vector): Vector {
  kernels.addScaled(y, alpha, x, x.length);
  return y;
}

/** alpha x */
export function scale(alpha: number, x: Vector, out = allocate(x.length)): Vector {
  kernels.scale(out, alpha, x, x.length);
  return out;
}

export function normalize(x: Vector): Vector {
  return scale(1 / norm(x), x, x);
}

/** Element by element. */
export function multiply(x: Vector, y: Vector, out = allocate(x.length)): Vector {
  kernels.multiply(out, x, y, x.length);
  return out;
}

/** Uniform on [-1, 1), the same for the same seed. */
export function noise(seed: number, out: Vector): Vector {
  kernels.noise(out, seed, out.length);
  return out;
}
