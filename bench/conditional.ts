import { availableParallelism } from "node:os";
import { join } from "node:path";
import { tool } from "../scripts/conda.ts";
import { DAY, type Panel } from "../shared/panel/panel.ts";
import { simulate } from "../shared/panel/simulate.ts";
import { longTable, wideTable } from "../shared/results/table-stream.ts";
import { writeTables } from "../shared/results/write-table.ts";
import { here, inTurn, ratio, resave, runOf, SCRATCH, seconds, show } from "./measure.ts";

/** Each has 500 assets, 20 characteristics, a window of 504 rows and 5 factors, which are all planted. */
const CASES = [
  { name: "IPCA, monthly characteristics", method: "ipca", rows: 2520, every: 21, step: 21 },
  { name: "IPCA, monthly, gaps and churn", method: "ipca", rows: 2520, every: 21, step: 21, gaps: 0.02, churn: 0.1 },
  { name: "IPCA, monthly, refitted daily", method: "ipca", rows: 1260, every: 21, step: 1 },
  { name: "IPCA, daily, refitted daily", method: "ipca", rows: 1260, every: 1, step: 1 },
  { name: "IPCA, daily characteristics", method: "ipca", rows: 2520, every: 1, step: 21 },
  { name: "IPCA, daily, five years", method: "ipca", rows: 1260, every: 1, step: 21 },
  { name: "IPCA, daily, one fold", method: "ipca", rows: 505, every: 1, step: 21 },
  { name: "IPCA, daily, in Snappy", method: "ipca", rows: 2520, every: 1, step: 21, codec: "snappy" },
  { name: "IPCA, daily, five years, in Snappy", method: "ipca", rows: 1260, every: 1, step: 21, codec: "snappy" },
  { name: "IPCA, daily, in Zstandard", method: "ipca", rows: 2520, every: 1, step: 21, codec: "zstd" },
  { name: "Autoencoder, 10 seeds", method: "autoencoder", rows: 1000, every: 21, step: 126 },
];

/** Keeps one row in `every`. */
function thinned(panel: Panel, every: number): Panel {
  const thin = (values: Float64Array, first = 0): Float64Array => values.filter((_, at) => (first + at) % every === 0);
  const series = panel.series.map(({ first, values }) => ({
    first: Math.ceil(first / every),
    values: thin(values, first),
  }));
  return { ...panel, times: thin(panel.times), series };
}

/** Beside NumPy and PyTorch. Both sides' total R-squared shows that they did the same work. */
export async function conditional(): Promise<void> {
  const table: string[][] = [];
  for (const { name, method, every, step, codec, ...shape } of CASES) {
    const exposures = method === "ipca" ? "linear" : "nonlinear";
    const market = simulate({ ...shape, assets: 500, factors: 5, seed: 1, exposures, characteristics: 20 });
    // Were the first date at the start of a month, its characteristics would count from the end of that month.
    market.returns.times.set(market.returns.times.map((time) => time + 7 * DAY));
    const fields = Object.entries(market.characteristics).map(([field, panel]) => [field, thinned(panel, every)]);
    await writeTables(
      [
        [join(SCRATCH, "r.parquet"), wideTable(market.returns)],
        [join(SCRATCH, "z.parquet"), longTable(Object.fromEntries(fields))],
      ],
      true,
    );
    // Our own files leave numbers unpacked. pandas packs them with Snappy, and polars with Zstandard.
    if (codec) resave("z.parquet", "z.parquet", codec);
    const options = `${method} r.parquet z.parquet --step ${step} --processes ${availableParallelism()}`;
    const [ours, peer] = inTurn([
      runOf(`r.parquet --characteristics z.parquet --method ${method} --step ${step} --tables r_squared --json`),
      {
        command: [
          tool(method === "ipca" ? "python" : "torch", "python"),
          here("conditional.py"),
          ...options.split(" "),
        ],
      },
    ]);
    const fits: number[] = [JSON.parse(ours.stdout).summary.rSquared.total, JSON.parse(peer.stdout).total];
    table.push([name, seconds(ours), seconds(peer), ratio(peer, ours), ...fits.map((fit) => fit.toFixed(6))]);
  }
  show("Conditional models", ["Case", "Ours", "Python", "Ratio", "Our R2", "Its R2"], table);
}
