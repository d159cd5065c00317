import { columnsOf } from "../columns.ts";
import { zeros } from "../linalg/arena.ts";
import { filled, pick, place, support } from "../linalg/elements.ts";
import { addScaled } from "../linalg/vector.ts";
import { EXCLUSIONS } from "../models/universe.ts";
import type { TaskRecord } from "../recording/fold-record.ts";
import { recorder } from "../recording/recorder.ts";
import type { Table } from "../recording/table.ts";
import { counted } from "../text.ts";

/** An asset's standing in a fold: no value in the window, then each of `EXCLUSIONS`, then in the universe. */
const [ABSENT, USED] = [0, EXCLUSIONS.length + 1];
/** The reason for an asset that has no value in any window. */
const NO_VALUES = "no_values";

/** For each fold: the columns of the block whose standing changed, and what it now is. A task starts with all absent. */
const standingRecorder = recorder({
  name: "standing",
  fields: ["columns", "standings"],
  start(out, { block }) {
    const before = zeros(block.assets.length);
    return {
      fold({ universe: { stages } }) {
        const now = zeros(before.length);
        for (const [stage, assets] of stages.entries()) {
          if (assets.length !== stages[stage + 1]?.length) place(filled(assets.length, stage + 1), assets, now);
        }
        const changed = support(addScaled(before, -1, now));
        out.columns.append(changed);
        out.standings.append(pick(now, changed));
        before.set(now);
      },
    };
  },
});

interface Stretch {
  asset: string;
  reason: string;
  first: number;
  last: number;
}

export const exclusions = {
  name: "exclusions",
  about: "Each stretch of folds that left an asset out, and why.",
  columns: () => columnsOf({ asset: "text", reason: "text", first_as_of: "time", last_as_of: "time" }),
  key: ["asset", "reason", "first_as_of"],
  knownAt: "end",
  reported: "all",
  recorders: [standingRecorder],
  assemble(rows, { labels, assets, account }) {
    const stretches: Stretch[] = [];
    /** By label, for the assets that are not absent: their standing, and the fold since which they have had it. */
    const current = new Map<number, { standing: number; since: number }>();
    const [seen, used] = [new Set<string>(), new Set<string>()];
    let [first, last, lastTask] = [NaN, NaN, undefined as TaskRecord | undefined];

    const change = (label: number, standing: number, asOf: number): void => {
      const before = current.get(label);
      if (before?.standing === standing) return;
      if (before && before.standing !== USED)
        stretches.push({
          asset: labels.texts[label],
          reason: EXCLUSIONS[before.standing - 1],
          first: before.since,
          last,
        });
      if (standing === ABSENT) current.delete(label);
      else current.set(label, { standing, since: asOf });
      seen.add(labels.texts[label]);
      if (standing === USED) used.add(labels.texts[label]);
    };

    return {
      fold(fold) {
        const { columns, standings } = fold.read(standingRecorder);
        const changed = fold.task.labelsOf(columns);
        if (fold.task !== lastTask) {
          const isPresent = new Uint8Array(labels.texts.length);
          for (const label of changed) isPresent[label] = 1;
          for (const label of current.keys()) if (!isPresent[label]) change(label, ABSENT, fold.asOf);
        }
        for (let at = 0; at < changed.length; at++) change(changed[at], standings[at], fold.asOf);
        [first, last, lastTask] = [Number.isNaN(first) ? fold.asOf : first, fold.asOf, fold.task];
      },
      finish() {
        for (const label of [...current.keys()]) change(label, ABSENT, last);
        for (const asset of assets) if (!seen.has(asset)) stretches.push({ asset, reason: NO_VALUES, first, last });
        const unused = assets.filter((asset) => !used.has(asset));
        const description = `${counted(unused.length, "asset")} in no fold; the exclusions table says why`;
        if (unused.length > 0)
          account.omissions.push({
            option: "panel",
            kind: "unused_assets",
            count: unused.length,
            description,
            examples: unused,
          });
        for (const one of stretches.sort((a, b) => a.first - b.first || (a.asset < b.asset ? -1 : 1)))
          rows.add(labels.codeOf(one.asset), labels.codeOf(one.reason), one.first, one.last);
      },
    };
  },
} satisfies Table;
