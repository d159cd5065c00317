// Runs are of one job if they have the same options that change results, on mostly the same assets.

import { hash } from "node:crypto";
import { INPUT_OPTIONS, type JobInput, jobSchema } from "../job/schema.ts";
import type { Manifest } from "./manifest.ts";

/** Options that change where, how fast or how far a job runs, or which of its results are written. */
const INCIDENTAL = ["out", "to", "tables", "report", "workers", "foldsPerTask", "recompute", "keepRuns", "maxAge"];
const SKETCH_SIZE = 64;
const HASH_LENGTH = 8;

/** The lowest hashes of the names. Two sketches estimate how much two sets overlap (Broder, 1997). */
export function sketchOf(assets: string[]): string {
  const hashes = assets.map((asset) => hash("md5", asset).slice(0, HASH_LENGTH));
  return hashes.sort().slice(0, SKETCH_SIZE).join("");
}

/** The share of all their assets that two panels have in common. */
function overlapOf(a: string, b: string): number {
  const [one, other] = [a, b].map((sketch) => new Set(sketch.match(new RegExp(`.{${HASH_LENGTH}}`, "g"))));
  const sample = [...one.union(other)].sort().slice(0, SKETCH_SIZE);
  return sample.filter((value) => one.has(value) && other.has(value)).length / sample.length;
}

/** A file's name may change every night, so only whether it is given counts. An option that a run lacks has its default. */
function signatureOf(job: JobInput): string {
  const isFile = (option: string): boolean => option === "predictions" || INPUT_OPTIONS.some((name) => name === option);
  const options = Object.entries({ ...jobSchema.parse({ panel: "any" }, { jitless: true }), ...job }).filter(
    ([option, value]) => !INCIDENTAL.includes(option) && value !== undefined,
  );
  return JSON.stringify(options.map(([option, value]) => [option, isFile(option) || value]).sort());
}

export const hasSameOptions = (a: JobInput, b: JobInput): boolean => signatureOf(a) === signatureOf(b);

export function isSameJob(a: Manifest, b: Manifest): boolean {
  if (!hasSameOptions(a.job, b.job) || a.summary.panel.rowName !== b.summary.panel.rowName) return false;
  return a.assetSketch && b.assetSketch ? overlapOf(a.assetSketch, b.assetSketch) > 0.5 : a.job.panel === b.job.panel;
}

/** From runs in order, each job's runs in that order. A run is compared with its neighbour, as assets change slowly. */
export function byJob(runs: Manifest[]): Manifest[][] {
  const jobs: Manifest[][] = [];
  for (const run of runs) {
    const own = jobs.find((others) => isSameJob(others[others.length - 1], run));
    if (own) own.push(run);
    else jobs.push([run]);
  }
  return jobs;
}
