import type { Command } from "commander";
import type { Manifest } from "../shared/output/manifest.ts";
import type { Verdict } from "../shared/report/verdicts.ts";
import { grid, printJson, size } from "./print.ts";

/** Such as `real, partly stable, not shown: predictive, paying`. */
export function inBrief(verdicts: Verdict[]): string {
  const topics = (answer: Verdict["answer"]): string[] =>
    verdicts.flatMap((one) => (one.answer === answer ? one.topic : []));
  const [found, open] = [
    [
      ...topics("Yes"),
      ...topics("Partly").map((topic) => `partly ${topic}`),
      ...topics("No").map((topic) => `not ${topic}`),
    ],
    topics("Not shown"),
  ];
  return [found.join(", "), open.length > 0 && `not shown: ${open.join(", ")}`].filter(Boolean).join("; ");
}

function describeJob({ command, job, sources }: Manifest): string {
  const file = sources[0]?.location.split("/").findLast(Boolean);
  return command ? `${command} of ${file}` : `${job.method} of ${file}, window ${job.window}`;
}

async function showRuns(out: string, { json }: { json?: boolean }): Promise<void> {
  const { openStore } = await import("../shared/store/open-store.ts");
  const { listRuns, verdictsOfRun } = await import("../shared/results/run-list.ts");
  const runs = (await listRuns(await openStore(out))).map(({ manifest, job, bytes }) => {
    const { runId, startedAt, finishedAt, tasks, freshness, repeats, summary } = manifest;
    const [about, lastRow, verdicts] = [describeJob(manifest), summary.panel.last, verdictsOfRun(manifest)];
    return { runId, startedAt, finishedAt, job, about, lastRow, freshness, tasks, bytes, repeats, verdicts };
  });
  if (json) return printJson(runs);
  const rows = runs.map((run) => [
    run.runId,
    run.finishedAt.slice(0, 16).replace("T", " "),
    `${((Date.parse(run.finishedAt) - Date.parse(run.startedAt)) / 1000).toFixed(1)} s`,
    `${run.job}`,
    run.lastRow + (run.freshness?.isStale ? " STALE" : ""),
    `${run.tasks.computed} of ${run.tasks.total}`,
    run.repeats ? "shared" : size(run.bytes),
    inBrief(run.verdicts),
  ]);
  const headings = ["Run", "Finished (UTC)", "Took", "Job", "Last date", "Tasks fitted", "Size", "Verdict"];
  const jobs = new Map(runs.map(({ job, about }) => [job, [`Job ${job}`, about]]));
  console.log(`${grid([headings, ...rows], headings.length)}\n\n${grid([...jobs.values()], 2)}`);
}

export function addRuns(program: Command): void {
  program
    .command("runs")
    .description("List the runs of an output: when, which job, up to what date, and what each found")
    .argument("[out]", "The --out of the runs", "factorfold-out")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold runs s3://bucket/results/nightly")
    .action(showRuns);
}
