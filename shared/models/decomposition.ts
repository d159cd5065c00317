import type { Job } from "../job/schema.ts";
import type { Vector } from "../linalg/arena.ts";
import type { Eigenpairs } from "../linalg/eigen.ts";
import type { Block } from "./block.ts";
import type { ScaledWindow } from "./scaled-window.ts";
import type { Universe } from "./universe.ts";

/** One fold's scaled window, and the top eigenpairs of its cross products. */
export interface Decomposition {
  block: Block;
  job: Job;
  /** The window's last row. */
  end: number;
  universe: Universe;
  multiplier: Vector;
  window: ScaledWindow;
  /** Mean returns times multipliers, and their weight in the decomposed matrix. */
  drift: Vector;
  penalty: number;
  /** The mean of z^2 for each asset. */
  noiseVariances: Vector;
  noiseBound: number;
  /** Of Z'Z + W penalty drift drift'. */
  pairs: Eigenpairs;
  /** The vectors of the pairs under this value are only approximate. */
  floor: number;
}
