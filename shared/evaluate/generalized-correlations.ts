import type { Dense } from "../linalg/dense.ts";
import { singularValues, whitener } from "../linalg/small.ts";

/**
 * The cosines of the principal angles between the spans of F and G, largest first, from F'F, F'G and G'G. Linearly
 * dependent columns count once.
 */
export function correlationsFromProducts(ff: Dense, fg: Dense, gg: Dense): number[] {
  return singularValues(whitener(ff).dots(whitener(gg).dots(fg))).map((cosine) => Math.min(1, cosine));
}

/** The same for two sets of vectors, one in each row. */
export function correlationsBetween(f: Dense, g: Dense): number[] {
  return correlationsFromProducts(f.dots(f), f.dots(g), g.dots(g));
}
