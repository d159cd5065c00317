import { openStore } from "../store/open-store.ts";
import { claimPage } from "../workflow/ownership.ts";

/** Writes a page to a path or an S3 address. Someone else's file there is refused now, before the work, and again then. */
export async function pageWriter(location: string): Promise<(page: string) => Promise<void>> {
  const store = await openStore(location);
  await claimPage(store);
  return async (page) => {
    await claimPage(store);
    await store.write("", Buffer.from(page));
  };
}
