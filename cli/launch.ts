#!/usr/bin/env node
// Starts the bundle beside it, `NAME.bundle.js`, from the bytecode that the build saved. That spares each thread most
// of its parsing. Bytecode suits only the Node that made it, so any other finds none, and compiles the source.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import { parentPort } from "node:worker_threads";

const name = __filename.replace(/\.cjs$/, "");
const filename = `${name}.bundle.js`;
const bytecode = `${name}.${process.version}-${process.platform}-${process.arch}-${cachedDataVersionTag()}.bytecode`;
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });

// Set by the build. A worker is stopped without warning, so it saves before each task.
if (process.env.FACTORFOLD_SAVE_BYTECODE) {
  const save = (): void => writeFileSync(bytecode, script.createCachedData());
  if (parentPort) parentPort.on("message", save);
  else process.on("exit", save);
}

script.runInThisContext()(require, {}, __filename);
