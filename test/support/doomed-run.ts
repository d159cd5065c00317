// A program that runs a job and kills itself at a numbered point: before a change to the store, halfway through its
// bytes, while it is in flight, or after it. If it survives, it prints how many points there were.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { openStore } from "../../shared/store/open-store.ts";
import { runHere } from "./run-here.ts";

const job = JSON.parse(process.argv[2]);
let points = 0;
const point = () => points++ === Number(process.argv[3]) && process.kill(process.pid, "SIGKILL");

async function* halved(body) {
  let first = true;
  for await (const bytes of body instanceof Uint8Array ? [body] : body) {
    yield bytes.subarray(0, bytes.length >> 1);
    if (first) point();
    first = false;
    yield bytes.subarray(bytes.length >> 1);
  }
}

const store = await openStore(job.out);
for (const method of ["write", "copy", "delete", "join"]) {
  const call = store[method].bind(store);
  store[method] = async (key, other) => {
    point();
    const running = call(key, method === "write" ? halved(other) : other);
    setImmediate(point);
    await running;
    point();
  };
}
// On a folder, also around each call that changes a name: a swap of latest/ is made of those.
for (const name of store.disk ? ["renameSync", "linkSync", "rmSync"] : []) {
  const call = fs[name];
  fs[name] = (...args) => {
    point();
    call(...args);
    point();
  };
}
syncBuiltinESMExports();
await runHere(store, job);
console.log(points);
