import { LATEST, MANIFEST, RUNS, runFolder } from "../shared/output/layout.ts";
import type { Manifest, RunResult } from "../shared/output/manifest.ts";
import { spaceOf, VERSIONS_NOTE } from "../shared/output/prune.ts";
import { describeStale } from "../shared/panel/freshness.ts";
import { describeWalk, findings, pValue } from "../shared/report/findings.ts";
import { openStore } from "../shared/store/open-store.ts";
import { counted, percent } from "../shared/text.ts";
import { fixed, grid, lead, paragraph, printJson, size } from "./print.ts";
import { describeAccount } from "./print-account.ts";

const share = (value: number | null, digits = 0): string => (value === null ? "-" : percent(value, digits));

/** From this size on, the summary says how to free space. */
const LARGE_BYTES = 1e9;
/** The run was published, from data that is too old. */
const STALE_EXIT_CODE = 3;

/** What else there is to know about the output. */
export async function describeOutput(
  out: string,
  { repeats, replacesOtherJob: other }: Pick<Manifest, "repeats" | "replacesOtherJob">,
): Promise<string[]> {
  const store = await openStore(out);
  const [work, ...tables] = await Promise.all(["work/", RUNS, LATEST].map((folder) => store.list(folder)));
  const [cache, all] = [work, [...work, ...tables.flat()]].map((objects) => spaceOf(store, objects));
  const notes = [
    repeats && `Nothing has changed since the run ${repeats}, so this one shares its files.`,
    other && `latest/ held another job, on ${other.panel}. Its last run is in ${store.locate(runFolder(other.runId))}`,
    all >= LARGE_BYTES &&
      `The output takes ${size(all)}, of which ${size(cache)} is a cache for later runs. To free old runs: factorfold prune ${out} --keep 1`,
    all >= LARGE_BYTES && (await store.stat(LATEST + MANIFEST))?.isVersioned && VERSIONS_NOTE,
  ];
  return notes.flatMap((note) => (note ? paragraph(note, lead("Note")) : []));
}

async function describeRun({ out, manifest, latestRunId }: RunResult): Promise<string> {
  const { job, summary, tasks, runId } = manifest;
  const { panel, folds } = summary;
  const assets = folds.minAssets === folds.maxAssets ? folds.minAssets : `${folds.minAssets} to ${folds.maxAssets}`;
  const walk =
    job.window === "all"
      ? "one fold, in sample, on the whole panel"
      : `${counted(folds.count, "fold")} from ${folds.first} to ${folds.last}; ${describeWalk(job, panel.rowName)}`;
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
    ...(await describeOutput(out, manifest)),
    `${lead("Tables")}${folder}<table>/data.parquet`,
    paragraph(Object.keys(manifest.tables).join(", "), lead("")),
    ...(manifest.report ? [`${lead("Report")}${folder}report.html`] : []),
  ];
  return lines.join("\n");
}

/** The closing summary of a run, wherever it ran; as JSON, its manifest. */
export async function printRun(result: RunResult, json = false): Promise<void> {
  if (result.manifest.command === "compare") (await import("./print-comparison.ts")).printComparison(result, json);
  else if (json) printJson(result.manifest);
  else console.log(await describeRun(result));
  const { freshness } = result.manifest;
  if (!freshness?.isStale) return;
  console.error(paragraph(describeStale(freshness), lead("Warning")));
  process.exitCode = STALE_EXIT_CODE;
}
