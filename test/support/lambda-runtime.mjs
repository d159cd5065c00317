// One execution environment of a function: it loads a bundle, then answers each message as Lambda answers an event.

import { pathToFileURL } from "node:url";
import { peakBytes } from "./peak-memory.cjs";

for (const level of ["info", "error"]) console[level] = (message) => console.log(JSON.stringify({ level, message }));
const { handler } = await import(pathToFileURL(process.argv[2]).href);
const startMs = performance.now();

process.on("message", async (event) => {
  const [start, used] = [performance.now(), process.cpuUsage()];
  const outcome = await handler(event).then(
    (payload = null) => ({ payload }),
    (error) => ({ error: { errorType: error.name, errorMessage: error.message } }),
  );
  const { user, system } = process.cpuUsage(used);
  process.send({
    ...outcome,
    startMs,
    durationMs: performance.now() - start,
    cpuMs: (user + system) / 1000,
    peakBytes: peakBytes(),
  });
});
process.on("disconnect", () => process.exit());
