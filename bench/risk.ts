import { join, resolve } from "node:path";
import { tool } from "../scripts/conda.ts";
import { loadInputs } from "../shared/input/load-inputs.ts";
import { wideTable } from "../shared/results/table-stream.ts";
import { writeTables } from "../shared/results/write-table.ts";
import { execute, factorfold, here, inTurn, memory, runOf, SCRATCH, seconds, show } from "./measure.ts";

/** The risk model beside its peers: on the file of prices in RISK_PRICES, or on a simulated market. */
export async function risk(): Promise<void> {
  const prices = process.env.RISK_PRICES;
  if (prices) {
    const { panel } = await loadInputs({ panel: resolve(prices), values: "prices", minRowCoverage: 0.5 });
    await writeTables([[join(SCRATCH, "returns.parquet"), wideTable(panel)]]);
  } else execute(factorfold("simulate returns.parquet --rows 1260 --assets 400 --factors 12 --shared-volatility"));
  const [timing] = inTurn([runOf("returns.parquet --step 21 --tables risk")]);
  const { stdout } = execute({ command: [tool("python", "python"), here("risk.py"), "returns.parquet", "out"] });
  const rows = Object.entries<number[]>(JSON.parse(stdout)).map(
    ([name, [volatility, bias, random, likelihood, time]]) => [
      ...[name, volatility.toFixed(2), bias.toFixed(2), random.toFixed(2), likelihood.toFixed(3)],
      name === "factorfold" ? seconds(timing) : `${time.toFixed(2)} s`,
    ],
  );
  show(
    "Risk. Our time is the whole process, and the others' their forecasts alone",
    ["", "Volatility", "Bias", "Random", "Likelihood", "Time"],
    rows,
  );
}

/** Once each. */
export function riskAtScale(): void {
  const cases = [
    ["--rows 2520 --assets 500", "--step 1"],
    ["--rows 6300 --assets 5000", "--step 21"],
  ];
  const rows = cases.map(([market, step]) => {
    execute(factorfold(`simulate market.parquet --factors 12 --force ${market}`));
    const [timing] = inTurn([runOf(`market.parquet ${step} --tables +risk`)], 1);
    return [`${market} ${step}`, seconds(timing), memory(timing)];
  });
  show("The default tables and the risk model", ["Job", "Time", "Peak"], rows);
}
