import type { Model } from "./model.ts";
import { pca, startPca } from "./pca.ts";

/** Risk-premium PCA (Lettau and Pelger, 2020). It seeks weak factors with high means, so no noise bound masks it by default. */
export const rpPca: Model = {
  ...pca,
  options: [...pca.options, "gamma"],
  defaultNoise: "none",
  start: (block, job, pace) => startPca(block, job, pace, 1 + job.gamma),
};
