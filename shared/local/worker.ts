import { parentPort } from "node:worker_threads";
import { messageOf } from "../errors.ts";
import type { Job } from "../job/schema.ts";
import { MemoryStore } from "../store/memory-store.ts";
import { openStore } from "../store/open-store.ts";
import type { Store } from "../store/store.ts";
import { fit } from "../workflow/fit.ts";
import { resultKey } from "../workflow/layout.ts";
import type { Task } from "../workflow/task.ts";

export interface Request {
  job: Job;
  task: Task;
  /** The task's chunks by key, if its store is in another thread's memory. The result then goes back in the reply. */
  chunks?: [key: string, bytes: Uint8Array][];
}

export interface Reply {
  result?: Uint8Array;
  /** Errors lose their class on the way between threads, so the name travels beside the message. */
  error?: { name: string; message: string; stack?: string };
}

/** An S3 store keeps its connections from task to task. */
let opened: { out: string; store: Store } | undefined;

async function answer({ job, task, chunks }: Request): Promise<Reply> {
  if (chunks) {
    const store = new MemoryStore(chunks);
    await fit(store, job, task);
    return { result: await store.read(resultKey(task.result)) };
  }
  if (opened?.out !== job.out) opened = { out: job.out, store: await openStore(job.out) };
  await fit(opened.store, job, task);
  return {};
}

parentPort?.on("message", async (request: Request) => {
  const reply = await answer(request).catch((error): Reply => {
    const { name = "Error", stack } = error as Partial<Error>;
    return { error: { name, message: messageOf(error), stack } };
  });
  parentPort?.postMessage(reply, reply.result ? [reply.result.buffer as ArrayBuffer] : []);
});
