import { allocateSingles, clear } from "./arena.ts";
import { kernels } from "./kernels.ts";

/** Single-precision zeros in the arena. */
export const singles = (length: number): Float32Array => clear(allocateSingles(length));

export const roundUp = (count: number, multiple: number): number => Math.ceil(count / multiple) * multiple;

/** Cases are padded with zeros to a multiple of this. */
export const CASE_TILE = 8;

export interface Layer {
  /** Where its weights, `units × inputs`, start among the parameters. The last input is the bias. */
  start: number;
  /** Padded to a multiple of 4. A unit whose weights are 0 is never active, so they stay 0. */
  units: number;
  inputs: number;
  activations: Float32Array;
}

/** A stack of ReLU layers with one linear output. It holds the activations; the caller holds the parameters. */
export class ReluLayers {
  readonly layers: Layer[] = [];
  /** How many parameters the layers have. */
  readonly size: number = 0;
  /** The output's weights for the top layer's units and the bias. `backward` replaces them by their gradient. */
  readonly readout: Float32Array;
  /** Outputs less targets. */
  readonly errors: Float32Array;

  /** The last of the `inputs` is 1 for every case. */
  constructor(inputs: number, widths: number[], maxCases: number) {
    for (const units of widths.map((width) => roundUp(width, 4))) {
      this.layers.push({ start: this.size, units, inputs, activations: singles((units + 1) * maxCases) });
      this.size += units * inputs;
      inputs = units + 1;
    }
    this.readout = singles(inputs);
    this.errors = singles(maxCases);
  }

  /** For `cases` of inputs × targets. Returns the sum of squared errors. */
  forward(parameters: Float32Array, cases: Float32Array, targets: Float32Array): number {
    const { errors, readout } = this;
    let below = cases;
    for (const { start, units, inputs, activations } of this.layers) {
      kernels.forward(activations, parameters.byteOffset + 4 * start, below, units, inputs, targets.length);
      below = activations;
    }
    const units = readout.length - 1;
    return kernels.readOut(errors, readout, below, targets, units, targets.length);
  }

  /** After `forward` on the same cases: adds the gradient of half its result. */
  backward(parameters: Float32Array, cases: Float32Array, gradient: Float32Array): void {
    const { layers, errors, readout } = this;
    const n = cases.length / layers[0].inputs;
    let slopes = layers[layers.length - 1].activations;
    kernels.readBack(errors, readout, slopes, readout.length - 1, n);
    for (let depth = layers.length - 1; depth >= 0; depth--) {
      const { start, units, inputs } = layers[depth];
      const below = depth > 0 ? layers[depth - 1].activations : cases;
      kernels.addGradient(gradient.byteOffset + 4 * start, slopes, below, units, inputs, n);
      if (depth > 0) kernels.backward(below, parameters.byteOffset + 4 * start, slopes, units, inputs, n);
      slopes = below;
    }
  }
}
