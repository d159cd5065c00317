import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/runs.ts";
import { json, python } from "./support.ts";

const folder = scratchFolder();

const SCORE = `
import sys
sys.path.insert(0, "reference")
import oracle, risk_peers
panel, out = sys.argv[1:]
print(risk_peers.score(oracle.cleaned(panel, "prices"), risk_peers.PEERS | {"ours": risk_peers.stored(out)}).T.to_json())
`;

test.each(["sp500_prices.parquet", "ftse100_prices.csv.gz"])("the risk model beats its peers on %s", async (name) => {
  const out = join(folder, name);
  await json(`run data/${name} --values prices --step 21 --tables risk --out ${out}`);
  const { stdout, stderr } = await python("-c", SCORE, `data/${name}`, out);
  expect(stdout, stderr).not.toBe("");
  const { ours, ...peers } = JSON.parse(stdout);
  const ofPeers = (measure) => Object.values(peers).map((peer) => peer[measure]);
  expect(ours.volatility).toBeLessThanOrEqual(Math.min(...ofPeers("volatility")));
  expect(Math.abs(ours.bias - 1)).toBeLessThanOrEqual(0.15);
  expect(Math.abs(ours.bias_random - 1)).toBeLessThanOrEqual(0.1);
  expect(ours.likelihood).toBeGreaterThanOrEqual(Math.max(...ofPeers("likelihood")) - 0.01);
});
