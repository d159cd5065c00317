import { singles } from "../../linalg/relu-layers.ts";
import { Random } from "../../random.ts";
import type { Network, Sample } from "./network.ts";

// The loss is the mean squared error of returns that are scaled to a mean square of 1, plus L1 times |parameters|.
const L1 = 1e-4;
const LEARNING_RATE = 0.01;
/** An epoch takes the training rows in a random order, in this many batches at most. */
const BATCHES = 32;
/** The last rows of the window are held out. Training stops after PATIENCE epochs that gain under MIN_GAIN on them. */
const VALIDATION_SHARE = 0.2;
const PATIENCE = 5;
const MIN_GAIN = 1e-4;
export const MAX_EPOCHS = 100;

export interface Trained {
  /** Of the epoch with the least validation error. */
  parameters: Float32Array;
  /** False if that error was still falling at the last epoch. */
  converged: boolean;
}

/** Adam (Kingma and Ba, 2015) with its usual decay rates. */
class Adam {
  private readonly first: Float64Array;
  private readonly second: Float64Array;
  private steps = 0;
  private readonly parameters: Float32Array;

  constructor(parameters: Float32Array) {
    this.parameters = parameters;
    this.first = new Float64Array(parameters.length);
    this.second = new Float64Array(parameters.length);
  }

  /** Uses up the gradient of half the sum of `count` squared errors. */
  step(gradient: Float32Array, count: number): void {
    const { parameters, first, second } = this;
    this.steps++;
    const rate = (LEARNING_RATE * Math.sqrt(1 - 0.999 ** this.steps)) / (1 - 0.9 ** this.steps);
    for (let i = 0; i < parameters.length; i++) {
      const slope = (2 / count) * gradient[i] + L1 * Math.sign(parameters[i]);
      first[i] = 0.9 * first[i] + 0.1 * slope;
      second[i] = 0.999 * second[i] + 0.001 * slope * slope;
      parameters[i] -= (rate * first[i]) / (Math.sqrt(second[i]) + 1e-8);
    }
    gradient.fill(0);
  }
}

/** Trains on the samples, which are in order of time. The result depends on them and the seed alone. */
export function train(network: Network, samples: Sample[], seed: number, epochs = MAX_EPOCHS): Trained {
  const random = new Random(seed);
  const split = Math.floor((1 - VALIDATION_SHARE) * samples.length);
  const [training, validation] = [samples.slice(0, split), samples.slice(split)];
  const batch = Math.ceil(split / BATCHES);
  const heldOut = validation.reduce((total, { count }) => total + count, 0);
  const [parameters, best, gradient] = [network.initial(random), singles(network.size), singles(network.size)];
  const adam = new Adam(parameters);
  let [least, stale] = [Infinity, 0];
  for (let epoch = 0; epoch < epochs && stale < PATIENCE; epoch++) {
    for (let i = 0, count = 0; i < split; i++) {
      const drawn = i + Math.floor(random.uniform() * (split - i));
      const sample = training[drawn];
      training[drawn] = training[i];
      training[i] = sample;
      network.addGradient(parameters, sample, gradient);
      count += sample.count;
      if ((i + 1) % batch > 0 && i + 1 < split) continue;
      adam.step(gradient, count);
      count = 0;
    }
    let error = 0;
    for (const sample of validation) error += network.forward(parameters, sample) / heldOut;
    stale = error < least - MIN_GAIN ? 0 : stale + 1;
    if (error < least) {
      least = error;
      best.set(parameters);
    }
  }
  return { parameters: best, converged: stale >= PATIENCE };
}
