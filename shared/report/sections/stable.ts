import { minIndex, sort } from "d3-array";
import { meanOf, type RowOf, rowsOf } from "../../columns.ts";
import { formatTime } from "../../panel/panel.ts";
import type { referenceCorrelations } from "../../tables/reference-correlations.ts";
import { counted } from "../../text.ts";
import { crossTable } from "../cross-table.ts";
import { decimals, whole } from "../draw/format.ts";
import { type Field, grid, heatmap } from "../draw/grid.ts";
import type { Content } from "../draw/markup.ts";
import { figure, folded, list, type Section, wideFigure } from "../draw/page.ts";
import { lineChart } from "../draw/plot.ts";
import { stabilityFinding } from "../findings.ts";
import { extremes, spans } from "../series.ts";
import { SAME_IDENTITY } from "../summary.ts";
import { byFold, type Run, ranksChart } from "./run.ts";

const LINES_SHOWN = 6;

type ReferenceRow = RowOf<typeof referenceCorrelations>;

/** Each run of folds in which a component is unlike itself a drift lag earlier, and what it was like at its furthest. */
function slowChanges(
  { folds, summary }: Run,
  cosines: Float64Array,
  closest: Float64Array,
  component: number,
): string[] {
  const dateOf = (place: number): string => formatTime(folds.times[place], summary.panel.intraday);
  const spells = spans(
    cosines.map((cosine) => Number(cosine < SAME_IDENTITY)),
    cosines.length,
  ).filter(({ state }) => state);
  return spells.map(({ from, to }) => {
    const other = closest[from + minIndex(cosines.subarray(from, to))];
    return `${dateOf(from)} to ${dateOf(to - 1)}${other === component ? "" : `, closer to component ${other}`}`;
  });
}

function identityGrid(run: Run, lag: string): Content {
  const { folds, summary } = run;
  const [lagged, closest] = ["cosine", "closest"].map((column) => byFold(run, "identities", column));
  const none = new Float64Array(0);
  const rows = [...byFold(run, "components", "alignment")].map(([component, alignments]) => {
    const sudden = folds.times.filter((_, i) => alignments[i] < SAME_IDENTITY);
    const cosines = lagged.get(component) ?? none;
    return {
      component,
      lowest: [cosines, alignments].map((values) => extremes([values])[0]),
      dates: [
        slowChanges(run, cosines, closest.get(component) ?? none, component),
        Array.from(sudden, (time) => formatTime(time, summary.panel.intraday)),
      ],
    };
  });
  const fields = [`against ${lag} earlier`, "against the last fold"].flatMap(
    (against, at): Field<(typeof rows)[number]>[] => [
      [`Lowest cosine ${against}`, ({ lowest }) => decimals(2)(lowest[at])],
      [
        "Changes",
        ({ dates }) => (dates[at].length > 0 ? folded(whole(dates[at].length), list(dates[at].toReversed())) : "0"),
      ],
    ],
  );
  return grid(
    rows.filter(({ lowest }) => lowest.some(Number.isFinite)),
    [["Component", ({ component }) => component], ...fields],
    "prose",
  );
}

/** Of many components, those that change most. */
function identityChart(run: Run): Content {
  const all = Array.from(byFold(run, "identities", "cosine"), ([component, values]) => ({
    component,
    name: `component ${component}`,
    values,
  }));
  const lines = sort(sort(all, ({ values }) => meanOf(values)).slice(0, LINES_SHOWN), ({ component }) => component);
  return lineChart({ x: run.folds, unit: "cosine", lines, holds: [0, 1] });
}

export function stable(run: Run): Section {
  const { job, tables, summary } = run;
  const known = rowsOf<ReferenceRow>(tables.reference_correlations).filter((row) => row.factor_set === "factors");
  const lag = counted(job.driftLag ?? 0, summary.panel.rowName);
  const why = tables.correlations
    ? `Drift cannot be measured: that takes two folds, ${lag} apart, that both keep a component.`
    : `The exposures of --method ${job.method} change every ${summary.panel.rowName}, so there are no fixed loadings whose drift could be measured.`;
  return {
    title: "Are they stable?",
    topic: "stable",
    findings: [summary.stability ? stabilityFinding(summary.stability, summary.panel.rowName) : why],
    lead: wideFigure(
      "Drift",
      `Generalized correlations of each fold's loadings with those ${lag} earlier. At 1 they span the same space; a dip in ` +
        "the lowest rank is a direction that was replaced. The two windows may overlap, which flatters stability.",
      ranksChart(run, "drift"),
      "correlations",
    ),
    details: {
      label: `Changes of identity${known.length > 0 ? ", and the reference factors" : ""}`,
      figures: [
        wideFigure(
          "Each component against its earlier self",
          `The cosine of its loadings with those ${lag} earlier. Two components of like variance can trade places while the space stays put.`,
          identityChart(run),
          "identities",
        ),
        wideFigure(
          "Changes of identity",
          `A change is a cosine under ${SAME_IDENTITY.toFixed(2)}. A slow one shows only against the earlier fold. Unfold a count for its dates, latest first.`,
          tables.correlations && identityGrid(run, lag),
          "identities",
        ),
        figure(
          "Against the reference factors",
          "Generalized correlations over each training window. Each rank near 1 is a direction that the two sets share.",
          ranksChart(run, "reference"),
          "correlations",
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
          "reference_correlations",
        ),
      ],
    },
  };
}
