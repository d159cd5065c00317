import type { Model } from "./model.ts";

/** No model at all: the signals come with the block, and every asset has them. */
export const givenSignals: Model = {
  options: [],
  fixedLoadings: false,
  defaultStep: () => 1,
  defaultNoise: "none",
  signalNames: () => [],
  tangencyNames: [],
  lookback: () => 1,
  cost: (job, { assets }) => ({ seconds: 2e-7 * assets * (job.signalColumns?.length ?? 0), bytes: 0 }),
  start: () => () => ({
    kept: [],
    variance: [],
    varianceShare: [],
    noiseBound: NaN,
    converged: true,
    signals: () => [],
    tangencies: () => [],
  }),
};
