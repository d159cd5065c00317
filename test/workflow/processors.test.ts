import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { preview } from "../../shared/workflow/plan.ts";
import { csvOf, inputsOf, market, panelOf, scratchFolder } from "../support/runs.ts";

const folder = scratchFolder();
const rows = market({ rows: 200, assets: 12, gaps: 0.01 });
const namesOf = async (job, inputs) =>
  (await preview(new MemoryStore(), parseJob({ window: 20, ...job }), { inputs })).tasks.map(({ result }) => result);
afterEach(() => vi.restoreAllMocks());

it.each([{ values: "log" }, { values: "log", frequency: "week" }, { method: "ipca" }])(
  "tasks of %j keep their names where the last bit of a function differs",
  async (options) => {
    const job = { panel: join(folder, "panel.csv"), ...options };
    writeFileSync(job.panel, csvOf(rows));
    const here = await namesOf(job);
    for (const name of ["exp", "expm1", "log", "log1p", "pow", "tanh", "atanh"]) {
      const exact = Math[name];
      vi.spyOn(Math, name).mockImplementation((...values) => exact(...values) * (1 + Number.EPSILON));
    }
    expect(await namesOf(job)).toEqual(here);
  },
);

it("and where a gap in a side file has other bits", async () => {
  const [here, there] = [0x7ff8n, 0xfff8n].map((bits) => {
    const returns = Float64Array.from(rows, ([value]) => value || 0);
    new BigUint64Array(returns.buffer)[30] = bits << 48n;
    return namesOf(
      { panel: "panel" },
      inputsOf(panelOf(rows), { reference: { names: ["market"], returns: [returns] } }),
    );
  });
  expect(await here).toEqual(await there);
});
