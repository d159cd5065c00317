import { columnsOf } from "../columns.ts";
import { rankCorrelation, SortedSignal } from "../evaluate/rank-correlation.ts";
import type { Job } from "../job/schema.ts";
import { scoped } from "../linalg/arena.ts";
import { AutoencoderFit } from "../models/conditional/autoencoder.ts";
import { recorder } from "../recording/recorder.ts";
import { partOf } from "../recording/recording.ts";
import type { Table } from "../recording/table.ts";
import { ErrorSums } from "./r-squared.ts";

/** For each seed: its errors, and for each horizon the count and the sum of its premium signal's ICs. */
const sumsFor = ({ seeds, horizons }: Job) =>
  Array.from({ length: seeds }, () => ({ errors: new ErrorSums(), ics: new Float64Array(2 * horizons.length) }));

const seedsRecorder = recorder({
  name: "seeds",
  fields: ["errors", "ics"],
  rowsAhead: ({ horizons }) => Math.max(...horizons),
  start(out, { job }) {
    const sums = sumsFor(job);
    let fits: AutoencoderFit[] = [];
    const eachSeed = (visit: (fit: AutoencoderFit, seed: (typeof sums)[number]) => void): void => {
      for (const [seed, fit] of fits.entries()) scoped(() => visit(fit, sums[seed]));
    };
    return {
      fold({ fit }) {
        fits = fit instanceof AutoencoderFit ? fit.bySeed() : [];
      },
      date: (date) =>
        eachSeed((fit, { ics }) => {
          const signal = new SortedSignal(fit.premium(date.row));
          for (const [h, { values, ranks }] of date.forward().entries()) {
            const ic = rankCorrelation(signal.ranks(values), ranks);
            if (Number.isNaN(ic)) continue;
            ics[2 * h]++;
            ics[2 * h + 1] += ic;
          }
        }),
      row({ row, returns, isScored }) {
        if (isScored) eachSeed((fit, { errors }) => errors.addRow(returns, fit.explain(row)));
      },
      finish() {
        for (const { errors, ics } of sums) {
          out.errors.append(errors.values);
          out.ics.append(ics);
        }
      },
    };
  },
});

export const seeds = {
  name: "seeds",
  about: "The mean IC and the R-squared, out of sample, of each seed's network on its own.",
  columns: () =>
    columnsOf({
      seed: "int",
      horizon: "int",
      ic: "float",
      total_r_squared: "float",
      predictive_r_squared: "float",
      total_left_out: "float",
    }),
  key: ["seed", "horizon"],
  knownAt: "end",
  reported: "all",
  unavailable: ({ method }) => (method === "autoencoder" ? undefined : "it needs --method autoencoder"),
  recorders: [seedsRecorder],
  assemble(rows, { job }) {
    const sums = sumsFor(job);
    return {
      task(task) {
        const recorded = task.read(seedsRecorder);
        for (const [seed, { errors, ics }] of sums.entries()) {
          errors.merge(partOf(recorded.errors, seed, sums.length));
          for (const [i, value] of partOf(recorded.ics, seed, sums.length).entries()) ics[i] += value;
        }
      },
      finish() {
        for (const [index, { errors, ics }] of sums.entries()) {
          const [periods, , total, predictive, totalLeftOut] = errors.figures();
          if (periods === 0) continue;
          for (const [h, horizon] of job.horizons.entries())
            rows.add(index + 1, horizon, ics[2 * h + 1] / ics[2 * h], total, predictive, totalLeftOut);
        }
      },
    };
  },
} satisfies Table;
