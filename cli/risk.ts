import type { Command } from "commander";
import type { PortfolioRisk } from "../shared/results/risk-model.ts";
import { counted, grouped, percent } from "../shared/text.ts";
import { grid, paragraph, printJson } from "./print.ts";

interface Flags {
  asOf?: string;
  benchmark?: string;
  assetColumn?: string;
  run?: string;
  json?: boolean;
}

const LISTED = 20;
/** Weights whose sizes add up to more are amounts of money or percentages, and not shares of 1. */
const MOST_LEVERAGE = 20;

function describe(risk: PortfolioRisk, isActive: boolean, isLevels: boolean): string {
  const { asOf, rowName, net, gross, volatility, annualVolatility, holdings } = risk;
  const isShare = gross <= MOST_LEVERAGE && !isLevels;
  const amount = (value: number): string => (isShare ? percent(value, 2) : value.toFixed(isLevels ? 4 : 2));
  const annual = (value: number): string => amount(volatility > 0 ? (value * annualVolatility) / volatility : 0);
  const split = (name: string, part: number): string[] => [
    name,
    annual(part),
    percent(volatility > 0 ? (part / volatility) ** 2 : 0),
  ];
  const rows = holdings
    .slice(0, LISTED)
    .map(({ asset, weight, contribution, share }) => [asset, amount(weight), annual(contribution), percent(share, 1)]);
  return [
    paragraph(
      `${isActive ? "Tracking error" : "Forecast volatility"} as of ${asOf}: ${amount(annualVolatility)} a year, ` +
        `${amount(volatility)} a ${rowName}${isShare ? "" : `, in the unit of the weights${isLevels ? " times that of the levels" : ""}`}.`,
    ),
    `${counted(holdings.length, isActive ? "active weight" : "holding")}, net ${amount(net)}, gross ${amount(gross)}.`,
    "",
    grid([
      ["Source", "Volatility", "Share of variance"],
      split("Factors", risk.factorVolatility),
      split("Specific", risk.specificVolatility),
    ]),
    "",
    grid([["Asset", isActive ? "Active weight" : "Weight", "Contribution", "Share"], ...rows]),
    ...(holdings.length > LISTED ? [`and ${grouped(holdings.length - LISTED)} smaller; --json lists all`] : []),
  ].join("\n");
}

async function showRisk(
  out: string,
  weights: string,
  { asOf, benchmark, assetColumn, run, json }: Flags,
): Promise<void> {
  const { openStore } = await import("../shared/store/open-store.ts");
  const { findManifest } = await import("../shared/results/stored-result.ts");
  const { readRiskModel } = await import("../shared/results/risk-model.ts");
  const { readWeights } = await import("../shared/input/side-files/undated.ts");
  const { InputLog } = await import("../shared/panel/input-log.ts");
  const store = await openStore(out);
  const manifest = await findManifest(store, run);
  const model = await readRiskModel(store, manifest, asOf);
  const read = (file: string): Promise<Map<string, number>> =>
    readWeights(model.assets, assetColumn, new InputLog("weights", file));
  const risk = model.portfolio(await read(weights), benchmark === undefined ? undefined : await read(benchmark));
  if (json) printJson(risk);
  else console.log(describe(risk, benchmark !== undefined, manifest.job.values === "levels"));
}

export function addRisk(program: Command): void {
  program
    .command("risk")
    .description("Forecast a portfolio's volatility, and say where it comes from")
    .argument("<out>", "The --out of a run with --tables +risk")
    .argument("<weights>", "A file with a column of assets and one of weights")
    .option("--as-of <date>", "Use the last forecast made by this date (default: the latest)")
    .option("--benchmark <file>", "Other weights, to give the tracking error against")
    .option("--asset-column <name>", "The column of asset ids")
    .option("--run <id>", "An earlier run (default: the latest)")
    .option("--json", "Print the result as JSON")
    .addHelpText("after", "\nExample:\n  factorfold risk factorfold-out weights.csv --benchmark index.csv")
    .action(showRisk);
}
