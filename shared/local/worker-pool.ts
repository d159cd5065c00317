import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { ConvergenceError, InputError, StorageError } from "../errors.ts";
import { MemoryStore } from "../store/memory-store.ts";
import type { Store } from "../store/store.ts";
import type { Work } from "./work.ts";
import type { Reply, WorkRequest } from "./worker.ts";

/** Threads that start while the run is being planned. More start if there is work for them. */
const EAGER = 4;
/** A fold leaves little garbage. V8 would still give it four times this over a long run. */
const YOUNG_MB = 12;

function revive({ name, message, stack }: NonNullable<Reply["error"]>): Error {
  if (name === "InputError") return new InputError(message);
  if (name === "ConvergenceError") return new ConvergenceError(message);
  if (/^(Storage|\w+Object)Error$/.test(name)) return new StorageError(message);
  return Object.assign(new Error(message), { name, stack });
}

interface Thread {
  worker: Worker;
  /** Rejects when it stops for any reason. */
  stopped: Promise<never>;
}

/** Runs the calls of the fan-outs on worker threads. The caller decides how many run at once. */
export class WorkerPool {
  private readonly threads: Thread[] = [];
  private readonly idle: Thread[] = [];
  private readonly size: number;

  constructor(size: number) {
    this.size = size;
    // One core is left to the reader, until it knows that there is work for another thread.
    this.prepare(Math.max(1, availableParallelism() - 1));
  }

  /** Starts threads ahead of so many tasks. */
  prepare(tasks: number): void {
    while (this.threads.length < Math.min(tasks, this.size, EAGER)) this.idle.unshift(this.start());
  }

  async run(store: Store, work: Work): Promise<void> {
    const request: WorkRequest = { work };
    const memory = store instanceof MemoryStore ? store : undefined;
    if (memory) request.objects = memory.readAll(await (await import("./work.ts")).keysReadBy(store, work));
    const thread = this.idle.pop() ?? this.start();
    const replied = new Promise<Reply>((resolve) => thread.worker.once("message", resolve));
    thread.worker.postMessage(
      request,
      request.objects?.map(([, bytes]) => bytes.buffer as ArrayBuffer),
    );
    const { error, objects = [] } = await Promise.race([replied, thread.stopped]);
    this.idle.push(thread);
    if (error) throw revive(error);
    for (const [key, bytes] of objects) memory?.put(key, bytes);
  }

  /** Stops every thread at once. Tasks in flight reject. */
  async close(): Promise<void> {
    this.idle.length = 0;
    await Promise.all(this.threads.splice(0).map(({ worker }) => worker.terminate()));
  }

  private start(): Thread {
    // The caller's own flags, such as --input-type or a loader, are not for this script.
    const worker = new Worker(createRequire(import.meta.url).resolve("#worker"), {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MB },
    });
    const stopped = new Promise<never>((_, reject) => {
      worker
        .once("error", reject)
        .once("exit", () => reject(new Error("A worker thread stopped before its task was done.")));
    });
    stopped.catch(() => {});
    const thread = { worker, stopped };
    this.threads.push(thread);
    return thread;
  }
}
