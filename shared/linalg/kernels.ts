import { bindKernels, KERNELS_BASE64 } from "../generated/kernels.ts";

/** An array in the arena, or a byte offset into `memory`. */
export type At = ArrayBufferView | number;

/** One for each thread. It is `shared` only because views of a shared memory stay valid when it grows. */
export const memory = new WebAssembly.Memory({ initial: 64, maximum: 65536, shared: true });

const compiled = new WebAssembly.Module(Uint8Array.fromBase64(KERNELS_BASE64));

/** The exports of `kernels/`, where each is described. They take an `At` for an address. */
export const kernels = bindKernels(new WebAssembly.Instance(compiled, { env: { memory } }).exports);
