import { BUCKET } from "../support/template.ts";
import { startOfflineCloud } from "./offline-cloud.ts";

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
console.error("Starting the stack on this machine.");
const { env } = await startOfflineCloud();

console.error("It is running. In another terminal:");
console.log("unset AWS_PROFILE AWS_SESSION_TOKEN");
for (const [name, value] of Object.entries(env)) console.log(`export ${name}=${value}`);
console.error(`
npx factorfold simulate market.parquet
npx factorfold run market.parquet --cloud

Its bucket is s3://${BUCKET}. Ctrl-C stops it and discards what it holds.`);
