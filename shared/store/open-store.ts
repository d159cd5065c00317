import { FolderStore } from "./folder-store.ts";
import type { Store } from "./store.ts";

export const isS3 = (location: string): boolean => location.startsWith("s3://");

/** The store rooted at a path or an `s3://` address. */
export async function openStore(location: string): Promise<Store> {
  if (!isS3(location)) return new FolderStore(location);
  const { S3Store } = await import("./s3-store.ts");
  return new S3Store(location);
}
