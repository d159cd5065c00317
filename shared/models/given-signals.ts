import type { Model } from "./model.ts";

/** No model at all: the signals come with the block, and every asset has them. */
export const givenSignals: Model = {
  options: [],
  fixedLoadings: false,
  defaultStep: () => 1,
  defaultNoise: "none",
  signalNames: (job) => job.given?.signals ?? [],
  lookback: () => 1,
  cost: (job, { assets }) => ({ seconds: 2e-7 * assets * (job.given?.signals.length ?? 0), bytes: 0 }),
  start: (block) => () => ({
    kept: [],
    variance: [],
    varianceShare: [],
    noiseBound: NaN,
    converged: true,
    // They are exact, so only equal values are tied.
    signals: (row) => block.signals?.[row]().map((values) => ({ values, scale: 0 })) ?? [],
  }),
};
