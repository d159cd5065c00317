import { messageOf } from "../errors.ts";
import type { Plan } from "../workflow/plan.ts";
import type { Stage, StageEstimates } from "../workflow/resource-estimate.ts";
import { checkLimits, SIZE_OF_STAGE } from "../workflow/resource-estimate.ts";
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
/** A Lambda vCPU's time over that of the core that estimates are for. */
const SLOWDOWN = 2;
const TRANSITIONS = { run: 10, task: 3 };

export interface Estimate {
  seconds: number;
  dollars: number;
  costs: { lambda: number; stepFunctions: number; s3: number };
  assumptions: string[];
  /** Why that stack would not run the job, if it would not. */
  refusal?: string;
}

function refusalOf(estimates: StageEstimates): string | undefined {
  try {
    checkLimits(estimates, limitsOf(DEFAULT_SIZES.memory));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** What the plan's pending tasks would take on a stack of the default sizes. */
export function estimate({ job, tasks, pending, estimates }: Plan): Estimate {
  const { concurrency, memory } = DEFAULT_SIZES;
  const batches = Math.ceil((estimates.batches * pending.length) / tasks.length);
  const calls: Record<Stage, number> = { plan: 1, fit: pending.length, orient: 1, encode: batches, reduce: 1 };
  let [seconds, gbSeconds] = [0, 0];
  for (const [stage, count] of Object.entries(calls) as [Stage, number][]) {
    const call = TASK_OVERHEAD + SLOWDOWN * estimates[stage].seconds;
    seconds += Math.min(count, 1) * COLD_START + Math.ceil(count / concurrency) * call;
    gbSeconds += ((count * call + Math.min(count, concurrency) * COLD_START) * memory[SIZE_OF_STAGE[stage]]) / 1024;
  }

  const fannedOut = pending.length + batches;
  const chunks = pending.flatMap((index) => tasks[index].chunks);
  // Each published file is written and then copied, and a batch's parts are written and then joined.
  const puts = new Set(chunks).size + 2 * pending.length + 7 * batches + 2 * (job.tables.length + 5);
  const costs = {
    lambda: gbSeconds * PRICES.gbSecond + (fannedOut + 3) * PRICES.invocation,
    stepFunctions: (TRANSITIONS.run + fannedOut * TRANSITIONS.task) * PRICES.transition,
    s3: puts * PRICES.put + (chunks.length + 2 * tasks.length + 10 * batches) * PRICES.get,
  };
  return {
    seconds,
    dollars: costs.lambda + costs.stepFunctions + costs.s3,
    costs,
    refusal: refusalOf(estimates),
    assumptions: [
      `The default stack: ${concurrency} tasks at once, of ${memory.fit} MB each.`,
      `${COLD_START} s a cold start, ${TASK_OVERHEAD} s of overhead a task, and Lambda ${SLOWDOWN} times slower than a laptop's core; none measured on AWS.`,
      `us-east-1 prices of ${PRICES.date}, without the free tier, storage or logs.`,
    ],
  };
}
