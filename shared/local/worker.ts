import { parentPort } from "node:worker_threads";
import { messageOf } from "../errors.ts";
import { MemoryStore } from "../store/memory-store.ts";
import { openStore } from "../store/open-store.ts";
import type { Store } from "../store/store.ts";
import { doWork, type Work } from "./work.ts";

type Objects = [key: string, bytes: Uint8Array][];

export interface WorkRequest {
  work: Work;
  /** What the work reads, if its store is in another thread's memory. What it writes then goes back in the reply. */
  objects?: Objects;
}

export interface Reply {
  objects?: Objects;
  /** Errors lose their class on the way between threads, so the name travels beside the message. */
  error?: { name: string; message: string; stack?: string };
}

/** An S3 store keeps its connections from task to task. */
let opened: { out: string; store: Store } | undefined;

async function answer({ work, objects }: WorkRequest): Promise<Reply> {
  if (objects) {
    const store = new MemoryStore(objects);
    await doWork(store, work);
    const keys = (await store.list("")).map(({ key }) => key);
    const given = objects.map(([key]) => key);
    await store.delete(given);
    const written = store.readAll(keys);
    await store.delete(keys);
    return { objects: written };
  }
  const { out } = work.job;
  if (opened?.out !== out) opened = { out, store: await openStore(out) };
  await doWork(opened.store, work);
  return {};
}

parentPort?.on("message", async (request: WorkRequest) => {
  const reply = await answer(request).catch((error): Reply => {
    const { name = "Error", stack } = error as Partial<Error>;
    return { error: { name, message: messageOf(error), stack } };
  });
  parentPort?.postMessage(reply, reply.objects?.map(([, bytes]) => bytes.buffer as ArrayBuffer) ?? []);
});
