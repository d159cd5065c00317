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

/** A night costs more or less as the last task fills, so nights are spread over the 64 rows that one spans here. */
const NIGHTS = [48, 32, 16, 0];

/** A full run, the same again, and then some runs with one more row each, all into one output. */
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
    const measure = async (name: string, short: number): Promise<void> => {
      const before = await stored();
      const timing = upTo(short);
      full ??= timing;
      const added = ((await stored()) - before) / 1e6;
      lines.push([name, seconds(timing), ratio(timing, full), memory(timing), `${added.toFixed(1)} MB`]);
    };
    await measure("Full", NIGHTS[0] + 1);
    await measure("Unchanged", NIGHTS[0] + 1);
    for (const short of NIGHTS) {
      if (short < NIGHTS[0]) upTo(short + 1);
      await measure(`Row ${rows - short}`, short);
    }
    remove("out");
    show(`${rows} by ${assets}`, ["Run", "Time", "Share", "Peak", "Stored"], lines);
  }
}
