import { join } from "node:path";
import { spaceOf } from "../shared/output/prune.ts";
import { formatTime } from "../shared/panel/panel.ts";
import { simulate } from "../shared/panel/simulate.ts";
import { FolderStore } from "../shared/store/folder-store.ts";
import { execute, factorfold, memory, ratio, remove, runOf, SCRATCH, seconds, show, type Timing } from "./measure.ts";

const SHAPES = [
  [5040, 1500],
  [6300, 5000],
];

/** A full run, the same again, and then a run for each of three appended rows, all into one output. */
export async function nightly(): Promise<void> {
  const store = new FolderStore(join(SCRATCH, "out"));
  const stored = async (): Promise<number> => spaceOf(store, await store.list(""));
  for (const [rows, assets] of SHAPES) {
    execute(factorfold(`simulate market.parquet --factors 12 --force --rows ${rows} --assets ${assets}`));
    const { times } = simulate({ rows, assets: 1, factors: 0, seed: 1 }).returns;
    const upTo = (short: number): Timing =>
      execute(runOf(`market.parquet --to ${formatTime(times[rows - 1 - short], false)}`));
    const lines: string[][] = [];
    let full: Timing | undefined;
    for (const [name, short] of Object.entries({
      Full: 3,
      Unchanged: 3,
      "One more row": 2,
      Another: 1,
      "A third": 0,
    })) {
      const before = await stored();
      const timing = upTo(short);
      full ??= timing;
      const added = ((await stored()) - before) / 1e6;
      lines.push([name, seconds(timing), ratio(timing, full), memory(timing), `${added.toFixed(1)} MB`]);
    }
    remove("out");
    show(`${rows} by ${assets}`, ["Run", "Time", "Share", "Peak", "Stored"], lines);
  }
}
