import { MissingObjectError } from "../errors.ts";
import type { Store } from "./store.ts";

export function writeJson(store: Store, key: string, value: unknown, indent?: number): Promise<void> {
  return store.write(key, Buffer.from(`${JSON.stringify(value, null, indent)}\n`));
}

/** Undefined if the object is missing or is not JSON. */
export async function readJson<T>(store: Store, key: string): Promise<T | undefined> {
  try {
    return JSON.parse(new TextDecoder().decode(await store.read(key)));
  } catch (error) {
    if (error instanceof MissingObjectError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}
