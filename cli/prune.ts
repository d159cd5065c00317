import type { Command } from "commander";
import { DETAILS, LATEST, MANIFEST } from "../shared/output/layout.ts";
import { counted } from "../shared/text.ts";
import { numberFlag } from "./flag-parsers.ts";
import { printJson, size } from "./print.ts";

export function addPrune(program: Command): void {
  program
    .command("prune")
    .description("Delete old runs, and the stored pieces that no recent run needs")
    .argument("[out]", "The --out of the runs", "factorfold-out")
    .option("--keep <n>", "How many of the newest runs of each job to keep", numberFlag(1, 1_000_000), 3)
    .option("--dry-run", "Only say what would be deleted")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold prune factorfold-out --keep 1")
    .action(async (out: string, { keep, dryRun, json }: { keep: number; dryRun?: boolean; json?: boolean }) => {
      const { openStore } = await import("../shared/store/open-store.ts");
      const { prune, VERSIONS_NOTE } = await import("../shared/output/prune.ts");
      const store = await openStore(out);
      const pruned = await prune(store, { keep, dryRun });
      // Afterwards, since a full disk may be what cut the publish short.
      if (!dryRun) await (await import("../shared/output/publish.ts")).finishPublish(store);
      if (json) return printJson(pruned);
      const freed = `${counted(pruned.files, "file")}, ${size(pruned.bytes)}`;
      const runs = counted(pruned.removedRuns.length, "run");
      console.log(
        `${dryRun ? "Would delete" : "Deleted"} ${runs} and unused pieces: ${freed}. Kept ${counted(pruned.keptRuns.length, "run")}.`,
      );
      if (pruned.unfinishedRuns.length > 0)
        console.log(
          `Spared the pieces of ${counted(pruned.unfinishedRuns.length, "unfinished run")}. ` +
            `If none is running, you may delete ${store.locate(DETAILS)}, which is only a cache.`,
        );
      if ((await store.stat(LATEST + MANIFEST))?.isVersioned) console.log(VERSIONS_NOTE);
    });
}
