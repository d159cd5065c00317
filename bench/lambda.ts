import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { upload } from "../shared/cloud/upload.ts";
import { SIZE_OF_STAGE } from "../shared/workflow/resource-estimate.ts";
import { startFakeS3 } from "../test/support/fake-s3.ts";
import { BUNDLES, type Invocation, startSteps } from "../test/support/lambda.ts";
import { trafficOf } from "../test/support/s3-request.ts";
import { BUCKET } from "../test/support/template.ts";
import { execute, factorfold, SCRATCH, show } from "./measure.ts";
import { MARKETS } from "./scale.ts";

const CONCURRENCY = 100;

const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;
const secondsOf = ({ durationMs = 0 }: Invocation): number => durationMs / 1000;

/** How long a stage takes if each call goes to the first of `CONCURRENCY` functions to be free, each started cold. */
function wallSeconds(calls: Invocation[]): number {
  const busyUntil = new Array<number>(CONCURRENCY).fill(Number(calls[0].startMs) / 1000);
  for (const call of calls) busyUntil[busyUntil.indexOf(Math.min(...busyUntil))] += secondsOf(call);
  return Math.max(...busyUntil);
}

/**
 * Runs a job through the built bundles, one call at a time, against an S3 on loopback. A cold start is the
 * time from starting Node until the bundle is loaded; Lambda's own share of one cannot be measured here.
 */
async function throughBundles(name: string, market: string): Promise<void> {
  execute(factorfold(`simulate market.parquet --factors 12 --force ${market}`));
  const { estimates } = JSON.parse(execute(factorfold("plan market.parquet --json")).stdout);
  const s3 = await startFakeS3({ buckets: [BUCKET] });
  Object.assign(process.env, s3.env);
  const steps = startSteps(s3);
  try {
    const panel = await upload(join(SCRATCH, "market.parquet"), steps.deployment.bucket);
    await steps.reduce(await steps.fitTasks(await steps.plan({ panel })));
  } finally {
    steps.close();
    await s3.close();
  }
  let path = 0;
  const rows = Object.keys(SIZE_OF_STAGE).map((stage) => {
    const calls = steps.invocations.filter(({ step }) => step === stage);
    const { requests, bytesSent, bytesReceived } = trafficOf(s3.requests.filter(({ caller }) => caller === stage));
    const { seconds, bytes } = estimates[stage];
    path += wallSeconds(calls);
    return [
      ...[stage, `${calls.length}`, `${calls[0].startMs?.toFixed(0)} ms`],
      ...[Math.max(...calls.map(secondsOf)), Math.max(...calls.map(({ cpuMs = 0 }) => cpuMs / 1000)), seconds].map(
        (time) => `${time.toFixed(2)} s`,
      ),
      ...[Number(calls.at(-1)?.peakBytes), bytes, bytesReceived, bytesSent].map(megabytes),
      `${Object.values(requests).reduce((a, b) => a + b)}`,
    ];
  });
  const heading = [
    "Function",
    "Calls",
    "Cold start",
    "Longest",
    "CPU",
    "Estimate",
    "Peak",
    "Estimate",
    "Read",
    "Written",
  ];
  show(name, [...heading, "Requests"], rows);
  console.log(`The critical path at a concurrency of ${CONCURRENCY}: ${path.toFixed(1)} s`);
}

export async function lambda(): Promise<void> {
  const files = Object.fromEntries(readdirSync(BUNDLES).map((name) => [name, readFileSync(join(BUNDLES, name))]));
  console.log(
    `\nThe bundles take ${megabytes(Buffer.concat(Object.values(files)).length)}, or ${megabytes(zipSync(files).length)} zipped.`,
  );
  await throughBundles("500 assets by 2,520 rows", "--rows 2520 --assets 500");
}

/** The S3 on loopback holds all that the run stores, over 5 GB, in memory. */
export async function lambdaAtScale(): Promise<void> {
  for (const [name, market] of Object.entries(MARKETS)) await throughBundles(name, market);
}
