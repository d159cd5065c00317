// The conditional autoencoder of Gu, Kelly and Xiu (2021): a return is B h(z) · F x, where h is a stack of ReLU layers
// on the asset's characteristics z, and x holds the returns of the characteristic-managed portfolios.
import { vectorOf } from "../../linalg/arena.ts";
import { Dense } from "../../linalg/dense.ts";
import { CASE_TILE, ReluLayers, roundUp, singles } from "../../linalg/relu-layers.ts";
import type { Random } from "../../random.ts";

/** One row as the network takes it. Assets are padded with zeros. */
export interface Sample {
  count: number;
  /** Characteristics by assets. */
  z: Float32Array;
  returns: Float32Array;
  x: Float64Array;
}

/** From characteristics by assets. Its returns are 0, so that the network's errors are its outputs. */
export function sampleOf(values: Float64Array, x: Float64Array): Sample {
  const [rows, columns] = [x.length, values.length / x.length];
  const padded = roundUp(columns, CASE_TILE);
  const z = singles(rows * padded);
  for (let i = 0; i < rows; i++) z.set(values.subarray(i * columns, (i + 1) * columns), i * padded);
  return { count: columns, z, returns: singles(padded), x };
}

/** The arithmetic of one architecture, for any parameters: the layers' weights, then B and F, a factor in each row. */
export class Network {
  /** How many parameters there are. */
  readonly size: number;
  readonly stack: ReluLayers;
  private readonly factors: Float64Array;
  /** Where B and F start. */
  private readonly b: number;
  private readonly f: number;
  private readonly characteristics: number;
  private readonly hidden: number[];

  constructor(characteristics: number, hidden: number[], factors: number, maxAssets: number) {
    this.characteristics = characteristics;
    this.hidden = hidden;
    this.stack = new ReluLayers(characteristics, hidden, roundUp(maxAssets, CASE_TILE));
    this.factors = new Float64Array(factors);
    this.b = this.stack.size;
    this.f = this.b + factors * this.stack.readout.length;
    this.size = this.f + factors * characteristics;
  }

  /** He's normal weights for the layers, and smaller ones for B and F. Padding stays 0. */
  initial(random: Random): Float32Array {
    const parameters = singles(this.size);
    const draw = (start: number, rows: number, width: number, used: number, gain: number): void => {
      for (let i = 0; i < rows * width; i++) {
        if (i % width < used || i % width === width - 1)
          parameters[start + i] = random.normal() * Math.sqrt(gain / (used + 1));
      }
    };
    const widths = [this.characteristics - 1, ...this.hidden];
    for (const [depth, { start, inputs }] of this.stack.layers.entries())
      draw(start, widths[depth + 1], inputs, widths[depth], 2);
    draw(this.b, this.factors.length, this.stack.readout.length, widths[widths.length - 1], 0.1);
    draw(this.f, this.factors.length, this.characteristics, widths[0], 0.1);
    return parameters;
  }

  /**
   * Returns the sum of squared errors, and leaves the errors in `stack`. All assets of a row share its factors, so
   * B'F x is formed once and the exposures never are.
   */
  forward(parameters: Float32Array, { z, returns, x }: Sample): number {
    const { factors, stack } = this;
    const { readout } = stack;
    readout.fill(0);
    for (let k = 0, b = this.b, f = this.f; k < factors.length; k++) {
      let factor = 0;
      for (let i = 0; i < x.length; i++) factor += parameters[f++] * x[i];
      for (let j = 0; j < readout.length; j++) readout[j] += parameters[b++] * factor;
      factors[k] = factor;
    }
    return stack.forward(parameters, z, returns);
  }

  /** F: for each factor, its weights on the managed portfolios. */
  factorWeights(parameters: Float32Array): Dense {
    return new Dense(this.factors.length, this.characteristics, vectorOf(parameters.subarray(this.f, this.size)));
  }

  /** Adds the gradient of half the sample's sum of squared errors. */
  addGradient(parameters: Float32Array, sample: Sample, gradient: Float32Array): void {
    const { factors, stack } = this;
    const { readout } = stack;
    const { z, x } = sample;
    this.forward(parameters, sample);
    stack.backward(parameters, z, gradient);
    for (let k = 0, b = this.b, f = this.f; k < factors.length; k++) {
      let slope = 0;
      for (let j = 0; j < readout.length; j++, b++) {
        slope += readout[j] * parameters[b];
        gradient[b] += readout[j] * factors[k];
      }
      for (let i = 0; i < x.length; i++) gradient[f++] += slope * x[i];
    }
  }
}
