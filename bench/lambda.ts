import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { DEFAULT_SIZES } from "../shared/cloud/deployment.ts";
import { upload } from "../shared/cloud/upload.ts";
import { startFakeS3 } from "../test/support/fake-s3.ts";
import { BUNDLES, startSteps } from "../test/support/lambda.ts";
import { trafficOf } from "../test/support/s3-request.ts";
import { BUCKET } from "../test/support/template.ts";
import { execute, factorfold, SCRATCH, show } from "./measure.ts";
import { MARKETS } from "./scale.ts";

const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;

/**
 * Runs a job through the built bundles, one task at a time, against an S3 on loopback. A cold start is the
 * time from starting Node until the bundle is loaded; Lambda's own share of one cannot be measured here.
 */
async function throughBundles(name: string, market: string): Promise<void> {
  execute(factorfold(`simulate market.parquet --factors 12 --force ${market}`));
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
  const rows = Object.entries(DEFAULT_SIZES.memory).map(([step, setting]) => {
    const invocations = steps.invocations.filter((invocation) => invocation.step === step);
    const { requests, bytesSent, bytesReceived } = trafficOf(s3.requests.filter(({ caller }) => caller === step));
    const longest = Math.max(...invocations.map(({ durationMs = 0 }) => durationMs));
    return [
      ...[
        step,
        `${invocations.length}`,
        `${invocations[0].startMs?.toFixed(0)} ms`,
        `${(longest / 1000).toFixed(2)} s`,
      ],
      ...[
        megabytes(Number(invocations.at(-1)?.peakBytes)),
        `${setting} MB`,
        megabytes(bytesReceived),
        megabytes(bytesSent),
      ],
      Object.entries(requests)
        .map(([action, count]) => `${count} ${action}`)
        .join(", "),
    ];
  });
  show(name, ["Function", "Calls", "Cold start", "Longest", "Peak", "Setting", "Read", "Written", "Requests"], rows);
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
