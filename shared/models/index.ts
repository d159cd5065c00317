import { autoencoder } from "./conditional/autoencoder.ts";
import { ipca } from "./conditional/ipca.ts";
import type { Model } from "./model.ts";
import { pca } from "./pca.ts";
import { rpPca } from "./rp-pca.ts";

/** By the name that `method` gives. */
export const MODELS: Record<string, Model> = { pca, "rp-pca": rpPca, ipca, autoencoder };
