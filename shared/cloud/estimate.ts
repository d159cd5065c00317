import { messageOf } from "../errors.ts";
import { checkLimits, SIZE_OF_STAGE, type Stage, type StageEstimates } from "../workflow/resource-estimate.ts";
import type { Plan } from "../workflow/stored-plan.ts";
import { DEFAULT_SIZES, limitsOf } from "./deployment.ts";

/** Dollars in us-east-1, for arm64, without the free tier. */
const PRICES = {
  date: "2027-01",
  gbSecond: 0.0000133334,
  invocation: 0.2 / 1e6,
  put: 0.005 / 1e3,
  get: 0.0004 / 1e3,
  transition: 0.025 / 1e3,
  gbMonth: 0.023,
};

/** Assumed, not measured on AWS. Times are in seconds. */
const COLD_START = 1;
const TASK_OVERHEAD = 0.5;
/** A Lambda vCPU's time over that of the core that estimates are for. */
const SLOWDOWN = 2;
const TRANSITIONS = { run: 10, task: 3 };

/** A nightly job runs on trading days. */
const RUNS_A_MONTH = 21;

/** What nightly runs have stored by the end of a span, and what storing it has cost until then. */
export interface Storage {
  bytes: number;
  dollars: number;
}

export interface CloudEstimate {
  seconds: number;
  dollars: number;
  costs: { lambda: number; stepFunctions: number; s3: number };
  storage: { month: Storage; year: Storage };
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

/** Each run keeps a copy of the tables until `keepRuns` frees it. `latest/` is one more. */
function storageAfter(months: number, { tables, cache }: StageEstimates["stored"], keepRuns = Infinity): Storage {
  const sizes = Array.from(
    { length: months * RUNS_A_MONTH },
    (_, night) => cache + tables * (1 + Math.min(night + 1, keepRuns)),
  );
  const byteMonths = sizes.reduce((total, bytes) => total + bytes) / RUNS_A_MONTH;
  return { bytes: sizes[sizes.length - 1], dollars: (byteMonths / 2 ** 30) * PRICES.gbMonth };
}

/** What the plan's pending tasks would take on a stack of the default sizes. */
export function estimate({ job, tasks, pending, estimates }: Plan): CloudEstimate {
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
    storage: {
      month: storageAfter(1, estimates.stored, job.keepRuns),
      year: storageAfter(12, estimates.stored, job.keepRuns),
    },
    refusal: refusalOf(estimates),
    assumptions: [
      `The default stack: ${concurrency} tasks at once, of ${memory.fit} MB each.`,
      `${COLD_START} s a cold start, ${TASK_OVERHEAD} s of overhead a task, and Lambda ${SLOWDOWN} times slower than a laptop's core; none measured on AWS.`,
      `us-east-1 prices of ${PRICES.date}, without the free tier or logs. Storage is for ${RUNS_A_MONTH} runs a month, on a panel of this size.`,
    ],
  };
}
