import { expect, test } from "vitest";
import { InputError } from "../../shared/errors.ts";
import { MODELS } from "../../shared/models/index.ts";
import { parseJob } from "../../shared/workflow/parse-job.ts";
import { optionsOf } from "../../shared/workflow/parse-options.ts";

const parse = (options) => parseJob({ panel: "p.csv", ...options });

test("defaults follow the method and the side files", () => {
  expect(parse({})).toMatchObject({ window: 504, step: 1, noise: "mp-robust", weighting: "equal", report: true });
  expect(parse({ method: "rp-pca", caps: "c" })).toMatchObject({ noise: "none", gamma: 10, weighting: "cap" });
  expect(parse({}).tables).not.toEqual(expect.arrayContaining(["predictions"]));
  expect(parse({ groups: "g" }).tables).toContain("groups");
  expect(parse({ tables: ["ic", "factors"], horizons: [5, 1, 5] })).toMatchObject({
    tables: ["factors", "ic"],
    report: false,
    horizons: [1, 5],
  });
  expect(parse({ tables: ["+residuals"] })).toMatchObject({ tables: [...parse({}).tables, "residuals"], report: true });
  expect(parse({ tables: ["report"] })).toMatchObject({ tables: [], report: true });
});

test.each([
  [{ windw: 5 }, /no option "windw". Did you mean window\?/],
  [{ window: 2 }, /--window must be a whole number from 3 .* not 2/],
  [{ minCoverage: 90 }, /--min-coverage \(minCoverage\) must be a number from 0.01 to 1, not 90/],
  [{ from: "2021-02-30" }, /--from must be a date/],
  [{ from: "2021-03-01", to: "2021-01-01" }, /wrong order/],
  [{ horizons: [1, 0] }, /Each item of --horizons/],
  [{ proximate: "0%" }, /--proximate must be a share/],
  [{ gamma: 5 }, /--gamma has no meaning for --method pca.*rp-pca/],
  [{ sizeFloor: "20%" }, /--size-floor .* needs --caps/],
  [{ caps: "c", sizeFloor: 0.2 }, /a percentile such as 20%/],
  [{ weighting: "cap" }, /needs --caps/],
  [{ proximate: 8, proximateTarget: 0.9 }, /both set the size/],
  [{ tables: ["factor"] }, /Did you mean factors\?/],
  [{ tables: ["groups"] }, /needs --groups/],
  [{ tables: ["report"], report: false }, /--no-report/],
  [{ recompute: "2020-01-01" }, /two dates/],
  [{ panel: undefined }, /names no panel/],
])("%o is refused by name", (options, message) => {
  expect(() => parse(options)).toThrow(InputError);
  expect(() => parse(options)).toThrow(message);
});

test.each(Object.keys(MODELS))("the options in a manifest are the same %s job again", (method) => {
  const job = parse({ method, caps: "c" });
  expect(parseJob(JSON.parse(JSON.stringify(optionsOf(job))))).toEqual(job);
});
