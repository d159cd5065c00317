import { messageOf } from "../errors.ts";
import type { Plan } from "../workflow/plan.ts";
import { checkLimits } from "../workflow/projection.ts";
import { DEFAULT_SIZES, limitsOf } from "./deployment.ts";

/** Dollars in us-east-1, for arm64, without the free tier. */
const PRICES = {
  date: "2027-01",
  gbSecond: 0.0000133334,
  invocation: 0.2 / 1e6,
  put: 0.005 / 1e3,
  get: 0.0004 / 1e3,
  transition: 0.025 / 1e3,
};

/** Assumed, not measured on AWS. Times are in seconds. */
const COLD_START = 1;
const TASK_OVERHEAD = 0.5;
const PLAN_PER_VALUE = 3e-7;
/** A Lambda vCPU's time over that of the core that projections are for. */
const SLOWDOWN = 2;
const TRANSITIONS = { run: 8, task: 3 };

export interface Estimate {
  seconds: number;
  dollars: number;
  costs: { lambda: number; stepFunctions: number; s3: number };
  assumptions: string[];
  /** Why that stack would not run the job, if it would not. */
  refusal?: string;
}

function refusalOf(projection: Plan["projection"]): string | undefined {
  try {
    checkLimits(projection, limitsOf(DEFAULT_SIZES.memory.fit));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** What the plan's pending tasks would take on a stack of the default sizes. */
export function estimate({ job, panel, tasks, pending, projection }: Plan): Estimate {
  const { concurrency, memory } = DEFAULT_SIZES;
  const task = TASK_OVERHEAD + SLOWDOWN * projection.taskSeconds;
  const plan = COLD_START + panel.rows * panel.assets * PLAN_PER_VALUE;
  const fit = pending.length * task + Math.min(pending.length, concurrency) * COLD_START;
  const reduce = COLD_START + SLOWDOWN * projection.reduceSeconds;
  const gbSeconds = (plan * memory.plan + fit * memory.fit + reduce * memory.reduce) / 1024;

  const chunks = pending.flatMap((index) => tasks[index].chunks);
  // Each published file is written and then copied. The report and the manifest are two more of them.
  const puts = new Set(chunks).size + pending.length + 2 * (job.tables.length + 2);
  const costs = {
    lambda: gbSeconds * PRICES.gbSecond + (pending.length + 2) * PRICES.invocation,
    stepFunctions: (TRANSITIONS.run + pending.length * TRANSITIONS.task) * PRICES.transition,
    s3: puts * PRICES.put + (chunks.length + tasks.length) * PRICES.get,
  };
  return {
    seconds: plan + (pending.length > 0 ? COLD_START : 0) + Math.ceil(pending.length / concurrency) * task + reduce,
    dollars: costs.lambda + costs.stepFunctions + costs.s3,
    costs,
    refusal: refusalOf(projection),
    assumptions: [
      `The default stack: ${concurrency} tasks at once, of ${memory.fit} MB each.`,
      `${COLD_START} s a cold start, ${TASK_OVERHEAD} s of overhead a task, and Lambda ${SLOWDOWN} times slower than a laptop's core; none measured on AWS.`,
      `us-east-1 prices of ${PRICES.date}, without the free tier, storage or logs.`,
    ],
  };
}
