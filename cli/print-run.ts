import type { Account } from "../shared/panel/inputs.ts";
import { findings, percent, pValue } from "../shared/report/findings.ts";
import { counted } from "../shared/text.ts";
import type { RunResult } from "../shared/workflow/manifest.ts";
import { fixed, grid, paragraph, printJson } from "./print.ts";

const lead = (label: string): string => label.padEnd(10);
const share = (value: number | null, digits = 0): string => (value === null ? "-" : percent(value, digits));

/** What was read, what was left out, and what looks wrong. */
export function describeAccount({ sources, omissions, warnings }: Account): string[] {
  return [
    ...sources.map(({ location, reading }) => paragraph(`${location}: ${reading}`, lead("Read"))),
    ...omissions.map(({ option, description, examples, count }) => {
      const shown = examples.length > 0 ? ` (${examples.join(", ")}${count > examples.length ? ", ..." : ""})` : "";
      return paragraph(`${option === "panel" ? "" : `${option}: `}${description}${shown}`, lead("Left out"));
    }),
    ...warnings.map((warning) => paragraph(warning, lead("Warning"))),
  ];
}

function describeRun({ out, manifest, latestRunId }: RunResult): string {
  const { job, summary, tasks, runId } = manifest;
  const { panel, folds } = summary;
  const assets = folds.minAssets === folds.maxAssets ? folds.minAssets : `${folds.minAssets} to ${folds.maxAssets}`;
  const walk =
    job.window === "all"
      ? "one fold, in sample, on the whole panel"
      : `${counted(folds.count, "fold")} from ${folds.first} to ${folds.last}; window ${job.window}, step ${job.step}`;
  const components = summary.components.map(({ component, kept, overBound, overRobustBound, varianceShare, ic }) => [
    ...[`${component}`, share(kept), share(overBound), share(overRobustBound), share(varianceShare, 1)],
    ...[fixed(ic?.mean, 4), fixed(ic?.t, 2), ic ? pValue(ic.adjustedP) : "-"],
  ]);
  const horizon = `Premium IC (h=${job.horizons?.[0]})`;
  const headings = ["Component", "Kept", "Over MP", "Over robust", "Variance", horizon, "t", "Adjusted p"];
  const folder = `${out.replace(/\/$/, "")}/${latestRunId === runId ? "latest" : `runs/${runId}`}/`;
  const lines = [
    ...describeAccount(manifest),
    paragraph(
      `${counted(panel.rows, panel.rowName)} by ${counted(panel.assets, "asset")}, ${panel.first} to ${panel.last}`,
      lead("Panel"),
    ),
    paragraph(`${job.method}: ${walk}; ${assets} assets a fold`, lead("Fitted")),
    paragraph(`${tasks.computed} computed, ${tasks.reused} reused`, lead("Tasks")),
    "",
    grid(
      [headings, ...components].map((row) =>
        row.filter((_, column) => components.some((cells) => cells[column] !== "-")),
      ),
    ),
    "",
    ...findings(summary).map((finding) => paragraph(finding)),
    "",
    ...(latestRunId === runId ? [] : [paragraph(`A newer run, ${latestRunId}, is in latest/.`, lead("Note"))]),
    `${lead("Tables")}${folder}<table>/data.parquet`,
    paragraph(Object.keys(manifest.tables).join(", "), lead("")),
    ...(manifest.report ? [`${lead("Report")}${folder}report.html`] : []),
  ];
  return lines.join("\n");
}

/** The closing summary of a run, wherever it ran; as JSON, its manifest. */
export function printRun(result: RunResult, json = false): void {
  if (json) printJson(result.manifest);
  else console.log(describeRun(result));
}
