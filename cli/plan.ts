import type { Command } from "commander";
import { counted, grouped } from "../shared/text.ts";
import { addCompareFlags, comparisonFromFlags } from "./compare-flags.ts";
import { paragraph, printJson, size } from "./print.ts";

const megabytes = (bytes: number): string => `${grouped(Math.ceil(bytes / 2 ** 20))} MB`;
const duration = (seconds: number): string =>
  seconds < 120 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
const money = (dollars: number): string => `$${dollars.toFixed(dollars < 0.1 ? 4 : 2)}`;

async function showPlan(panel: string | undefined, flags: { json?: boolean }): Promise<void> {
  const { parseJob } = await import("../shared/workflow/parse-job.ts");
  const { preview } = await import("../shared/workflow/plan.ts");
  const { openStore } = await import("../shared/store/open-store.ts");
  const { estimate } = await import("../shared/cloud/estimate.ts");
  const { describeAccount } = await import("./print-account.ts");
  const input = comparisonFromFlags(panel, flags);
  const job = parseJob(input.compare ? { out: "factorfold-compare", ...input } : input);
  const store = await openStore(job.out);
  await (await import("../shared/output/publish.ts")).finishPublish(store);
  const plan = await preview(store, job);
  const { folds, estimates } = plan;
  const [total, toFit] = [plan.tasks.length, plan.pending.length];
  const tasks = {
    total,
    stored: total - toFit,
    toFit,
    foldsPerTask: plan.tasks.reduce((most, task) => Math.max(most, task.folds.length), 0),
  };
  const cloud = estimate(plan);
  if (flags.json) return printJson({ panel: plan.panel, folds, tasks, estimates, cloud, ...plan.account });

  const { rows, assets, first, last, rowName } = plan.panel;
  const { lambda, stepFunctions, s3 } = cloud.costs;
  const { month, year } = cloud.storage;
  const lines = {
    Panel: `${counted(rows, rowName)} by ${counted(assets, "asset")}, ${first} to ${last}`,
    Folds: `${grouped(folds)}, from ${plan.tasks.map(({ from }) => from).sort()[0]} to ${plan.tasks.at(-1)?.to}`,
    Tasks: `${total} of up to ${counted(tasks.foldsPerTask, "fold")}: ${tasks.stored} stored in ${job.out}, ${toFit} to fit`,
    Stages: `a call takes about ${(["plan", "fit", "orient", "encode", "reduce"] as const).map((stage) => `${duration(estimates[stage].seconds)} and ${megabytes(estimates[stage].bytes)} to ${stage}`).join(", ")}`,
    Cloud:
      cloud.refusal ??
      `about ${duration(cloud.seconds)} and ${money(cloud.dollars)}: Lambda ${money(lambda)}, Step Functions ${money(stepFunctions)}, S3 ${money(s3)}`,
    Storage: `if run nightly, ${size(month.bytes)} and ${money(month.dollars)} for the first month, and ${size(year.bytes)} and ${money(year.dollars)} for the first year${job.keepRuns ? "" : "; --keep-runs caps it"}`,
    Assumes: cloud.assumptions.join(" "),
  };
  const described = Object.entries(lines).map(([label, text]) => paragraph(text, label.padEnd(10)));
  console.log([...describeAccount(plan.account), ...described].join("\n"));
}

export function addPlan(program: Command): void {
  addCompareFlags(program.command("plan"))
    .option("--compare", "Plan what `compare` would do, as any list does too")
    .description("Count a job's folds and stored tasks, and estimate its memory, cloud time and cost; fits nothing")
    .addHelpText("after", "\nExample:\n  factorfold plan prices.parquet --values prices --folds-per-task 1")
    .action(showPlan);
}
