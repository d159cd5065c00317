import { setFlagsFromString } from "node:v8";

/**
 * While folds are fitted, hundreds of small functions call kernels a few thousand times each. By default V8 optimizes
 * all of them, on cores that the fit needs, and that takes longer than it saves. This makes it wait for truly hot code.
 * It affects the whole process, so our own programs call it and the library does not.
 */
export function tuneCompiler(): void {
  const hasMaglev = Number.parseInt(process.versions.v8, 10) >= 12;
  setFlagsFromString(hasMaglev ? "--invocation-count-for-turbofan=100000" : "--interrupt-budget=2000000");
  // The Parquet writer has 6 MB of WebAssembly, of which little runs.
  setFlagsFromString("--wasm-lazy-validation");
}
