import { columnsOf } from "../columns.ts";
import { InputError } from "../errors.ts";
import { EXCLUSIONS } from "../models/universe.ts";
import { DAY, formatTime } from "../panel/panel.ts";
import type { Table } from "../recording/table.ts";
import { counted, grouped } from "../text.ts";

/** A market has this many stocks only with its microcaps. */
const MANY_ASSETS = 1000;

const commonest = (counts: Map<number, number>): [number, number][] =>
  [...counts].sort((a, b) => b[1] - a[1]).slice(0, 5);

export const folds: Table = {
  name: "folds",
  about: "Each fold's window, universe and exclusions.",
  columns: () =>
    columnsOf({
      as_of: "time",
      train_start: "time",
      n_assets: "int",
      n_kept: "int",
      ...Object.fromEntries(EXCLUSIONS.map((reason) => [`n_${reason}`, "int"])),
      converged: "bool",
    }),
  key: ["as_of"],
  knownAt: { column: "as_of" },
  charted: { values: ["n_assets", ...EXCLUSIONS.map((reason) => `n_${reason}`)] },
  recorders: [],
  assemble(rows, { job, labels, account }) {
    const warn = (sentence: string): number => account.warnings.push(sentence);
    let largest = 0;
    const boundSetters = new Map<number, number>();
    const wildTimes = new Map<number, number>();
    return {
      fold(fold) {
        const {
          rows: [first],
          excluded,
          converged,
          boundSetter,
          wildRow,
        } = fold.basics;
        const { times } = fold.task;
        rows.add(fold.asOf, times[first], fold.assetCount, fold.kept.length, ...excluded, converged[0]);
        for (const row of wildRow) wildTimes.set(times[row], (wildTimes.get(times[row]) ?? 0) + 1);
        largest = Math.max(largest, fold.assetCount);
        const setter = fold.task.labels[boundSetter[0]];
        if (setter !== undefined && job.noise !== "none") boundSetters.set(setter, (boundSetters.get(setter) ?? 0) + 1);
      },
      finish() {
        if (largest <= job.factors) {
          throw new InputError(
            `No fold of ${job.panel} can be fitted: --factors ${job.factors} needs ${job.factors + 1} assets, and at most ` +
              `${largest} vary and have ${100 * job.minCoverage}% of a window${job.caps ? " and a large enough cap" : ""}. ` +
              "Lower --factors, --window or --min-coverage, or give more assets.",
          );
        }
        if (!job.caps && largest >= MANY_ASSETS) {
          warn(
            `With ${grouped(largest)} assets and no --caps, a microcap weighs as much as a giant, and the smallest stocks ` +
              "can make the factors and the signals. Give --caps, with --size-floor 20%, for results that can be traded.",
          );
        }
        for (const [time, count] of commonest(wildTimes)) {
          warn(
            `The returns of ${formatTime(time, time % DAY !== 0)} alone make a component in ${counted(count, "fold")}. ` +
              "It is no factor, so it was dropped and later components were kept. Check that row.",
          );
        }
        for (const [asset, count] of commonest(boundSetters)) {
          warn(
            `The variance of ${labels.texts[asset]} alone sets the noise bound in ${counted(count, "fold")}, ` +
              "which can hide real components. Check its returns, or use --scale correlation with equal weights.",
          );
        }
      },
    };
  },
};
