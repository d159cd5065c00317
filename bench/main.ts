import { availableParallelism, cpus } from "node:os";
import { conditional } from "./conditional.ts";
import { features } from "./features.ts";
import { lambda, lambdaAtScale } from "./lambda.ts";
import { nightly } from "./nightly.ts";
import { overheads, peers } from "./peers.ts";
import { risk, riskAtScale } from "./risk.ts";
import { readers, scale, signals } from "./scale.ts";

const SUITES: Record<string, () => unknown> = {
  peers,
  overheads,
  readers,
  conditional,
  features,
  signals,
  risk,
  "risk-scale": riskAtScale,
  scale,
  nightly,
  lambda,
  "lambda-scale": lambdaAtScale,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : ["peers"];
if (!names.every((name) => name in SUITES)) throw new Error(`The suites are ${Object.keys(SUITES).join(", ")}.`);
console.log(`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0].model}`);
for (const name of names) await SUITES[name]();
