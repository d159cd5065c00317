import type { Job } from "../job/schema.ts";
import { autoencoder } from "./conditional/autoencoder.ts";
import { ipca } from "./conditional/ipca.ts";
import { givenSignals } from "./given-signals.ts";
import type { Model } from "./model.ts";
import { pca } from "./pca.ts";
import { rpPca } from "./rp-pca.ts";

/** By the name that `method` gives. */
export const MODELS: Record<string, Model> = { pca, "rp-pca": rpPca, ipca, autoencoder };

export const modelOf = (job: Job): Model => (job.given ? givenSignals : MODELS[job.method]);
