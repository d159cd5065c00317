import { rowsOf } from "../../columns.ts";
import { formatTime } from "../../panel/panel.ts";
import { counted } from "../../text.ts";
import { crossTable } from "../cross-table.ts";
import { decimals, whole } from "../draw/format.ts";
import { grid, heatmap } from "../draw/grid.ts";
import type { Content } from "../draw/markup.ts";
import { figure, note, type Section } from "../draw/page.ts";
import { extremes } from "../series.ts";
import { byFold, type Run, ranksChart } from "./run.ts";

/** Under this alignment, most of a component's squared loadings lie outside what it was before. */
const SAME_IDENTITY = Math.SQRT1_2;
const DATES_SHOWN = 9;

interface ReferenceRow {
  factor_set: string;
  component: number;
  reference: string;
  correlation: number;
}

function identityGrid(run: Run): Content {
  const { folds, summary } = run;
  const rows = [...byFold(run, "components", "alignment")].map(([component, cosines]) => ({
    component,
    lowest: extremes([cosines])[0],
    changes: folds.times.filter((_, i) => cosines[i] < SAME_IDENTITY).reverse(),
  }));
  const dates = (times: Float64Array): string =>
    Array.from(times.subarray(0, DATES_SHOWN), (time) => formatTime(time, summary.panel.intraday)).join(", ") +
    (times.length > DATES_SHOWN ? ", …" : "");
  return grid(
    rows.filter(({ lowest }) => Number.isFinite(lowest)),
    [
      ["Component", ({ component }) => component],
      ["Lowest cosine", ({ lowest }) => decimals(2)(lowest)],
      ["Changes", ({ changes }) => whole(changes.length)],
      ["Dates, latest first", ({ changes }) => dates(changes)],
    ],
    "prose",
  );
}

export function stable(run: Run): Section {
  const { job, tables, summary } = run;
  const known = rowsOf<ReferenceRow>(tables.reference_correlations).filter((row) => row.factor_set === "factors");
  const drift = ranksChart(run, "drift");
  const why = tables.correlations
    ? `Drift cannot be measured: that takes two folds, ${counted(job.driftLag ?? 0, summary.panel.rowName)} apart, that both keep a component.`
    : `The exposures of --method ${job.method} change on every row, so there are no fixed loadings whose drift could be measured.`;
  return {
    title: "Are they stable?",
    figures: [
      !drift && note(why),
      figure(
        "Drift",
        `Generalized correlations of each fold's loadings with those ${counted(job.driftLag ?? 0, summary.panel.rowName)} earlier. ` +
          "At 1 they span the same space; a dip in the last rank is a direction that was replaced.",
        drift,
      ),
      figure(
        "Changes of identity",
        `The folds in which a component's loadings have a cosine under ${SAME_IDENTITY.toFixed(2)} with its last ones. ` +
          "Two components of like variance can trade places while the space stays put.",
        identityGrid(run),
      ),
      figure(
        "Against the reference factors",
        "Generalized correlations over each training window. Each rank near 1 is a direction that the two sets share.",
        ranksChart(run, "reference"),
      ),
      figure(
        `Reference factors on ${summary.folds.last}`,
        "The plain correlation of each component's scores with each reference factor, over the last training window.",
        heatmap({
          across: "Component",
          ...crossTable(known, (row) => [row.reference, row.component, row.correlation]),
          limit: 1,
          format: decimals(2),
        }),
      ),
    ],
  };
}
