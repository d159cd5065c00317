import { claimPage } from "../output/ownership.ts";
import { openStore } from "../store/open-store.ts";

/** Writes a page to a path or an S3 address. Someone else's file there is refused now, before the work, and again then. */
export async function pageWriter(
  location: string,
  kind: "Comparison" | "Probability bound",
): Promise<(page: string) => Promise<void>> {
  const store = await openStore(location);
  await claimPage(store, kind);
  return async (page) => {
    await claimPage(store, kind);
    await store.write("", Buffer.from(page));
  };
}
